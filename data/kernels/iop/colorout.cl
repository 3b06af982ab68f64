#include "kernels/lib/gamut.cl"
#include "kernels/lib/icc.cl"

/* A built-in profile's curve: scale v^exponent + (1 - scale) from `toe_end` on, and toe_slope v below. */
struct colorout_power {
    float exponent, scale, toe_end, toe_slope; /* an exponent of 0 is no curve */
    int magnitude_mask;                        /* without the sign bit, negative values mirror the positive ones */
};

/* Each part is a point function of its own, which a CPU runs faster than one long one. */
struct colorout_uniforms {
    float matrix[9], offset[3]; /* from XYZ over its white */
};

struct colorout_gamut_uniforms {
    struct gamut gamut;
};

struct colorout_curve_uniforms {
    struct colorout_power power;
};

struct colorout_steps_uniforms {
    struct icc_steps steps;
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/point.cl"

/* To 2e-6 of the value: a logarithm and an exponential, each a short polynomial about a power of two. */
INLINE void colorout_encode(global const struct colorout_power *power, vfloat *v) {
    const float exponent = power->exponent, rounder = 0x1.8p23f; /* adding it leaves an integer in the low bits */
    vint size[3], octave[3];
    vfloat t[3], sum[3], whole[3];
    IN_STEP(size[c] = as_vint(v[c]) & power->magnitude_mask);
    IN_STEP(octave[c] = (size[c] - 0x3f3504f3) & (int)0xff800000);
    NEXT(t, as_vfloat(size[c] - octave[c]) - 1.0f);
    NEXT(sum, vmad(-0.20686046f, t[c], 0.318410576f));
    NEXT(sum, vmad(sum[c], t[c], -0.36641372f));
    NEXT(sum, vmad(sum[c], t[c], 0.479793639f));
    NEXT(sum, vmad(sum[c], t[c], -0.721208443f));
    NEXT(sum, vmad(sum[c], t[c], 1.4427018f));
    NEXT(sum, vmad(sum[c], t[c], to_vfloat(octave[c] >> 23)));
    NEXT(whole, vmad(sum[c], exponent, rounder));
    NEXT(t, vmad(sum[c], exponent, -(whole[c] - rounder)));
    NEXT(sum, vmad(0.00133908721f, t[c], 0.00966637852f));
    NEXT(sum, vmad(sum[c], t[c], 0.055503571f));
    NEXT(sum, vmad(sum[c], t[c], 0.240223489f));
    NEXT(sum, vmad(sum[c], t[c], 0.693147188f));
    NEXT(sum, vmad(sum[c], t[c], 1.0f));
    NEXT(sum, vmad(power->scale, as_vfloat(as_vint(sum[c]) + (as_vint(whole[c]) << 23)), 1.0f - power->scale));
    NEXT(sum, as_vfloat(as_vint(sum[c]) | (as_vint(v[c]) ^ size[c])));
    IN_STEP(v[c] = size[c] >= as_int(power->toe_end) ? sum[c] : v[c] * power->toe_slope);
}

COMMON_POINT(colorout) {
    lab_to_xyz(p);
    apply_affine(p, u->matrix, u->offset);
}

COMMON_POINT(colorout_gamut) {
    gamut_compress(&u->gamut, p);
}

COMMON_POINT(colorout_curve) {
    colorout_encode(&u->power, p);
}

POINT(colorout_steps) {
    icc_apply(&u->steps, data, tables, p);
}
#endif
