#include "support/lab_pictures.h"

#include <math.h>

#include "reference/lab.h"
#include "support/harness.h"
#include "support/scene.h"

struct picture lab_scene(int width, int height) {
    const struct picture picture = picture_new(width, height, 3);
    uint64_t seed = 1;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            double color[3];
            scene_color((x + 0.5) / width, (y + 0.5) / height, (double)width / height, color);
            reference_srgb_to_lab(color, color);
            for (int c = 0; c < 3; c++)
                picture_at(picture, x, y)[c] = (float)(color[c] + random_gaussian(&seed));
        }
    }
    return picture;
}

struct picture lab_edges(int width, int height) {
    const struct picture picture = picture_new(width, height, 3);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const bool speck = x % 41 == 7 && y % 31 == 5, line = x % 97 == 0 || y == height - 1;
            uint64_t seed = speck ? x * y : line ? 1 : 2 + x / 37 + 100 * ((y + x / 5) / 29);
            float *lab = picture_at(picture, x, y);
            lab[0] = (float)fmin(fmax(random_between(&seed, -15, 115), 0), 100);
            lab[1] = (float)random_between(&seed, -80, 80);
            lab[2] = (float)random_between(&seed, -20, 20);
        }
    }
    return picture;
}

struct picture lab_sample(const char *name, struct rd_rect part) {
    rawdev_image *image = open_file(sample_path(name).text);
    const rawdev_view view = {
        .x = part.x, .y = part.y, .width = part.width, .height = part.height, .stop_after = "colorin"};
    const struct picture picture = develop_image(image, NULL, &view);
    rawdev_image_free(image);
    return picture;
}

void add_lab_error(struct lab_error *error, const float actual[3], const double expected[3]) {
    for (int c = 0; c < 3; c++)
        error->squares[c] += (actual[c] - expected[c]) * (actual[c] - expected[c]);
    error->count++;
}

double lab_decibels(struct lab_error error) {
    const double *squares = error.squares;
    assert_true(error.count > 0 && isfinite(squares[0] + squares[1] + squares[2]));
    return 40 - 10 * log10(fmax(fmax(squares[0], squares[1]), squares[2]) / error.count);
}
