#include "support/scene.h"

#include <math.h>

enum { BLACK = 512, WHITE = 16000 };

/* A made-up camera. */
static const double neutral[3] = {0.5, 1, 0.7};
static const double srgb_to_camera[3][3] = {{0.70, 0.24, 0.06}, {0.10, 0.74, 0.16}, {0.03, 0.27, 0.70}};
/* diag(neutral) * srgb_to_camera * (XYZ to sRGB) */
static const double xyz_to_camera[9] = {1.019516, -0.318998, -0.137783, -0.384308, 1.201890,
                                        0.150054, -0.087876, 0.222313,  0.515425};
static const double black_level[1] = {BLACK};

static void set(double rgb[3], double r, double g, double b) {
    rgb[0] = r;
    rgb[1] = g;
    rgb[2] = b;
}

/* 0..1, the same for the same arguments. */
static double hash(int x, int y) {
    uint32_t h = (uint32_t)x * 0x9e3779b1U ^ (uint32_t)y * 0x85ebca77U;
    h = (h ^ h >> 15) * 0x2c1b3c6dU;
    h = (h ^ h >> 13) * 0x297a2d39U;
    return (h ^ h >> 16) * 0x1p-32;
}

static void sky(double x, double y, double aspect, double rgb[3]) {
    const double dx = (x - 0.78) * aspect, dy = y - 0.14, sun = 0.004 / (dx * dx + dy * dy + 0.0004);
    set(rgb, 0.08 + 0.5 * y + sun, 0.17 + 0.5 * y + 0.85 * sun, 0.45 + 0.2 * y + 0.6 * sun);
    const double ridge = 0.33 + 0.04 * sin(9 * x) + 0.015 * sin(31 * x + 1);
    if (y > ridge) {
        const double leaves = 0.5 + hash((int)(x * aspect * 220), (int)(y * 220));
        set(rgb, 0.03 * leaves, 0.07 * leaves, 0.015 * leaves);
    }
}

static void patches(double x, double y, double rgb[3]) {
    const int column = (int)(x * 12), row = (int)(y * 2);
    const bool gutter = fabs(x * 12 - column - 0.5) > 0.44 || fabs(y * 2 - row - 0.5) > 0.44;
    for (int c = 0; c < 3; c++) {
        const double wave = 0.5 + 0.5 * cos(2 * M_PI * (column / 12.0 - c / 3.0));
        rgb[c] = gutter ? 0.01 : row ? 0.14 + 0.16 * wave : 0.01 + 0.42 * wave * wave;
    }
}

static void targets(double x, double y, double aspect, double rgb[3]) {
    const double dx = (fmod(x, 0.5) - 0.25) * aspect, dy = y - 0.86;
    const double phase = x < 0.5 ? 1500 * (dx * dx + dy * dy) : 36 * atan2(dy, dx);
    const double grey = 0.2 + 0.17 * cos(phase);
    set(rgb, grey, grey, grey);
}

void scene_color(double x, double y, double aspect, double rgb[3]) {
    if (y < 0.45)
        sky(x, y, aspect, rgb);
    else if (y < 0.66)
        patches(x, (y - 0.45) / 0.21, rgb);
    else if (y < 0.72)
        set(rgb, x * x * x, x * x * x, x * x * x);
    else
        targets(x, y, aspect, rgb);
}

double scene_response(const double rgb[3], int color) {
    const double *row = srgb_to_camera[color];
    return neutral[color] * (row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2]);
}

static double sample(const void *user, int x, int y, int color) {
    const struct dng *dng = user;
    double rgb[3];
    scene_color((x + 0.5) / dng->width, (y + 0.5) / dng->height, (double)dng->width / dng->height, rgb);
    const double counts = scene_response(rgb, color) * (WHITE - BLACK);
    const double noise = (hash(x, y) + hash(~x, y) - 1) * 2.45 * sqrt(9 + 0.4 * counts);
    return fmin(BLACK + counts + noise, WHITE);
}

void scene_dng(struct dng *dng, int width, int height) {
    *dng = (struct dng){.width = width,
                        .height = height,
                        .sample = sample,
                        .user = dng,
                        .white = WHITE,
                        .black = {black_level, 1},
                        .neutral = {neutral, 3},
                        .calibration = {{.color_matrix = {xyz_to_camera, 9}}}};
}
