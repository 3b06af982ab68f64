/* How far a rendering is from the camera's own JPEG. */
#pragma once

#include "support/picture.h"

/* The mean CIEDE2000 between the image under `settings` and its embedded JPEG, both taken as sRGB and reduced to 96 x
 * 64, at the best of several trims of up to 1% a side. Negative if there is no JPEG. */
double distance_to_jpeg(rawdev_image *image, const char *const *settings);
