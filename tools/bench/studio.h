/* A warm context with one raw and the benchmark's recipe. */
#pragma once

#include "rawdev.h"

enum { WIDTH = 6000, HEIGHT = 4000 };

struct studio {
    rawdev_context *context;
    rawdev_renderer *renderer;
    rawdev_image *image;
    rawdev_recipe *recipe;
    rawdev_pixels pixels;
};

struct studio open_studio(const char *raw, size_t cache_bytes);
void close_studio(struct studio *studio);
/* The view's `size` need not be set. */
double render_ms(const struct studio *studio, const rawdev_recipe *recipe, rawdev_view view);
