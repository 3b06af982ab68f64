/* What goes from one module to the next: the node that computes the pixels, and what those pixels mean. */
#pragma once

#include "color/matrix.h"
#include "image/source.h"

/* Bits, so that a module can accept several. */
enum rd_space {
    RD_SPACE_SENSOR = 1, /* the sensor's own colours: a mosaic, or one, three or four planes */
    RD_SPACE_CAMERA = 2, /* linear camera RGB */
    RD_SPACE_WIDE = 4,   /* linear RGB with wide primaries */
    RD_SPACE_LAB = 8,
    RD_SPACE_OUTPUT = 16, /* RGB as an ICC profile encodes it */
    RD_SPACE_LINEAR = RD_SPACE_CAMERA | RD_SPACE_WIDE
};

struct rd_image_color {
    enum rd_space space;
    struct rd_matrix to_xyz; /* of linear RGB, under D50; later, of the RGB that the image came from */
    const void *icc;         /* the output's profile, from rd_keep */
    size_t icc_length;
    bool has_tones;                       /* the scene's light is already mapped to a display's */
    const struct rd_value *held_curve;    /* a curve that would do so, left to the module that announced a look */
    const struct rd_value *profile_curve; /* a camera profile's curve, to be used in place of the base curve */
    int scene;                            /* the node with the scene's light, once a tone mapper has read it; or 0 */
    double headroom;                      /* how far above white, which is 1, the display reaches */
};

struct rd_levels {
    float saturation[4];  /* per colour: where the sensor clips, in this image's units */
    float clip_counts[4]; /* the same in the sensor's counts */
    float zero;           /* what no light reads as */
    double range;         /* what the span from the file's black to its white has become, white balance apart */
    bool has_baseline;    /* the file's baseline exposure is a part of that */
    double gains[4];      /* the white balance that was applied */
    int partly_clipped;   /* the node that notes such pixels, if the image is reduced already; or 0 */
};

/* How the noise differs from the sensor's (rd_source_noise), beyond what the levels and the scale say. */
struct rd_noise {
    bool is_shaded;          /* the file's gain maps have amplified it toward the corners */
    double removed_strength; /* if not 0: the demosaic has done the announced denoising, up to this strength */
};

/* Takes a point of an image to the one that it was made from. Pixel centres are at halves. */
struct rd_mapping {
    void (*to_input)(const void *context, double point[2]);
    const void *context;
    const struct rd_mapping *earlier;
};

struct rd_place {
    double scale;                     /* pixels here per full-resolution pixel */
    double origin[2], step[2];        /* until the geometry is applied: its corner, and a pixel's size, on the sensor */
    struct rd_rect frame;             /* if not empty: the crop that is made on leaving the sensor's space */
    const struct rd_mapping *mapping; /* the way back to the sensor */
    /* Once the geometry is applied: from pixels to fractions of the upright, uncropped picture, and its shape. */
    struct rd_matrix to_fractions;
    double aspect;
    int orientation;            /* that made it upright */
    struct rd_matrix to_sensor; /* likewise from pixels to the sensor's, as they lie after any correction of the lens */
};

/* While the image is `node`, it is a mosaic whose four sites are the 16-bit counts of `source` with
 * (count - black) * factor. While it is `balanced`, they are that times `gain`. */
struct rd_site_levels {
    int source, node, balanced;
    float black[4], factor[4], gain[4];
};

struct rd_image {
    int node;
    int width, height;
    int planes;                /* 1 for a mosaic or monochrome, else the colours */
    struct rd_pattern pattern; /* width 0 once there is no mosaic */
    struct rd_image_color color;
    struct rd_levels levels;
    struct rd_noise noise;
    struct rd_place place;
    struct rd_site_levels sites;
    int outside_mask; /* a masked module may name a node to blend with, in place of its input */
};

/* The part of the image that becomes the picture. */
static inline struct rd_rect rd_image_frame(const struct rd_image *image) {
    return rd_rect_empty(image->place.frame) ? (struct rd_rect){0, 0, image->width, image->height} : image->place.frame;
}
