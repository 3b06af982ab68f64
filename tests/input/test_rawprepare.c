/* rawprepare, from a DNG's tags to its buffer, against the formula in double precision. */
#include <math.h>
#include <string.h>

#include "support/dng_reading.h"
#include "support/harness.h"

enum { WIDTH = 75, HEIGHT = 41, LEFT = 3, TOP = 1, WHITE = 16000 };

static struct dng scattered(const char *pattern) {
    return (struct dng){.width = WIDTH + 5,
                        .height = HEIGHT + 2,
                        .pattern = pattern,
                        .sample = scattered_sample,
                        .active_area = {LEFT, TOP, WIDTH, HEIGHT}};
}

static int planes_of(const struct dng *dng) {
    return strcmp(dng->pattern, DNG_LINEAR) == 0 ? 3 : 1;
}

static double counts_at(const struct dng *dng, int x, int y, int plane) {
    return scattered_sample(NULL, x + LEFT, y + TOP, dng_color(dng, x + LEFT, y + TOP) + plane);
}

static double black_at(const struct dng *dng, int x, int y, int plane) {
    const int width = rd_max(dng->black_width, 1), height = rd_max(dng->black_height, 1);
    return (dng->black.count ? dng->black.values[(y % height * width + x % width) * planes_of(dng) + plane] : 0) +
           (dng->black_rows.count ? dng->black_rows.values[y] : 0) +
           (dng->black_columns.count ? dng->black_columns.values[x] : 0);
}

static double map_gain(const double *v, int x, int y, int plane) {
    const int rows = (int)v[8], columns = (int)v[9], planes = (int)v[14];
    const double row = fmin(fmax(((y + 0.5) / HEIGHT - v[12]) / v[10], 0), rows - 1);
    const double column = fmin(fmax(((x + 0.5) / WIDTH - v[13]) / v[11], 0), columns - 1);
    double gain = 0;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++)
            gain += fmax(0, 1 - fabs(row - r)) * fmax(0, 1 - fabs(column - c)) *
                    v[15 + (r * columns + c) * planes + rd_min(plane - (int)v[4], planes - 1)];
    return gain;
}

static double after_opcodes(const struct dng *dng, double value, int x, int y, int channel) {
    for (const struct dng_opcode *opcode = dng->opcodes; opcode->list; opcode++) {
        const double *v = opcode->values.values;
        const int plane = opcode->list == 3 ? dng_color(dng, x + LEFT, y + TOP) + channel : channel;
        if (y < v[0] || x < v[1] || y >= v[2] || x >= v[3] || plane < v[4] || plane >= v[4] + v[5] ||
            fmod(y - v[0], v[6]) != 0 || fmod(x - v[1], v[7]) != 0)
            continue;
        double sum = 0;
        for (int power = 0; opcode->id == 8 && power <= v[8]; power++)
            sum += v[9 + power] * pow(value, power);
        value = opcode->id == 8 ? sum : value * map_gain(v, x, y, plane);
    }
    return value;
}

static struct picture prepared(const struct dng *dng, const char *const *settings) {
    return develop_dng(dng, settings, &(rawdev_view){.stop_after = "rawprepare"});
}

/* Also in tiles, and one pixel at a time as on a GPU. */
static void check(const struct dng *dng) {
    rawdev_image *image = open_dng(dng);
    rawdev_recipe *recipe = recipe_with(NULL);
    const struct picture whole = develop_image(image, NULL, &(rawdev_view){.stop_after = "rawprepare"});
    const struct picture tiled = develop_image(image, NULL, &(rawdev_view){.stop_after = "rawprepare", .tile = 19});
    const struct picture narrow =
        render_picture(test_renderer((struct rd_style){1}), image, recipe, &(rawdev_view){.stop_after = "rawprepare"});
    assert_null(rawdev_image_warning(image, 0));
    assert_int_equal(whole.width * 1000 + whole.height, WIDTH * 1000 + HEIGHT);
    assert_pictures_equal(whole, tiled, "tiled");
    for (int plane = 0; plane < planes_of(dng); plane++) {
        double largest = -INFINITY;
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            largest = fmax(largest, black_at(dng, i % WIDTH, i / WIDTH, plane));
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const int x = i % WIDTH, y = i / WIDTH;
            const double black = black_at(dng, x, y, plane);
            const double range = WHITE - (dng->black_rows.count || dng->black_columns.count ? largest : black);
            const double expected = after_opcodes(dng, (counts_at(dng, x, y, plane) - black) / range, x, y, plane);
            assert_near(picture_at(whole, x, y)[plane], expected, 1e-6);
            assert_near(picture_at(narrow, x, y)[plane], expected, 1e-6);
        }
    }
    picture_free(whole);
    picture_free(tiled);
    picture_free(narrow);
    rawdev_recipe_free(recipe);
    rawdev_image_free(image);
}

static void every_form_of_black(void **state) {
    (void)state;
    static const char *const patterns[] = {"RG/GB", DNG_XTRANS, DNG_MONO, DNG_LINEAR};
    static const int repeats[][2] = {{1, 1}, {2, 2}, {6, 6}, {3, 1}, {1, 4}};
    double levels[6 * 6 * 3], offsets[WIDTH];
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < RD_COUNT(levels); i++)
            levels[i] = round % 2 ? 1500.25 + i : 100 + (double)(random_bits(&seed) % 8000) / 4;
        for (int i = 0; i < RD_COUNT(offsets); i++)
            offsets[i] = (double)(random_bits(&seed) % 800) / 4 - 100;
        struct dng dng = scattered(patterns[round % 4]);
        dng.black_width = repeats[round % 5][0];
        dng.black_height = repeats[round % 5][1];
        dng.black = (struct dng_list){levels, dng.black_width * dng.black_height * planes_of(&dng)};
        dng.black_rows = (struct dng_list){offsets + 7, round % 3 == 1 || round > 17 ? HEIGHT : 0};
        dng.black_columns = (struct dng_list){offsets, round % 6 == 2 || round > 17 ? WIDTH : 0};
        check(&dng);
    }
}

static void gain_maps_and_polynomials(void **state) {
    (void)state;
    const struct dng_opcode on_sites[] = {
        DNG_GAIN_MAP(0, 0, HEIGHT, WIDTH, 0, 1, 2, 2, 2, 3, 1, 0.5, 0, 0, 1, 1, 2, 3, 1.5, 1, 2.5),
        DNG_GAIN_MAP(1, 0, HEIGHT, WIDTH, 0, 1, 2, 2, 3, 1, 0.25, 1, 0.3, 0, 1, 2, 1, 4),
        DNG_MAP_POLYNOMIAL(4, 9, 30, 60, 0, 1, 3, 2, 3, 0.01, 0.5, 0.25, -0.125),
        DNG_GAIN_MAP(5, 7, 33, 50, 0, 1, 1, 1, 1, 2, 1, 0.2, 0, 0.3, 1, 0.5, 1.25)};
    struct dng_opcode on_planes[] = {
        DNG_MAP_POLYNOMIAL(0, 0, HEIGHT, WIDTH, 1, 2, 1, 1, 2, 0, 0.5, 0.5),
        DNG_GAIN_MAP(0, 0, HEIGHT, WIDTH, 0, 3, 1, 1, 2, 2, 1, 1, 0, 0, 3, 1, 2, 3, 2, 1, 1.5, 3, 1, 1, 1, 1.25, 2)};
    struct dng dng = scattered("GR/BG");
    memcpy(dng.opcodes, on_sites, sizeof on_sites);
    check(&dng);
    dng = scattered(DNG_LINEAR);
    memcpy(dng.opcodes, on_planes, sizeof on_planes);
    check(&dng);
    dng = scattered(DNG_XTRANS);
    dng.opcodes[0] = on_planes[1];
    dng.opcodes[0].list = 3;
    check(&dng);
}

static void check_flat(const struct dng *dng, const char *const *settings, int width, double expected) {
    const struct picture picture = prepared(dng, settings);
    assert_int_equal(picture.width, width);
    for (int i = 0; i < picture.width * picture.height; i++)
        assert_near(picture.values[3 * i], expected, 1e-6 * expected);
    picture_free(picture);
}

static void settings_override_the_file(void **state) {
    (void)state;
    const struct dng dng = {.flat = {4000, 4000, 4000},
                            .black = DNG_LIST(1000),
                            .default_crop = {15, 7, 64, 80},
                            .opcodes = {DNG_GAIN_MAP(0, 0, 128, 96, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 1, 2)}};
    check_flat(&dng, NULL, 64, 0.4);
    check_flat(&dng, SETTINGS("rawprepare.gainmap=false"), 64, 0.2);
    check_flat(&dng, SETTINGS("rawprepare.crop=sensor"), 96, 0.4);
    check_flat(&dng, SETTINGS("rawprepare.black=0"), 64, 0.5);
    check_flat(&dng, SETTINGS("rawprepare.white=11000"), 64, 0.6);
    check_flat(&dng, SETTINGS("rawprepare.black=20000"), 64, 0.4);
    assert_true(warned_of("rawprepare.black is ignored"));
}

static void floats_keep_their_range_and_stay_finite(void **state) {
    (void)state;
    check_flat(&(struct dng){.is_float = true, .flat = {2.5, 2.5, 2.5}}, NULL, 96, 2.5);
    check_flat(&(struct dng){.is_float = true, .flat = {25, 25, 25}, .white = 100}, NULL, 96, 0.25);
    const struct dng wild = {.is_float = true, .flat = {NAN, INFINITY, -3e38}};
    const struct picture picture = develop_dng(&wild, NULL, NULL);
    assert_picture_finite(picture, "wild floats");
    picture_free(picture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_black), cmocka_unit_test(gain_maps_and_polynomials),
        cmocka_unit_test(settings_override_the_file), cmocka_unit_test(floats_keep_their_range_and_stay_finite)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
