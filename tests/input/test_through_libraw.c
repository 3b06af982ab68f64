/* Files that only LibRaw describes: a TIFF/EP raw, Phase One and SuperCCD. */
#include <stdlib.h>
#include <string.h>

#include "support/dng_reading.h"

#define NOT_A_DNG                                                                                                      \
    { 50706 }

static void a_plain_raw_keeps_its_pattern_and_orientation(void **state) {
    (void)state;
    static const char *const orders[] = {"RG/GB", "GR/BG", "GB/RG", "BG/GR"};
    for (int orientation = 1; orientation <= 8; orientation++) {
        const struct dng dng = {.pattern = orders[orientation % 4],
                                .orientation = orientation,
                                .sample = scattered_sample,
                                .changes = {NOT_A_DNG}};
        const struct reading reading = read_dng(&dng);
        assert_int_equal(reading.source->orientation, orientation);
        assert_int_equal(reading.source->pattern.width * reading.source->pattern.height, 4);
        for (int y = 0; y < 128; y++)
            for (int x = 0; x < 96; x++) {
                assert_int_equal(rd_pattern_color(&reading.source->pattern, x, y), dng_color(&dng, x, y));
                assert_near(source_sample(reading.source, x, y, 0), scattered_sample(NULL, x, y, dng_color(&dng, x, y)),
                            0);
            }
        reading_free(reading);
    }
}

static unsigned char *put_words(unsigned char *at, const uint32_t *words, int count) {
    for (int i = 0; i < count; i++)
        at = tag_encode(at, TAG_LONG, words[i], false);
    return at;
}

static void phase_one_has_its_black_taken_off(void **state) {
    (void)state;
    enum { SIDE = 64, MARGIN = 4, BLACK = 1024, DATA = 512 };
    const uint32_t entries[][2] = {{0x108, SIDE},
                                   {0x109, SIDE},
                                   {0x10a, MARGIN},
                                   {0x10b, MARGIN},
                                   {0x10c, SIDE - 2 * MARGIN},
                                   {0x10d, SIDE - 2 * MARGIN},
                                   {0x10e, 0},
                                   {0x10f, DATA},
                                   {0x21d, BLACK}};
    const size_t length = DATA + 2 * SIDE * SIDE;
    unsigned char *bytes = allocate(length, 1);
    unsigned char *at = put_words(bytes, (const uint32_t[]){0x49494949, 0x52617700, 12, RD_COUNT(entries), 0}, 5);
    for (int i = 0; i < RD_COUNT(entries); i++)
        at = put_words(at, (const uint32_t[]){entries[i][0], 4, 4, entries[i][1]}, 4);
    for (int i = 0; i < SIDE * SIDE; i++)
        tag_encode(bytes + DATA + 2 * i, TAG_SHORT, BLACK + i, false);
    const struct reading reading = read_bytes(bytes, length);
    assert_string_equal(rawdev_image_error(reading.image), "");
    assert_int_equal(reading.source->width, SIDE - 2 * MARGIN);
    assert_near(reading.source->white[0], 65535 - BLACK, 0);
    for (int y = 0; y < reading.source->height; y++)
        for (int x = 0; x < reading.source->width; x++)
            assert_near(source_sample(reading.source, x, y, 0) - rd_source_mean_black(reading.source, 0),
                        (y + MARGIN) * SIDE + x + MARGIN, 0);
    reading_free(reading);
}

static void super_ccd_comes_upright_in_full_colour(void **state) {
    (void)state;
    const struct reading reading = read_dng(&(struct dng){.width = 200,
                                                          .height = 100,
                                                          .flat = {4500, 4500, 4500},
                                                          .black = DNG_LIST(500),
                                                          .neutral = DNG_LIST(0.5, 1, 0.8),
                                                          .changes = {{50711, TAG_SHORT, DNG_LIST(2)}}});
    const struct rd_source *source = reading.source;
    assert_int_equal(source->pattern.width, 0);
    assert_int_equal(source->colors, 3);
    assert_near(source->width * source->height, 200 * 100, 500);
    assert_near(source->color.as_shot_gains[0], 2, 1e-6);
    for (int c = 0; c < 3; c++) {
        const double black = rd_source_mean_black(source, c);
        assert_near((source_sample(source, source->width / 2, source->height / 2, c) - black) /
                        (source->white[c] - black),
                    4000 / 15500.0, 1e-4);
    }
    reading_free(reading);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_plain_raw_keeps_its_pattern_and_orientation),
                                       cmocka_unit_test(phase_one_has_its_black_taken_off),
                                       cmocka_unit_test(super_ccd_comes_upright_in_full_colour)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
