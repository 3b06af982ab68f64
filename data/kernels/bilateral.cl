/* The exact bilateral filter, for small windows. */

struct bilateral_uniforms {
    int radius;
    int exponents; /* in data: log2 of the spatial weights, row by row */
    float gain;    /* a difference d weighs 2^-(gain d)^2 */
};

#ifdef __OPENCL_VERSION__
#include "pass.cl"

/* 2^v for v <= 0, to 4e-6 of itself, and never so small that a product with it is subnormal. */
INLINE vfloat bilateral_weight(vfloat v) {
    v = vmax(v, -80.0f);
    const vfloat shifted = v + 0x1.8p23f; /* rounds to an integer, which lands in the low bits */
    const vfloat t = v - (shifted - 0x1.8p23f);
    const vfloat power = 1.0f + t * (0.693121034f + t * (0.24022349f + t * (0.0559219758f + t * 0.00966636852f)));
    return as_vfloat(as_vint(power) + (as_vint(shifted) << 23));
}

PASS(bilateral_exact, struct bilateral_uniforms) {
    const int radius = u->radius, side = 2 * radius + 1;
    const float gain = u->gain;
    ROLLED for (int c = 0; c < 3; c++) {
        const vfloat centre = load(in0, c, x, y);
        vfloat total = 0.0f, pull = 0.0f;
        ROLLED for (int row = 0; row < side; row++) {
            global const float *from = address(in0, c, x - radius, y - radius + row);
            global const float *exponents = data + u->exponents + row * side;
            ROLLED for (int i = 0; i < side; i++) {
                const vfloat difference = (load_floats(from + i) - centre) * gain;
                const vfloat weight = bilateral_weight(exponents[i] - difference * difference);
                total += weight;
                pull += weight * difference;
            }
        }
        store(out, c, x, y, centre + pull / (total * gain));
    }
}
#endif
