/* CIE Lab. XYZ here is divided by its white, which callers fold into their matrices. */
#include "vector.cl"

/* A CPU keeps a pixel in memory and gains from short code; a GPU keeps it in registers, which cannot be indexed. */
#if VECTOR_WIDTH == 1
#define FOR_CHANNELS(c) UNROLL for (int c = 0; c < 3; c++)
#else
#define FOR_CHANNELS(c) ROLLED for (int c = 0; c < 3; c++)
#endif

/* For normal v > 0, to 2e-7. A guess r at v^(-1/3) from the float's bits is off by e = 1 - v r^3, at most 0.11 in
 * size, and the root is v r^2 (1 - e)^(-2/3). */
INLINE vfloat vcbrt(vfloat v) {
    const vfloat r = as_vfloat(to_vint((float)0x54a24000 - to_vfloat(as_vint(v)) * (1.0f / 3)));
    const vfloat root = (v * r) * r, e = 1.0f - root * r, e2 = e * e;
    const vfloat low = 0.666666497f + e * 0.555529931f, high = 0.493898706f + e * 0.459073019f + e2 * 0.419411878f;
    return root + (root * e) * (low + e2 * high);
}

/* `matrix` is 3x3, row by row. */
INLINE void apply_affine(vfloat *p, global const float *matrix, global const float *offset) {
    const vfloat a = p[0], b = p[1], c = p[2];
    vfloat sum[3];
    UNROLL for (int i = 0; i < 3; i++) {
        sum[i] = offset[i] + matrix[3 * i] * a + matrix[3 * i + 1] * b + matrix[3 * i + 2] * c;
    }
    UNROLL for (int i = 0; i < 3; i++) p[i] = sum[i];
}

/* These two leave out Lab's constant 4/29, which would cost dark values their precision. */
INLINE vfloat lab_compress(vfloat t) {
    return t > 216.0f / 24389 ? vcbrt(t) - 4.0f / 29 : t * (841.0f / 108);
}

INLINE vfloat lab_expand(vfloat f) {
    const vfloat root = vmin(f + 4.0f / 29, 1e10f); /* its cube stays finite */
    return f > 2.0f / 29 ? root * root * root : f * (108.0f / 841);
}

INLINE void xyz_to_lab(vfloat *p) {
    const vfloat x = lab_compress(p[0]), y = lab_compress(p[1]), z = lab_compress(p[2]);
    p[0] = 116.0f * y;
    p[1] = 500.0f * (x - y);
    p[2] = 200.0f * (y - z);
}

INLINE void lab_to_xyz(vfloat *p) {
    const vfloat y = p[0] * (1.0f / 116), x = y + p[1] * (1.0f / 500), z = y - p[2] * (1.0f / 200);
    p[0] = lab_expand(x);
    p[1] = lab_expand(y);
    p[2] = lab_expand(z);
}
