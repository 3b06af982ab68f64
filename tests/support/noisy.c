#include "support/noisy.h"

#include <math.h>
#include <string.h>

#include "support/testing.h"

enum { BLACK = 10000, RANGE = 50000 };

static double noisy_sample(const void *user, int x, int y, int color) {
    const struct noisy *noisy = user;
    uint64_t state = ((uint64_t)y << 24) + ((uint64_t)x << 2) + (uint64_t)color;
    state = random_bits(&state);
    const double level = noisy->light(x, y, color);
    return BLACK + RANGE * fmin(level + sqrt(noisy->scale * level + noisy->offset) * random_gaussian(&state), 1);
}

struct dng noisy_dng(struct dng dng, const struct noisy *noisy) {
    static const double blacks[3] = {BLACK, BLACK, BLACK};
    const bool is_linear = dng.pattern && strcmp(dng.pattern, DNG_LINEAR) == 0;
    dng.sample = noisy_sample;
    dng.user = noisy;
    dng.black = (struct dng_list){blacks, is_linear ? 3 : 1};
    dng.white = BLACK + RANGE;
    return dng;
}
