/* Gathers four neighbours at a time. A CPU loads each lane's four at once and transposes them, which is several times
 * as fast as four gathers. */
#include "kernels/lib/pass.cl"

typedef float4 __attribute__((aligned(4))) unaligned_float4;

#define QUAD(lane) (*(global const unaligned_float4 *)(from + (uint)LANE(index, lane)))
#if VECTOR_WIDTH == 8
#define QUADS(lane) (vfloat)(QUAD(lane), QUAD(lane + 4))
#define EACH_FOUR(pick, at) pick(at), pick(at + 4)
#else
#define QUADS(lane) (vfloat)(QUAD(lane), QUAD(lane + 4), QUAD(lane + 8), QUAD(lane + 12))
#define EACH_FOUR(pick, at) pick(at), pick(at + 4), pick(at + 8), pick(at + 12)
#endif

/* Within each four lanes, two from `at` on of both vectors: in turns, or pair after pair. */
#define IN_TURNS(at) at, at + VECTOR_WIDTH, at + 1, at + VECTOR_WIDTH + 1
#define IN_PAIRS(at) at, at + 1, at + VECTOR_WIDTH, at + VECTOR_WIDTH + 1
#define WEAVE(a, b, at) __builtin_shufflevector(a, b, EACH_FOUR(IN_TURNS, at))
#define PAIRS(a, b, at) __builtin_shufflevector(a, b, EACH_FOUR(IN_PAIRS, at))

/* quad[k] is from[index + k]. */
INLINE void gather_quads(global const float *from, vint index, vfloat quad[4]) {
#if VECTOR_WIDTH == 1
    UNROLL for (int k = 0; k < 4; k++) quad[k] = from[index + k];
#else
    const vfloat a = QUADS(0), b = QUADS(1), c = QUADS(2), d = QUADS(3);
    const vfloat ab_low = WEAVE(a, b, 0), ab_high = WEAVE(a, b, 2), cd_low = WEAVE(c, d, 0), cd_high = WEAVE(c, d, 2);
    quad[0] = PAIRS(ab_low, cd_low, 0);
    quad[1] = PAIRS(ab_low, cd_low, 2);
    quad[2] = PAIRS(ab_high, cd_high, 0);
    quad[3] = PAIRS(ab_high, cd_high, 2);
#endif
}

/* The offset of a square of pixels from (x, y) on, which is moved into the footprint if need be. */
INLINE vint quads_index(image from, vint x, vint y, int side) {
    return vclamp_int(y - from.at.y, 0, from.at.height - side) * from.at.stride +
           vclamp_int(x - from.at.x, 0, from.at.width - side);
}

/* Catmull-Rom's weights, or linear ones, for the pixels at -1, 0, 1 and 2. */
INLINE void cubic_weights(vfloat t, bool bilinear, vfloat weights[4]) {
    const vfloat s = 1.0f - t, bend = bilinear ? (vfloat)0.0f : 0.5f * t * s;
    weights[0] = -bend * s;
    weights[1] = s + bend * (3.0f * s - 1.0f);
    weights[2] = t + bend * (3.0f * t - 1.0f);
    weights[3] = -bend * t;
}

INLINE vint load_ints(global const float *from) {
    return *(global const unaligned_vint *)from;
}
