/* Opening the caller's own mosaic, previews, and calls out of order. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/dng_reading.h"
#include "support/harness.h"
#include "support/pictures.h"

enum { WIDTH = 37, HEIGHT = 26, PITCH = 40 };

static int new_image(void **state) {
    return (int)rawdev_image_new((rawdev_image **)state);
}

static int free_image(void **state) {
    rawdev_image_free(*state);
    return 0;
}

static void a_mosaic_develops_like_the_same_dng(void **state) {
    static const char *const patterns[] = {"GB/RG", DNG_XTRANS, "CM/YG"};
    const double matrix[4][3] = {{0.7, -0.1, -0.05}, {-0.5, 1.25, 0.25}, {-0.1, 0.2, 0.75}, {0.4, 0.5, 0.1}};
    const double neutral[] = {0.5, 1, 0.8, 0.625};
    for (int i = 0; i < RD_COUNT(patterns); i++) {
        const int colors = i == 2 ? 4 : 3;
        const struct dng dng = {.width = WIDTH,
                                .height = HEIGHT,
                                .pattern = patterns[i],
                                .sample = scattered_sample,
                                .black = DNG_LIST(256),
                                .orientation = 8,
                                .neutral = {neutral, colors},
                                .calibration = {{21, {(const void *)matrix, 3 * colors}}}};
        const size_t count = (HEIGHT - 1) * PITCH + WIDTH;
        uint16_t *samples = allocate(count, sizeof *samples);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                samples[y * PITCH + x] = (uint16_t)scattered_sample(NULL, x, y, dng_color(&dng, x, y));
        rawdev_mosaic mosaic = {sizeof mosaic,
                                samples,
                                2 * count,
                                2 * PITCH,
                                WIDTH,
                                HEIGHT,
                                .pattern = patterns[i],
                                .black = {256, 256, 256, 256},
                                .white = 16000,
                                .as_shot_gains = {2, 1, 1.25, 1.6},
                                .orientation = 8};
        memcpy(mosaic.xyz_to_camera, matrix, sizeof matrix);
        assert_int_equal(rawdev_image_open_mosaic(*state, &mosaic), RAWDEV_OK);
        const struct picture ours = develop_image(*state, SETTINGS("base=linear", "demosaic.method=fast"), NULL);
        const struct picture theirs = develop_dng(&dng, SETTINGS("base=linear", "demosaic.method=fast"), NULL);
        assert_int_equal(ours.width, HEIGHT);
        for (int v = 0; v < WIDTH * HEIGHT * 3; v++)
            assert_near(ours.values[v], theirs.values[v], 1e-4);
        picture_free(ours);
        picture_free(theirs);
        free(samples);
    }
}

static void a_mosaic_needs_only_its_samples(void **state) {
    float samples[4 * 4];
    for (int i = 0; i < RD_COUNT(samples); i++)
        samples[i] = 0.25F * (float)(1 + i % 2 + i / 4 % 2);
    rawdev_mosaic mosaic = {sizeof mosaic, samples,       sizeof samples,   .width = 4,
                            .height = 4,   .is_float = 1, .pattern = "RGGB"};
    assert_int_equal(rawdev_image_open_mosaic(*state, &mosaic), RAWDEV_OK);
    const uint64_t first_id = rd_image_source(*state)->id;
    struct picture picture = develop_image(*state, SETTINGS("base=linear"), NULL);
    for (int c = 0; c < 3; c++)
        assert_near(picture_at(picture, 1, 2)[c], 0.25 * (c + 1), 2e-4);
    assert_null(rawdev_renderer_warning(test_renderer(NATIVE_STYLE), 0));
    picture_free(picture);

    mosaic.pattern = NULL;
    assert_int_equal(rawdev_image_open_mosaic(*state, &mosaic), RAWDEV_OK);
    assert_int_equal(rawdev_image_decode(*state), RAWDEV_OK);
    assert_int_not_equal(rd_image_source(*state)->id, first_id);
    picture = develop_image(*state, SETTINGS("base=linear"), NULL);
    assert_near(picture_at(picture, 1, 1)[0], 0.75, 2e-4);
    picture_free(picture);
}

static void faulty_mosaics_are_refused(void **state) {
    static const uint16_t samples[64];
#define MOSAIC(...)                                                                                                    \
    { sizeof(rawdev_mosaic), samples, sizeof samples, .width = 8, __VA_ARGS__ }
    const rawdev_mosaic faulty[] = {MOSAIC(.height = 0),
                                    MOSAIC(.height = 9),
                                    MOSAIC(.height = 8, .is_float = 1),
                                    MOSAIC(.height = 2, .stride = 14),
                                    MOSAIC(.height = 2, .stride = 17),
                                    MOSAIC(.height = 3, .stride = SIZE_MAX / 2 + 1),
                                    MOSAIC(.height = 8, .pattern = "RGG/B"),
                                    MOSAIC(.height = 8, .pattern = "RG/GX"),
                                    MOSAIC(.height = 8, .pattern = "RG/GR"),
                                    MOSAIC(.height = 8, .pattern = "RGBCM"),

                                    MOSAIC(.height = 8, .pattern = "CM/YG"),
                                    MOSAIC(.height = 8, .black = {70000}),
                                    MOSAIC(.height = 8, .black = {NAN}),
                                    MOSAIC(.height = 8, .white = INFINITY),
                                    MOSAIC(.height = 8, .orientation = 9),
                                    MOSAIC(.height = 8, .pattern = "RG/GB", .as_shot_gains = {2, 1}),
                                    MOSAIC(.height = 8, .pattern = "RG/GB", .xyz_to_camera = {{NAN}}),
                                    MOSAIC(.height = 8, .pattern = "RG/GB", .xyz_to_camera = {{1}}),
                                    {0}};
    for (int i = 0; i < RD_COUNT(faulty); i++) {
        if (rawdev_image_open_mosaic(*state, &faulty[i]) != RAWDEV_ERROR_ARGUMENT)
            fail_msg("mosaic %d was taken", i);
        assert_true(rawdev_image_error(*state)[0]);
        assert_null(rd_image_header(*state));
    }
    assert_int_equal(rawdev_image_open_mosaic(*state, &(rawdev_mosaic)MOSAIC(.height = 65536)), RAWDEV_ERROR_LIMIT);
}

static rawdev_preview preview_of(rawdev_image *image, const struct dng *dng) {
    const struct path path = scratch_path("preview.dng");
    assert_true(dng_write(dng, path.text));
    assert_int_equal(rawdev_image_open_file(image, path.text), RAWDEV_OK);
    assert_int_equal(unlink(path.text), 0);
    rawdev_preview preview = RAWDEV_INIT(rawdev_preview);
    assert_int_equal(rawdev_image_preview(image, &preview), RAWDEV_OK);
    assert_null(rd_image_source(image));
    return preview;
}

static void *read_preview(void *source) {
    struct rd_preview preview;
    rd_source_preview(*(const struct rd_source **)source, &preview, &(struct rd_error){0});
    return preview.bytes;
}

static void previews_come_without_decoding(void **state) {
    struct test_picture picture =
        noise_picture((struct export_case){.format = RAWDEV_FORMAT_JPEG}, 48, 64, 3, RAWDEV_DEPTH_8);
    assert_int_equal(save_picture(&picture, scratch_path("preview.jpg").text), RAWDEV_OK);
    struct rd_text jpeg = file_content(scratch_path("preview.jpg").text);
    rawdev_preview preview = preview_of(
        *state,
        &(struct dng){.preview = jpeg.bytes, .preview_length = jpeg.length, .preview_width = 48, .preview_height = 64});
    assert_int_equal(preview.format, RAWDEV_PREVIEW_JPEG);
    assert_int_equal(preview.width * 1000 + preview.height, 48064);
    assert_int_equal(preview.length, jpeg.length);
    assert_memory_equal(preview.bytes, jpeg.bytes, jpeg.length);

    assert_int_equal(rawdev_image_decode(*state), RAWDEV_OK);
    const struct rd_source *source = rd_image_source(*state);
    pthread_t threads[4];
    for (int i = 0; i < RD_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_preview, &source), 0);
    for (int i = 0; i < RD_COUNT(threads); i++) {
        void *bytes;
        pthread_join(threads[i], &bytes);
        assert_memory_equal(bytes, jpeg.bytes, jpeg.length);
        free(bytes);
    }

    preview = preview_of(*state, &(struct dng){.preview = picture.pixels,
                                               .preview_length = picture.length,
                                               .preview_width = 48,
                                               .preview_height = 64,
                                               .preview_is_bitmap = true});
    assert_int_equal(preview.format, RAWDEV_PREVIEW_RGB);
    assert_int_equal(preview.length, picture.length);
    assert_memory_equal(preview.bytes, picture.pixels, picture.length);
    assert_int_equal(preview_of(*state, &(struct dng){0}).format, RAWDEV_PREVIEW_NONE);
    rd_text_free(&jpeg);
    free(picture.pixels);
}

static void *write_pipe(void *path) {
    return dng_write(&(struct dng){.width = 400, .flat = {7, 7, 7}}, path) ? path : NULL;
}

static void a_pipe_is_read_whole(void **state) {
    struct path path = scratch_path("pipe");
    assert_int_equal(mkfifo(path.text, 0600), 0);
    pthread_t writer;
    assert_int_equal(pthread_create(&writer, NULL, write_pipe, path.text), 0);
    assert_int_equal(rawdev_image_open_file(*state, path.text), RAWDEV_OK);
    pthread_join(writer, NULL);
    assert_int_equal(rawdev_image_decode(*state), RAWDEV_OK);
    assert_near(source_sample(rd_image_source(*state), 399, 127, 0), 7, 0);
}

static void calls_out_of_order_fail(void **state) {
    rawdev_image_info info = RAWDEV_INIT(rawdev_image_info);
    rawdev_preview preview = RAWDEV_INIT(rawdev_preview);
    rawdev_image *const images[] = {NULL, *state};
    for (int i = 0; i < RD_COUNT(images); i++) {
        assert_int_equal(rawdev_image_open_file(images[i], NULL), RAWDEV_ERROR_ARGUMENT);
        assert_int_equal(rawdev_image_open_memory(images[i], NULL, 9), RAWDEV_ERROR_ARGUMENT);
        assert_int_equal(rawdev_image_open_mosaic(images[i], NULL), RAWDEV_ERROR_ARGUMENT);
        assert_int_equal(rawdev_image_decode(images[i]), RAWDEV_ERROR_ARGUMENT);
        assert_int_equal(rawdev_image_describe(images[i], &info), RAWDEV_ERROR_ARGUMENT);
        assert_int_equal(rawdev_image_preview(images[i], &preview), RAWDEV_ERROR_ARGUMENT);
        assert_null(rawdev_image_warning(images[i], 0));
    }
    assert_contains(rawdev_image_error(*state), "not open");
}

#define IMAGE_TEST(name) cmocka_unit_test_setup_teardown(name, new_image, free_image)

int main(void) {
    const struct CMUnitTest tests[] = {IMAGE_TEST(a_mosaic_develops_like_the_same_dng),
                                       IMAGE_TEST(a_mosaic_needs_only_its_samples),
                                       IMAGE_TEST(faulty_mosaics_are_refused),
                                       IMAGE_TEST(previews_come_without_decoding),
                                       IMAGE_TEST(a_pipe_is_read_whole),
                                       IMAGE_TEST(calls_out_of_order_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
