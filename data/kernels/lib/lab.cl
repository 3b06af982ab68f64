/* CIE Lab. XYZ here is divided by its white, which callers fold into their matrices. */
#include "kernels/lib/vector.cl"

/* One step for all three channels before the next: a CPU looks too few instructions ahead to overlap three long chains
 * that are written one after another. */
#define IN_STEP(statement) UNROLL for (int c = 0; c < 3; c++) statement

/* Short of registers, a compiler for AVX2 would undo that order. This makes all three values due at one place. */
INLINE void keep_in_step(vfloat *v) {
#if CPU_FORM && defined(__AVX2__) && !defined(__AVX512F__)
    float8 a = v[0].lo, b = v[0].hi, c = v[1].lo, d = v[1].hi, e = v[2].lo, f = v[2].hi;
    __asm__("" : "+x"(a), "+x"(b), "+x"(c), "+x"(d), "+x"(e), "+x"(f));
    v[0] = (vfloat)(a, b), v[1] = (vfloat)(c, d), v[2] = (vfloat)(e, f);
#endif
}

/* IN_STEP for long chains: array[c] becomes the value. */
#define NEXT(array, value)                                                                                             \
    do {                                                                                                               \
        IN_STEP(array[c] = value);                                                                                     \
        keep_in_step(array);                                                                                           \
    } while (0)

/* For normal values > 0, to 5e-7. A guess r at v^(-1/3) from the float's bits is off by e = 1 - v r^3, at most 0.11 in
 * size, and the root is v r^2 (1 - e)^(-2/3). */
INLINE void cube_roots(const vfloat *v, vfloat *root) {
    vfloat r[3], e[3], series[3];
    NEXT(r, to_vfloat(as_vint(v[c])));
    NEXT(r, vmad(r[c], -1.0f / 3, (float)0x54a24000));
    NEXT(r, as_vfloat(to_vint(r[c])));
    NEXT(root, v[c] * r[c]);
    NEXT(root, root[c] * r[c]);
    NEXT(e, vmad(-root[c], r[c], 1.0f));
    NEXT(series, vmad(e[c], 0.450077193f, 0.499484074f));
    NEXT(series, vmad(e[c], series[c], 0.555602472f));
    NEXT(series, vmad(e[c], series[c], 0.666651518f));
    IN_STEP(e[c] *= root[c]);
    IN_STEP(root[c] = vmad(e[c], series[c], root[c]));
}

/* `matrix` is 3x3, row by row. */
INLINE void apply_affine(vfloat *p, global const float *matrix, global const float *offset) {
    const vfloat a = p[0], b = p[1], c = p[2];
    vfloat sum[3];
    UNROLL for (int i = 0; i < 3; i++) {
        sum[i] = vmad(matrix[3 * i + 2], c, vmad(matrix[3 * i + 1], b, vmad(matrix[3 * i], a, offset[i])));
    }
    UNROLL for (int i = 0; i < 3; i++) p[i] = sum[i];
}

/* These leave out Lab's constant 4/29, which would cost dark values their precision. */
INLINE void xyz_to_lab(vfloat *p) {
    vfloat f[3];
    cube_roots(p, f);
    IN_STEP(f[c] = p[c] > 216.0f / 24389 ? f[c] - 4.0f / 29 : p[c] * (841.0f / 108));
    p[0] = 116.0f * f[1];
    p[1] = 500.0f * (f[0] - f[1]);
    p[2] = 200.0f * (f[1] - f[2]);
}

INLINE void lab_to_xyz(vfloat *p) {
    const vfloat y = p[0] * (1.0f / 116), f[3] = {vmad(p[1], 1.0f / 500, y), y, vmad(p[2], -1.0f / 200, y)};
    vfloat root[3];
    IN_STEP(root[c] = vmin(f[c] + 4.0f / 29, 1e10f)); /* its cube stays finite */
    IN_STEP(p[c] = root[c] * root[c]);
    IN_STEP(p[c] = f[c] > 2.0f / 29 ? p[c] * root[c] : f[c] * (108.0f / 841));
}
