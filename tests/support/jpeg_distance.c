#include "support/jpeg_distance.h"

#include <math.h>
#include <stdlib.h>

#include "reference/ciede2000.h"
#include "reference/lab.h"
#include "support/harness.h"
#include "support/pictures.h"

enum { COLUMNS = 96, ROWS = 64, CELLS = COLUMNS * ROWS, TRIMS = 3 };

/* Sums of 8-bit RGB over every rectangle from the top left, so that any trim is quick to reduce. */
struct sums {
    int width, height;
    uint32_t (*at)[3];
};

static struct sums sum_up(const unsigned char *rgb, int width, int height) {
    const struct sums sums = {width, height, allocate((size_t)(width + 1) * (height + 1), sizeof *sums.at)};
    for (int y = 0; y < height; y++) {
        uint32_t(*above)[3] = sums.at + (size_t)y * (width + 1), (*row)[3] = above + width + 1;
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 3; c++)
                row[x + 1][c] = *rgb++ + row[x][c] + above[x + 1][c] - above[x][c];
    }
    return sums;
}

static int cell_edge(int size, double trim, int index, int count) {
    return (int)lround(size * (trim + (1 - 2 * trim) * index / count));
}

static void cell_color(const struct sums *sums, double trim_x, double trim_y, int cell, double lab[3]) {
    const int column = cell % COLUMNS, row = cell / COLUMNS;
    const int left = cell_edge(sums->width, trim_x, column, COLUMNS), top = cell_edge(sums->height, trim_y, row, ROWS);
    const int right = cell_edge(sums->width, trim_x, column + 1, COLUMNS);
    const int bottom = cell_edge(sums->height, trim_y, row + 1, ROWS);
    uint32_t(*upper)[3] = sums->at + (size_t)top * (sums->width + 1);
    uint32_t(*lower)[3] = sums->at + (size_t)bottom * (sums->width + 1);
    for (int c = 0; c < 3; c++) {
        const uint32_t sum = lower[right][c] - lower[left][c] - upper[right][c] + upper[left][c];
        lab[c] = reference_srgb_decode(sum / (255.0 * (right - left) * (bottom - top)));
    }
    reference_srgb_to_lab(lab, lab);
}

static struct sums sum_rendering(const rawdev_image *image, const char *const *settings) {
    rawdev_renderer *renderer = test_renderer(NATIVE_STYLE);
    rawdev_recipe *recipe = recipe_with(settings);
    apply_settings(recipe, SETTINGS("orientation.mode=none")); /* as the JPEG is stored */
    int width, height;
    assert_int_equal(rawdev_measure(renderer, image, recipe, NULL, &width, &height), RAWDEV_OK);
    const size_t length = (size_t)width * height * 3;
    const rawdev_pixels pixels = {sizeof pixels, allocate(length, 1), length, .depth = RAWDEV_DEPTH_8};
    assert_int_equal(rawdev_render(renderer, image, recipe, NULL, &pixels), RAWDEV_OK);
    const struct sums sums = sum_up(pixels.data, width, height);
    free(pixels.data);
    rawdev_recipe_free(recipe);
    return sums;
}

static struct sums sum_jpeg(const rawdev_preview *preview) {
    const struct path path = scratch_path("embedded.jpg");
    write_file(path.text, preview->bytes, preview->length);
    struct decoded_picture jpeg = decode_picture(path.text, RAWDEV_FORMAT_JPEG);
    assert_int_equal(jpeg.channels, 3);
    const struct sums sums = sum_up((const unsigned char *)jpeg.pixels.bytes, jpeg.width, jpeg.height);
    decoded_picture_free(&jpeg);
    return sums;
}

double distance_to_jpeg(rawdev_image *image, const char *const *settings) {
    rawdev_preview preview = RAWDEV_INIT(rawdev_preview);
    assert_int_equal(rawdev_image_preview(image, &preview), RAWDEV_OK);
    if (preview.format != RAWDEV_PREVIEW_JPEG || preview.width < COLUMNS || preview.height < ROWS)
        return -1;
    const struct sums ours = sum_rendering(image, settings), theirs = sum_jpeg(&preview);
    double best = INFINITY;
    for (int across = 0; across < TRIMS; across++)
        for (int down = 0; down < TRIMS; down++) {
            double sum = 0, a[3], b[3];
            for (int cell = 0; cell < CELLS; cell++) {
                cell_color(&ours, 0.01 * across / (TRIMS - 1), 0.01 * down / (TRIMS - 1), cell, a);
                cell_color(&theirs, 0, 0, cell, b);
                sum += ciede2000(a, b);
            }
            best = fmin(best, sum / CELLS);
        }
    free(ours.at);
    free(theirs.at);
    return best;
}
