/* A generated raw with the JPEG that a made-up camera would embed in it. Zero is every field's default. */
#pragma once

#include "support/harness.h"

enum { SHOT_WIDTH = 288, SHOT_HEIGHT = 192 };

struct shot_scene {
    /* Linear sRGB at a point, with x and y in 0..1. The default is a sky over patches of many colours. */
    void (*color)(const struct shot_scene *scene, double x, double y, double rgb[3]);
    int seed;
    double ev;
    const void *user;
};

/* From the scene's light to linear sRGB. */
struct shot_style {
    double ev, contrast; /* a change of the S-curve's place and steepness */
    double saturation;   /* -1 is black and white */
    double warmth;       /* in stops, on red and against blue */
    double red_filter;   /* 0..1, for black and white */
    bool is_sepia;
};

/* How the JPEG frames the scene. */
struct shot_framing {
    int width, height;        /* 480 x 320 */
    int turn;                 /* the EXIF orientation that the JPEG's pixels have been given */
    double zoom[2], shift[2]; /* a zoom of 0 is 1; below 1 it leaves black bars */
    double distortion;        /* the corners' radius grows by this share */
    double corner_ev;         /* of a vignetting correction */
};

enum shot_encoding {
    SHOT_SRGB,
    SHOT_PROGRESSIVE,
    SHOT_GREY,
    SHOT_BITMAP,
    SHOT_ADOBE_BY_ICC,
    SHOT_ADOBE_BY_EXIF,
    SHOT_ADOBE_BY_RAW_EXIF,
    SHOT_ADOBE_BY_DNG_TAG,
    SHOT_TRUNCATED,
    SHOT_NO_PREVIEW
};

struct shot {
    const char *name;
    struct shot_scene scene;
    struct shot_style style;
    struct shot_framing framing;
    enum shot_encoding encoding;
    const struct shot_scene *jpeg_scene; /* if the JPEG shows another */
    const char *pattern;
    int orientation;
    double baseline_exposure;
    int enlargement; /* more sites each way; distance_to_style wants none */
    double grain;    /* 0..1: detail that is too fine for the JPEG */
};

void write_shot(const struct shot *shot, const char *path);
rawdev_image *open_shot(const struct shot *shot);
void shot_scene_color(const struct shot_scene *scene, double x, double y, double rgb[3]);
/* The mean CIEDE2000 between the image under `settings` and the scene in the shot's style, away from edges. */
double distance_to_style(const rawdev_image *image, const struct shot *shot, const char *const *settings);
