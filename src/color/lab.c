#include "color/lab.h"

#include <stdint.h>
#include <string.h>

/* To 1e-11, and several times quicker than cbrt: a guess from the bits, and two of Halley's steps. */
static inline double cube_root(double v) {
    uint64_t bits;
    memcpy(&bits, &v, sizeof bits);
    bits = bits / 3 + 0x2a9f7893782da1ceU;
    double root;
    memcpy(&root, &bits, sizeof root);
    for (int step = 0; step < 2; step++) {
        const double cube = root * root * root;
        root *= (cube + 2 * v) / (2 * cube + v);
    }
    return root;
}

static inline double compress(double v) {
    return v > 216.0 / 24389 ? cube_root(v) : v * (841.0 / 108) + 4.0 / 29;
}

static double expand(double f) {
    return f > 6.0 / 29 ? f * f * f : (f - 4.0 / 29) * (108.0 / 841);
}

double rd_lightness(double y) {
    return 116 * compress(y) - 16;
}

struct rd_vector rd_xyz_to_lab(struct rd_vector xyz) {
    const double x = compress(xyz.v[0] * (1 / RD_D50.v[0])), y = compress(xyz.v[1]),
                 z = compress(xyz.v[2] * (1 / RD_D50.v[2]));
    return (struct rd_vector){{116 * y - 16, 500 * (x - y), 200 * (y - z)}};
}

struct rd_vector rd_lab_to_xyz(struct rd_vector lab) {
    const double y = (lab.v[0] + 16) / 116;
    return (struct rd_vector){
        {RD_D50.v[0] * expand(y + lab.v[1] / 500), expand(y), RD_D50.v[2] * expand(y - lab.v[2] / 200)}};
}
