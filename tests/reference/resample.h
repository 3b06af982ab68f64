/* Sampling and resizing in double precision. Pixel centres are at halves, and edges repeat. */
#pragma once

#include <stdbool.h>

#include "support/picture.h"

/* Catmull-Rom's cubic, or bilinear. */
double reference_sample(struct picture in, int plane, double x, double y, bool bilinear);
/* The resize module: that cubic, widened, down the columns and then along the rows, each result held to the range
 * under its main lobe. */
struct picture reference_resize(struct picture in, int width, int height);
/* Each pixel is the mean of the area that it covers. */
struct picture reference_area_mean(struct picture in, int width, int height);
