/* CIE Lab under D50 on the host, for statistics. */
#pragma once

#include "color/matrix.h"

/* L of a luminance. */
double rd_lightness(double y);
struct rd_vector rd_xyz_to_lab(struct rd_vector xyz);
struct rd_vector rd_lab_to_xyz(struct rd_vector lab);
