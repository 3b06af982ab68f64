/* Passes: kernels that compute a rectangle of one image from up to four others.
 *
 *     PASS(name, struct name_uniforms) {
 *         store(out, 0, x, y, load(in0, 0, x + 1, y) * u->gain);
 *     }
 *
 * The body sees in0..in3, out, u, data (for what rd_add_data returned), tables, and the cell (x, y); the lanes are the
 * cells from x on. Coordinates are the whole image's. All that an input's footprint covers is there to be read, beyond
 * the image's border too, so a body knows nothing of tiles or edges. */
#include "kernels/lib/tables.cl"

/* What a sensor's levels are held to: far above any picture's values. */
#define HIGHEST_LEVEL 65536.0f

typedef struct {
    global float *data;
    struct placement at;
} image;

INLINE image make_image(global const float *buffer, struct placement at) {
    const image made = {(global float *)buffer + at.offset, at};
    return made;
}

INLINE global float *address(image of, int plane, int x, int y) {
    return of.data + (plane * of.at.plane_stride + (y - of.at.y) * of.at.stride - of.at.x) + x;
}

INLINE vfloat load(image from, int plane, int x, int y) {
    return load_floats(address(from, plane, x, y));
}

/* A row has spare room for neighbouring lanes, but not for spread ones. */
INLINE bool has_room(image in, int x) {
    return x < in.at.x + in.at.width;
}

INLINE void store(image to, int plane, int x, int y, vfloat v) {
#if SPREAD_FORM
    FOR_LANES (i) {
        if (i == 0 || has_room(to, x + i * LANE_STEP))
            address(to, plane, x, y)[i * LANE_STEP] = LANE(v, i);
    }
#else
    store_floats(address(to, plane, x, y), v);
#endif
}

/* An offset within a plane. Lanes outside the footprint get its nearest pixel. */
INLINE vint gather_index(image from, vint x, vint y) {
    return vclamp_int(y - from.at.y, 0, from.at.height - 1) * from.at.stride +
           vclamp_int(x - from.at.x, 0, from.at.width - 1);
}

INLINE vfloat gather(image from, int plane, vint x, vint y) {
    return gather_floats(from.data + plane * from.at.plane_stride, gather_index(from, x, y));
}

/* The pixels x, x + 2, x + 4, ... and those between them. */
INLINE void load_alternating(image from, int plane, int x, int y, vfloat *even, vfloat *odd) {
#if CPU_FORM
    const vfloat low = load(from, plane, x, y), high = load(from, plane, x + VECTOR_WIDTH, y);
    *even = (vfloat)(low.even, high.even);
    *odd = (vfloat)(low.odd, high.odd);
#else
    FOR_LANES (i) {
        LANE(*even, i) = address(from, plane, x, y)[2 * i * LANE_STEP];
        LANE(*odd, i) = address(from, plane, x, y)[2 * i * LANE_STEP + 1];
    }
#endif
}

INLINE void store_alternating(image to, int plane, int x, int y, vfloat even, vfloat odd) {
#if CPU_FORM
    vfloat low, high;
    low.even = even.lo;
    low.odd = odd.lo;
    high.even = even.hi;
    high.odd = odd.hi;
    store(to, plane, x, y, low);
    store(to, plane, x + VECTOR_WIDTH, y, high);
#else
    FOR_LANES (i) {
        if (i > 0 && !has_room(to, x + 2 * i * LANE_STEP))
            continue;
        address(to, plane, x, y)[2 * i * LANE_STEP] = LANE(even, i);
        address(to, plane, x, y)[2 * i * LANE_STEP + 1] = LANE(odd, i);
    }
#endif
}

#define INPUT(index) make_image(buffer##index, launch.in[index])
#define OUTPUT make_image(result, launch.out)

/* What a work-item computes. On a CPU it is one row or more, which keeps the loop in our hands; on a GPU it is one
 * vector. */
#if !CPU_FORM
#define SPAN_BEGIN                                                                                                     \
    (launch.x + (int)get_global_id(0) + (int)(get_global_id(0) / SPREAD_STEP) * (VECTOR_WIDTH - 1) * SPREAD_STEP)
#define SPAN_END (SPAN_BEGIN + 1)
#define FOR_OWN_ROWS(row)                                                                                              \
    const int row = (int)get_global_id(1);                                                                             \
    if (row < launch.height)
#else
#define SPAN_BEGIN launch.x
#define SPAN_END (launch.x + launch.width)
#define FOR_OWN_ROWS(row)                                                                                              \
    ROLLED for (int row = (int)get_global_id(1); row < launch.height; row += (int)get_global_size(1))
#endif

#define KERNEL_PARAMETERS                                                                                              \
    global const float *restrict buffer0, global const float *restrict buffer1, global const float *restrict buffer2,  \
        global const float *restrict buffer3, global float *restrict result, global const float *restrict data,        \
        TABLES, const struct launch launch

/* Every kernel has the same arguments, so the executor treats them all alike. The body that follows computes the cells
 * of row y from `begin` to `end`. */
#define KERNEL(name)                                                                                                   \
    OUTLINE void name##_span(KERNEL_PARAMETERS, int begin, int end, int y);                                            \
    kernel void name(KERNEL_PARAMETERS) {                                                                              \
        if (SPAN_BEGIN >= launch.x + launch.width)                                                                     \
            return;                                                                                                    \
        FOR_OWN_ROWS(row)                                                                                              \
        name##_span(buffer0, buffer1, buffer2, buffer3, result, data, tables, launch, SPAN_BEGIN, SPAN_END,            \
                    launch.y + row);                                                                                   \
    }                                                                                                                  \
    OUTLINE void name##_span(KERNEL_PARAMETERS, int begin, int end, int y)

#define PASS_BODY(name, uniforms_type)                                                                                 \
    INLINE void name##_cell(image in0, image in1, image in2, image in3, image out, global const uniforms_type *u,      \
                            global const float *data, TABLES, int x, int y)

#define PASS_WITH_STEP(name, uniforms_type, step)                                                                      \
    PASS_BODY(name, uniforms_type);                                                                                    \
    KERNEL(name) {                                                                                                     \
        ROLLED for (int x = begin; x < end; x += step)                                                                 \
            name##_cell(INPUT(0), INPUT(1), INPUT(2), INPUT(3), OUTPUT,                                                \
                        (global const uniforms_type *)(data + launch.uniforms), data, tables, x, y);                   \
    }                                                                                                                  \
    PASS_BODY(name, uniforms_type)

/* `void` is the type of no uniforms. */
#define PASS(name, uniforms_type) PASS_WITH_STEP(name, uniforms_type, VECTOR_WIDTH)
/* The body computes the one cell (x, y), through address(): for reductions and other work that has no lanes. */
#define SCALAR_PASS(name, uniforms_type) PASS_WITH_STEP(name, uniforms_type, 1)
