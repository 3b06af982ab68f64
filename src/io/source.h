/* A source image: the sensor's samples and all that is known about them, free of any file format. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/numbers.h"

enum { RD_MAX_SIDE = 65535, RD_MAX_MEGAPIXELS = 500, RD_MAX_PATTERN = 16 };

/* The colour of site (x, y) is color[y % height][x % width]: 0, 1 and 2 for R, G and B (both greens are 1), or 0..3 on
 * a four-colour sensor. It is the smallest repeat. Without a mosaic, width is 0. */
struct rd_pattern {
    int width, height;
    uint8_t color[RD_MAX_PATTERN][RD_MAX_PATTERN];
};

/* Black at (x, y) for a channel, in counts: cell[((y % height) * width + x % width) * 4 + channel] + rows[y] +
 * columns[x]. A mosaic has channel 0 only. */
struct rd_black {
    int width, height;
    float *cell;
    float *rows, *columns; /* or NULL */
};

/* One of a DNG's colour calibrations. */
struct rd_calibration {
    int illuminant;            /* EXIF LightSource */
    double color_matrix[4][3]; /* XYZ to camera */
    double camera_calibration[4][4];
    double forward_matrix[3][4];
    bool has_forward_matrix;
};

struct rd_camera_color {
    double as_shot_gains[4];  /* per colour, at any scale; zeros if unknown */
    double daylight_gains[4]; /* always positive */
    double as_shot_xy[2];     /* a DNG's AsShotWhiteXY; zeros if absent */
    bool has_matrix;
    double to_srgb[3][4]; /* white-balanced camera values to linear sRGB; rows sum to 1 */
    int calibration_count;
    struct rd_calibration calibration[2];
    double analog_balance[4];
};

/* Strings are valid UTF-8; unknown values are empty or 0. */
struct rd_metadata {
    char make[64], model[64], lens[128], artist[256], copyright[256];
    char date[20]; /* "2024:06:30 17:05:09" */
    double exposure_time, aperture, focal_length, iso;
    bool has_gps;
    double latitude, longitude, altitude;
};

struct rd_source {
    uint64_t id; /* differs for every image decoded by this process */

    const void *samples; /* the exposed area's top left; NULL until decoded */
    size_t stride;       /* bytes */
    bool is_float;       /* else uint16_t */
    int channels;        /* samples stored per pixel: 1, 3 or 4. Those beyond `colors` are padding. */
    int width, height;
    struct rd_rect frame; /* the maker's crop */

    int colors; /* 1, 3 or 4 */
    struct rd_pattern pattern;
    struct rd_black black;
    float white[4];      /* per channel, in counts */
    float saturation[4]; /* per colour, in counts: where the sensor really clips, at most white */

    int orientation;     /* 1..8, as in EXIF */
    double pixel_aspect; /* a stored pixel's width over its height */
    double baseline_exposure;
    struct rd_camera_color color;
    struct rd_metadata metadata;
    struct rd_warnings warnings;
};

static inline int rd_pattern_color(const struct rd_pattern *pattern, int x, int y) {
    return pattern->color[rd_modulo(y, pattern->height)][rd_modulo(x, pattern->width)];
}

/* NULL unless the image is decoded. */
const struct rd_source *rd_image_source(const rawdev_image *image);
