/* The denoiser in double precision, for a sensor whose three colours are equally noisy. */
#pragma once

#include <stdbool.h>

#include "support/picture.h"

struct denoise_setup {
    double scale, offset; /* the variance at level x is scale * x + offset */
    double luma, chroma;
    double reduction; /* pixels per full-resolution pixel */
    int levels;
    bool is_bayer; /* or else full-colour */
};

struct picture reference_denoise(struct picture in, const struct denoise_setup *setup);
