/* The shape-preserving cubic of Fritsch and Butland, straight beyond its ends. */
#pragma once

/* `points` is x0 y0 x1 y1 ..., with x increasing. */
double reference_pchip(const double *points, int count, double x);
