/* The denoiser in double precision, for a picture without a mosaic whose three channels are equally noisy. */
#pragma once

#include "support/picture.h"

struct denoise_setup {
    double scale, offset; /* the variance at level x is scale * x + offset */
    double luma, chroma;
    double reduction; /* pixels per full-resolution pixel */
    int levels;
};

struct picture reference_denoise(struct picture in, const struct denoise_setup *setup);
