/* Checks the caller's description of its memory. */
#pragma once

#include "base/error.h"

/* Copies and checks `given`. `usual` replaces the default depth. */
rawdev_status rd_pixels_read(const rawdev_pixels *given, rawdev_depth usual, rawdev_pixels *pixels,
                             struct rd_error *error);
/* Fills in the stride, and checks that a picture of this size fits. */
rawdev_status rd_pixels_fit(rawdev_pixels *pixels, int width, int height, struct rd_error *error);

static inline int rd_pixels_channels(const rawdev_pixels *pixels) {
    return pixels->layout == RAWDEV_LAYOUT_RGB ? 3 : 4;
}
