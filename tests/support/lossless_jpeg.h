/* A small lossless JPEG (ITU T.81, annex H) encoder, for generated DNGs. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* `samples` has `height` rows of `width` pixels, each of `components` interleaved samples. */
void lossless_jpeg_write(FILE *out, const uint16_t *samples, int width, int height, int components, int bits,
                         int predictor);
