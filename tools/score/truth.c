#include "truth.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

/* A true 255 is half of the sensor's range, in whole counts, and the black level leaves room for negative noise. */
enum { COUNTS_PER_LEVEL = 100, WHITE = 65535, BLACK = WHITE - 2 * 255 * COUNTS_PER_LEVEL };
enum { PADDING = 24, BORDER = 10, MAX_SIDE = 16384 };

bool complain(const char *subject, const char *message) {
    (void)fprintf(stderr, "rawdev-score: %s: %s\n", subject, message);
    return false;
}

bool read_truth(const char *path, struct truth *truth) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path))
        return complain(path, png.message);
    if (png.width <= PADDING || png.height <= PADDING || png.width > MAX_SIDE || png.height > MAX_SIDE) {
        png_image_free(&png);
        return complain(path, "each side must be 25 to 16384 pixels");
    }
    png.format = PNG_FORMAT_RGB;
    truth->width = (int)png.width;
    truth->height = (int)png.height;
    truth->rgb = calloc((size_t)png.width * png.height, 3);
    if (!truth->rgb) {
        png_image_free(&png);
        return complain(path, "out of memory");
    }
    return png_image_finish_read(&png, NULL, truth->rgb, 0, NULL) || complain(path, png.message);
}

/* A standard normal number that depends on the site alone: SplitMix64, then Box-Muller. */
static double site_noise(int x, int y) {
    uint64_t bits = ((uint64_t)y << 32 | (uint64_t)x) * 0x9e3779b97f4a7c15U + 1;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    bits ^= bits >> 31;
    double radius = sqrt(-2 * log(((double)(bits >> 32) + 0.5) / 0x1p32));
    return radius * cos(2 * M_PI * (double)(bits & UINT32_MAX) / 0x1p32);
}

static int mirror(int at, int length) {
    return at < length ? abs(at) : 2 * (length - 1) - at;
}

static double sample_truth(const void *user, int x, int y, int color) {
    const struct truth *truth = user;
    const struct sampling *sampling = &truth->sampling;
    size_t pixel = (size_t)mirror(y - PADDING, truth->height) * truth->width + mirror(x - PADDING, truth->width);
    double level = truth->rgb[pixel * 3 + color];
    if (sampling->noise > 0 || sampling->shot_noise > 0)
        level += hypot(sampling->noise, sampling->shot_noise * sqrt(level / 255)) * site_noise(x, y);
    return BLACK + COUNTS_PER_LEVEL * (sampling->clamps ? fmin(fmax(level, 0), 255) : level);
}

struct dng truth_dng(const struct truth *truth) {
    static const double black = BLACK;
    return (struct dng){.width = truth->width + 2 * PADDING,
                        .height = truth->height + 2 * PADDING,
                        .pattern = truth->sampling.pattern,
                        .sample = sample_truth,
                        .user = truth,
                        .white = WHITE,
                        .black = {&black, 1}};
}

double psnr(const struct truth *truth, const struct developed *developed) {
    const int left = (developed->width - truth->width) / 2, top = (developed->height - truth->height) / 2;
    double sum = 0;
    for (int y = BORDER; y < truth->height - BORDER; y++) {
        const float *row = developed->rgb + ((size_t)(y + top) * developed->width + left) * 3;
        for (int i = 3 * BORDER; i < 3 * (truth->width - BORDER); i++) {
            double error = fmin(fmax(2.0 * row[i], 0), 1) - truth->rgb[(size_t)y * truth->width * 3 + i] / 255.0;
            sum += error * error;
        }
    }
    return -10 * log10(sum / (3.0 * (truth->width - 2 * BORDER) * (truth->height - 2 * BORDER)));
}
