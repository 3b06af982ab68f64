/* The vector type that every kernel is written against. VECTOR_WIDTH is 1 on GPUs and 16 on CPUs; the lanes are
 * neighbouring pixels of a row. Compare and choose with `a < b ? c : d`, and join masks with & and |.
 *
 * core.cl has a third form, for NVIDIA's GPUs: four lanes, which share the work of addresses and uniforms. They are
 * spread LANE_STEP pixels apart, so that neighbouring work-items still have neighbouring pixels.
 *
 * PoCL's built-in functions split vectors or stay calls, so hot code uses the ones here. Lanes past a row's end hold
 * anything, NaN included: hold a value to its range with vclamp before it becomes an index. */

/* A GPU's compiler would fuse a multiply and an add across statements, so that a result depended on the code around
 * it. A CPU's does so within an expression only. Hot code asks for it with vmad. */
#ifdef ON_GPU
#pragma OPENCL FP_CONTRACT OFF
#endif

#include "kernels/lib/launch.cl"

#define CPU_FORM (VECTOR_WIDTH == 16)
#define SPREAD_FORM (VECTOR_WIDTH == 4)
#define LANE_STEP (SPREAD_FORM ? SPREAD_STEP : 1)

#define INLINE static inline __attribute__((always_inline))
/* For big pieces. PoCL compiles a kernel's own body three times, and slowly; a function that it calls, once. */
#if !CPU_FORM
#define OUTLINE INLINE
#else
#define OUTLINE static __attribute__((noinline))
#endif
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
/* A CPU keeps arrays in memory and gains from short code; a GPU keeps them in registers, which cannot be indexed. */
#if CPU_FORM
#define ROLLED_ON_CPU ROLLED
#else
#define ROLLED_ON_CPU UNROLL
#endif
#define FOR_CHANNELS(c) ROLLED_ON_CPU for (int c = 0; c < 3; c++)
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define FOR_LANES(i) UNROLL for (int i = 0; i < VECTOR_WIDTH; i++)

#if VECTOR_WIDTH == 1
#define VECTOR(type) type
#define LANE(vector, i) (vector)
#define CONVERT(value, type) ((type)(value))
#else
#define VECTOR(type) JOIN(type, VECTOR_WIDTH)
#define LANE(vector, i) (vector)[i]
#define CONVERT(value, type) __builtin_convertvector(value, VECTOR(type))
#endif

typedef VECTOR(float) vfloat;
typedef VECTOR(int) vint;
typedef VECTOR(uint) vuint;
typedef VECTOR(float) __attribute__((aligned(4))) unaligned_vfloat;
typedef VECTOR(int) __attribute__((aligned(4))) unaligned_vint;
typedef VECTOR(ushort) __attribute__((aligned(2))) unaligned_vushort;

/* For values that are then used lane by lane: a CPU reads them from memory more quickly than it extracts them. */
#if !CPU_FORM
#define LANES_OF(type)                                                                                                 \
    union {                                                                                                            \
        VECTOR(type) all;                                                                                              \
        type lane[VECTOR_WIDTH];                                                                                       \
    }
#else
#define LANES_OF(type)                                                                                                 \
    volatile union {                                                                                                   \
        VECTOR(type) all;                                                                                              \
        type lane[VECTOR_WIDTH];                                                                                       \
    }
#endif

#define as_vfloat JOIN(as_, VECTOR(float))
#define as_vint JOIN(as_, VECTOR(int))
#define as_vuint JOIN(as_, VECTOR(uint))

INLINE vfloat to_vfloat(vint v) {
    return CONVERT(v, float);
}

/* Toward zero. */
INLINE vint to_vint(vfloat v) {
    return CONVERT(v, int);
}

/* The lanes' columns, where the first one's is x. */
INLINE vint lanes_from(int x) {
    vint v = 0;
    FOR_LANES (i) {
        LANE(v, i) = i * LANE_STEP;
    }
    return v + x;
}

INLINE vfloat load_floats(global const float *from) {
#if SPREAD_FORM
    return (vfloat)(from[0], from[LANE_STEP], from[2 * LANE_STEP], from[3 * LANE_STEP]);
#else
    return *(global const unaligned_vfloat *)from;
#endif
}

INLINE void store_floats(global float *to, vfloat v) {
    *(global unaligned_vfloat *)to = v;
}

/* Has a CPU start loading a cache line. Any address will do. PoCL's own prefetch() does nothing. */
INLINE void fetch_line(ulong address) {
#if CPU_FORM && (defined(__x86_64__) || defined(__aarch64__))
    __builtin_prefetch((const void *)address);
#endif
}

INLINE vfloat gather_floats(global const float *from, vint index) {
    vfloat v = 0.0f;
    FOR_LANES (i) {
        LANE(v, i) = from[(uint)LANE(index, i)];
    }
    return v;
}

/* From 16 floats, which a CPU holds in one or two registers. */
INLINE vfloat pick_of_16(global const float *from, vint index) {
#if !CPU_FORM
    return gather_floats(from, index);
#elif defined(__AVX512F__)
    return __builtin_shufflevector(load_floats(from), index);
#else
    const vfloat all = load_floats(from);
    const vfloat low = (vfloat)(__builtin_shufflevector(all.lo, index.lo), __builtin_shufflevector(all.lo, index.hi));
    const vfloat high = (vfloat)(__builtin_shufflevector(all.hi, index.lo), __builtin_shufflevector(all.hi, index.hi));
    return index < 8 ? low : high;
#endif
}

/* Each of these is one instruction, but the two kinds of compiler see that in different forms. */
#ifdef ON_GPU
#define GPU_OR_CPU(on_gpu, on_cpu) (on_gpu)
#else
#define GPU_OR_CPU(on_gpu, on_cpu) (on_cpu)
#endif

INLINE vfloat vmad(vfloat a, vfloat b, vfloat c) {
    return GPU_OR_CPU(fma(a, b, c), a * b + c);
}

INLINE vfloat vabs(vfloat v) {
    return GPU_OR_CPU(fabs(v), as_vfloat(as_vint(v) & 0x7fffffff));
}

/* These give `b` where `a` is NaN. Devices differ where `b` is. */
INLINE vfloat vmin(vfloat a, vfloat b) {
    return GPU_OR_CPU(fmin(a, b), a < b ? a : b);
}

INLINE vfloat vmax(vfloat a, vfloat b) {
    return GPU_OR_CPU(fmax(a, b), a > b ? a : b);
}

INLINE vfloat vclamp(vfloat v, vfloat low, vfloat high) {
    return vmin(vmax(v, low), high);
}

INLINE vint vclamp_int(vint v, vint low, vint high) {
    v = v > low ? v : low;
    return v < high ? v : high;
}

INLINE vfloat vcopysign(vfloat magnitude, vfloat sign) {
    return as_vfloat((as_vuint(magnitude) & 0x7fffffffu) | (as_vuint(sign) & 0x80000000u));
}

INLINE vfloat vmix(vfloat a, vfloat b, vfloat t) {
    return vmad(b - a, t, a);
}

/* For |v| < 2^31. */
INLINE vfloat vfloor(vfloat v) {
    const vfloat whole = to_vfloat(to_vint(v));
    return whole > v ? whole - 1.0f : whole;
}

INLINE vfloat vsqrt(vfloat v) {
    return sqrt(v);
}

/* To skip work that no lane needs. A lane's result must be the same whether or not the work is skipped. */
INLINE bool any_lane(vint mask) {
#if VECTOR_WIDTH == 1
    return mask != 0;
#elif SPREAD_FORM
    return (mask.x | mask.y | mask.z | mask.w) < 0;
#elif __clang_major__ >= 14
    return __builtin_reduce_or(mask) < 0;
#else
    return any(mask);
#endif
}

/* 2^v, to 3e-7 of itself; v is held to -126..126. The series of e^t, with |t| at most ln(2) / 2. */
INLINE vfloat vexp2(vfloat v) {
    v = vclamp(v, -126.0f, 126.0f);
    const vint biased = to_vint(v + 127.5f);
    const vfloat t = (v - to_vfloat(biased - 127)) * 0.69314718f;
    const vfloat tail = 1.0f / 6 + t * (1.0f / 24 + t * (1.0f / 120 + t * (1.0f / 720)));
    return (1.0f + t * (1.0f + t * (0.5f + t * tail))) * as_vfloat(biased << 23);
}

/* For normal v > 0. The series of artanh, on a mantissa between sqrt(1/2) and sqrt(2). */
INLINE vfloat vlog2(vfloat v) {
    const vint exponent = (as_vint(v) - 0x3f3504f3) >> 23;
    const vfloat mantissa = as_vfloat(as_vint(v) - (exponent << 23));
    const vfloat s = (mantissa - 1.0f) / (mantissa + 1.0f);
    const vfloat q = s * s;
    return to_vfloat(exponent) + s * 2.88539008f * (1.0f + q * (1.0f / 3 + q * (1.0f / 5 + q * (1.0f / 7))));
}
