/* Floats to the samples of a file or a caller's memory. A sample's bits travel in its float's place. */
#include "pass.cl"

INLINE void quantize(vfloat *p, float top, vfloat threshold) {
    UNROLL for (int c = 0; c < 3; c++) p[c] = as_vfloat(to_vint(vclamp(p[c], 0.0f, 1.0f) * top + threshold));
}

/* Bayer's 8x8 matrix, by interleaving the bits of x ^ y and y in reverse. */
INLINE vfloat dither_threshold(int x, int y) {
    const vint d = lanes_from(x) ^ y;
    const vint rank = (d & 1) << 5 | (y & 1) << 4 | (d & 2) << 2 | (y & 2) << 1 | (d & 4) >> 1 | (y & 4) >> 2;
    return (to_vfloat(rank) + 0.5f) * (1.0f / 64);
}

/* Rounds to nearest even, and holds to the largest finite half. */
INLINE vint half_bits(vfloat v) {
    const vfloat size = vmin(vabs(v), 65504.0f);
    const vint bits = as_vint(size);
    const vint normal = (bits - ((127 - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
    const vint subnormal = as_vint(size + 0.5f) - as_int(0.5f); /* the sum's last place is 2^-24 */
    return (size < 0x1p-14f ? subnormal : normal) | (as_vint(v) >> 16 & 0x8000);
}

#define PACKED(p, i, c) as_uint(((float *)&p[(i) / VECTOR_WIDTH][c])[(i) % VECTOR_WIDTH])

#define DEFINE_INTERLEAVE(type)                                                                                        \
    INLINE void interleave_##type(global type *to, vfloat p[][4], uint pixels, int channels, type opaque) {            \
        uint i = 0;                                                                                                    \
        if (VECTOR_WIDTH > 1 && channels == 3) {                                                                       \
            ROLLED for (; i + VECTOR_WIDTH <= pixels; i += VECTOR_WIDTH, to += 3 * VECTOR_WIDTH) {                     \
                const vfloat *bits = p[i / VECTOR_WIDTH];                                                              \
                FOR_LANES (lane)                                                                                       \
                    UNROLL for (int c = 0; c < 3; c++) to[3 * lane + c] = as_uint(LANE(bits[c], lane));                \
            }                                                                                                          \
        }                                                                                                              \
        ROLLED for (; i < (VECTOR_WIDTH == 1 ? 1 : pixels); i++, to += channels) {                                     \
            to[0] = PACKED(p, i, 0);                                                                                   \
            if (channels > 1) {                                                                                        \
                to[1] = PACKED(p, i, 1);                                                                               \
                to[2] = PACKED(p, i, 2);                                                                               \
            }                                                                                                          \
            if (channels > 3)                                                                                          \
                to[3] = opaque;                                                                                        \
        }                                                                                                              \
    }

DEFINE_INTERLEAVE(uchar)
DEFINE_INTERLEAVE(ushort)
DEFINE_INTERLEAVE(uint)
