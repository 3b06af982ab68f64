/* A test scene of any size: a sky with a blown sun, colour patches, a grey ramp, a zone plate, a star and texture. */
#pragma once

#include "support/dng.h"

/* Linear sRGB at a point, with x and y in 0..1 and the given width over height. */
void scene_color(double x, double y, double aspect, double rgb[3]);

/* What a site of that camera records of linear sRGB, from 0 at black to 1 at white. */
double scene_response(const double rgb[3], int color);

/* Fills in `dng` as a noisy Bayer camera would see the scene. It must stay where it is until it is written. */
void scene_dng(struct dng *dng, int width, int height);
