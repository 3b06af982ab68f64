/* Generated raws with known noise. */
#pragma once

#include "support/dng.h"

struct noisy {
    double (*light)(int x, int y, int color); /* 0..1 */
    double scale, offset;                     /* the variance at level x is scale * x + offset */
};

/* Gives `dng` its samples, black and white. `noisy` must last until it is written. */
struct dng noisy_dng(struct dng dng, const struct noisy *noisy);
