#include "icc.cl"

/* A built-in profile's curve: scale v^exponent + (1 - scale) from `toe_end` on, and toe_slope v below. */
struct colorout_power {
    float exponent, scale, toe_end, toe_slope; /* an exponent of 0 is no curve */
    int magnitude_mask;                        /* without the sign bit, negative values mirror the positive ones */
};

struct colorout_uniforms {
    float matrix[9], offset[3]; /* from XYZ over its white */
    struct colorout_power power;
    struct icc_steps steps;
};

#ifdef __OPENCL_VERSION__
#include "point.cl"

/* For normal v > 0 and an exponent in 0..1, to 2e-6 of itself: half the work of vexp2 and vlog2. */
INLINE vfloat colorout_root(vfloat v, float exponent) {
    const vint octave = (as_vint(v) - 0x3f3504f3) & (int)0xff800000;
    const vfloat m = as_vfloat(as_vint(v) - octave) - 1.0f, m2 = m * m;
    const vfloat series = (1.4427018f - 0.721208443f * m) +
                          m2 * ((0.479793639f - 0.36641372f * m) + m2 * (0.318410576f - 0.20686046f * m));
    const vfloat power = to_vfloat(octave) * (exponent * 0x1p-23f) + (m * exponent) * series;
    const vfloat shifted = power + 0x1.8p23f; /* rounds to an integer, which lands in the low bits */
    const vfloat t = power - (shifted - 0x1.8p23f), t2 = t * t;
    const vfloat rest = (0.240223489f + 0.055503571f * t) + t2 * (0.00966637852f + 0.00133908721f * t);
    return as_vfloat(as_vint((1.0f + 0.693147188f * t) + t2 * rest) + (as_vint(shifted) << 23));
}

INLINE vfloat colorout_encode(global const struct colorout_power *power, vfloat v) {
    const vfloat size = as_vfloat(as_vint(v) & power->magnitude_mask);
    const vfloat curved = power->scale * colorout_root(size, power->exponent) + (1.0f - power->scale);
    return size >= power->toe_end ? as_vfloat(as_vint(curved) | (as_vint(v) & (int)0x80000000)) : v * power->toe_slope;
}

POINT(colorout) {
    vfloat color[3] = {p[0], p[1], p[2]};
    lab_to_xyz(color);
    apply_affine(color, u->matrix, u->offset);
    if (u->power.exponent != 0.0f) {
        UNROLL for (int c = 0; c < 3; c++) color[c] = colorout_encode(&u->power, color[c]);
    }
    UNROLL for (int c = 0; c < 3; c++) p[c] = color[c];
    if (u->steps.count)
        icc_apply(&u->steps, data, tables, p);
}
#endif
