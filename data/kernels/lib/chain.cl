/* Runs a list of point functions in one launch, between a load and a store. The list is data, so no setting compiles
 * anything, and the result cannot depend on how a run is split. */

enum chain_format { CHAIN_PLANAR, CHAIN_U8, CHAIN_U16, CHAIN_HALF, CHAIN_FLOAT, CHAIN_YCBCR };
enum chain_fetch { CHAIN_FETCH_NOTHING, CHAIN_FETCH_INPUT, CHAIN_FETCH_OUTPUT };

/* A crop and one of the eight orientations: (x, y) comes from (x0 + xx x + xy y, y0 + yx x + yy y). */
struct permutation {
    int x0, xx, xy, y0, yx, yy;
};

struct chain_step {
    int function, uniforms;
    int dx, dy;         /* to its own coordinates, across the crops that follow it */
    int aux;            /* which input */
    int fetches;        /* what it has a CPU load ahead */
    int mask, mask_aux; /* the mask's uniforms, or 0; the input with its file */
};

struct chain_uniforms {
    struct permutation from;
    int planes;
    int in_format, in_channels;
    int out_format, out_channels;
    int blue_first, dither;
    int steps, step_count; /* in data */
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/pack.cl"

/* A CPU takes a chunk that stays in its first cache through one module after another. Short loops keep their uniforms
 * in registers and overlap their iterations, which one long loop would not. */
#ifdef MASK_CL
#define CHUNK (CPU_FORM ? 256 / VECTOR_WIDTH : 1) /* masks and stages keep more beside it */
#else
#define CHUNK (CPU_FORM ? 512 / VECTOR_WIDTH : 1)
#endif
#define FOR_CHUNK(i) ROLLED for (int i = 0; i < (CHUNK == 1 ? 1 : count); i++)
#define FOR_PLANES(c, planes) UNROLL for (int c = 0; c < 4; c++) if (c < (planes))

INLINE vfloat load_integers(global const ushort *from) {
#if SPREAD_FORM
    return (vfloat)(from[0], from[LANE_STEP], from[2 * LANE_STEP], from[3 * LANE_STEP]);
#else
    return CONVERT(*(global const unaligned_vushort *)from, float);
#endif
}

/* One channel of a source's own samples. The row has `pixels` more, from the first lane's on. */
INLINE vfloat load_samples(image in, bool is_float, int first, int channels, int pixels) {
    vint samples = 0;
    FOR_LANES (i) {
        const int at = first + min(i * LANE_STEP, pixels - 1) * channels;
        LANE(samples, i) = is_float ? as_int(in.data[at]) : ((global const ushort *)in.data)[at];
    }
    return is_float ? as_vfloat(samples) : to_vfloat(samples);
}

/* A GPU keeps the pixel in registers only if every path sets every plane. */
#define LOAD_PLANES(planes, value)                                                                                     \
    UNROLL for (int c = 0; c < 4; c++) if (c < (planes) || !CPU_FORM) FOR_CHUNK(i) p[i][c] =                           \
        c < (planes) ? (value) : (vfloat)0.0f

OUTLINE void chain_load(vfloat (*restrict p)[4], int count, int pixels, image in, global const struct chain_uniforms *u,
                        int x, int y) {
    const struct permutation m = u->from;
    const int planes = u->planes, channels = u->in_channels;
    const int from_x = m.x0 + m.xx * x + m.xy * y, from_y = m.y0 + m.yx * x + m.yy * y;
    if (u->in_format == CHAIN_PLANAR && m.xx == 1) {
        LOAD_PLANES(planes, load(in, c, from_x + i * VECTOR_WIDTH, from_y));
    } else if (u->in_format == CHAIN_PLANAR) {
        const int step = m.xx + m.yx * in.at.stride;
        const int last = m.xx ? from_x - in.at.x : m.yx > 0 ? in.at.y + in.at.height - 1 - from_y : from_y - in.at.y;
        FOR_CHUNK(i) {
            const vint along = vclamp_int(lanes_from(i * VECTOR_WIDTH), 0, last) * step;
            const vint index = along + ((from_y - in.at.y) * in.at.stride + from_x - in.at.x);
            UNROLL for (int c = 0; c < 4; c++) p[i][c] =
                c < planes ? gather_floats(in.data + c * in.at.plane_stride, index) : (vfloat)0.0f;
        }
    } else {
        /* The source's own samples, which the plan never orients. */
        const int first = (from_y - in.at.y) * in.at.stride + (from_x - in.at.x) * channels;
        if (u->in_format == CHAIN_U16 && channels == 1) {
            LOAD_PLANES(1, load_integers((global const ushort *)in.data + first + i * VECTOR_WIDTH));
            return;
        }
        LOAD_PLANES(planes, load_samples(in, u->in_format == CHAIN_FLOAT, first + i * VECTOR_WIDTH * channels + c,
                                         channels, pixels - i * VECTOR_WIDTH));
    }
}

OUTLINE void chain_store(vfloat (*restrict p)[4], int count, int pixels, image out,
                         global const struct chain_uniforms *u, int x, int y) {
    const int format = u->out_format, channels = u->out_channels;
    if (format == CHAIN_PLANAR) {
        FOR_PLANES(c, u->planes) FOR_CHUNK(i) store(out, c, x + i * VECTOR_WIDTH, y, p[i][c]);
        return;
    }
    if (u->planes == 1)
        FOR_CHUNK(i) p[i][1] = p[i][2] = p[i][0];
    if (u->blue_first) {
        FOR_CHUNK(i) {
            const vfloat red = p[i][0];
            p[i][0] = p[i][2];
            p[i][2] = red;
        }
    }
    /* A packed image's stride counts bytes. */
    global uchar *row = (global uchar *)out.data + (long)(y - out.at.y) * out.at.stride;
    const int first = (x - out.at.x) * channels;
    if (format == CHAIN_U8 || format == CHAIN_YCBCR) {
        FOR_CHUNK(i) quantize(p[i], 255.0f, u->dither ? dither_threshold(x + i * VECTOR_WIDTH, y) : (vfloat)0.5f);
        if (format == CHAIN_YCBCR)
            store_ycbcr(row + (x - out.at.x), out.at.width, p, pixels);
        else
            interleave_uchar(row + first, p, pixels, channels, 255);
    } else if (format == CHAIN_FLOAT) {
        interleave_uint((global uint *)row + first, p, pixels, channels, as_uint(1.0f));
    } else {
        if (format == CHAIN_U16) {
            FOR_CHUNK(i) quantize(p[i], 65535.0f, 0.5f);
        } else {
            FOR_CHUNK(i) FOR_PLANES(c, 3) p[i][c] = as_vfloat(half_bits(p[i][c]));
        }
        interleave_ushort((global ushort *)row + first, p, pixels, channels, format == CHAIN_U16 ? 65535 : 0x3c00);
    }
}

/* Loading and storing a chunk would leave a CPU waiting for memory, so steps ask for the next one's lines as they go.
 */
typedef struct {
    ulong first, between; /* addresses of three rows of lines; 0 is none */
} lines_ahead;

INLINE void fetch_ahead(lines_ahead ahead, int line) {
    if (ahead.first)
        UNROLL for (int i = 0; i < 3; i++) fetch_line(ahead.first + i * ahead.between + 64 * line);
}

INLINE lines_ahead planar_lines(image of, int planes, int x, int y) {
    const lines_ahead lines = {(ulong)address(of, 0, x, y), planes >= 3 ? of.at.plane_stride * sizeof(float) : 0};
    return lines;
}

INLINE lines_ahead input_lines(image in, global const struct chain_uniforms *u, int x, int y) {
    const lines_ahead none = {0, 0};
    const bool is_along_rows = u->in_format == CHAIN_PLANAR && u->from.xx == 1;
    return is_along_rows ? planar_lines(in, u->planes, u->from.x0 + x, u->from.y0 + u->from.yy * y) : none;
}

INLINE lines_ahead output_lines(image out, global const struct chain_uniforms *u, int x, int y) {
    if (u->out_format == CHAIN_PLANAR)
        return planar_lines(out, u->planes, x, y);
    if (u->out_format == CHAIN_YCBCR) {
        const lines_ahead none = {0, 0};
        return none;
    }
    const long pixel = u->out_channels * (u->out_format == CHAIN_U8 ? 1 : u->out_format == CHAIN_FLOAT ? 4 : 2);
    const lines_ahead lines = {(ulong)out.data + (long)(y - out.at.y) * out.at.stride + (x - out.at.x) * pixel,
                               pixel * CHUNK * VECTOR_WIDTH / 3};
    return lines;
}

#define DEFINE_STEP(name, index)                                                                                       \
    OUTLINE void name##_step(vfloat(*restrict p)[4], int count, global const struct name##_uniforms *restrict u,       \
                             global const float *restrict data, TABLES, const image *restrict aux, int x, int y,       \
                             lines_ahead ahead) {                                                                      \
        name##_kept kept[CHUNK];                                                                                       \
        UNROLL for (int stage = 0; stage < name##_stages; stage++) FOR_CHUNK(i) {                                      \
            if (stage == 0)                                                                                            \
                fetch_ahead(ahead, i);                                                                                 \
            name##_point(p[i], u, data, tables, *aux, x + i * VECTOR_WIDTH, y, stage, &kept[i]);                       \
        }                                                                                                              \
    }
FOR_EACH_POINT(DEFINE_STEP)

/* A GPU keeps the images in registers, which cannot be pointed at. */
#if !CPU_FORM
#define AUX(input) (aux = input == 1 ? aux1 : input == 2 ? aux2 : aux3, &aux)
#else
#define AUX(input) (input == 1 ? &aux1 : input == 2 ? &aux2 : &aux3)
#endif

#define RUN_STEP(name, index)                                                                                          \
    case index:                                                                                                        \
        name##_step(p, count, (global const struct name##_uniforms *)(data + step->uniforms), data, tables,            \
                    AUX(step->aux), x + step->dx, y + step->dy, CPU_FORM ? ahead[step->fetches] : ahead[0]);           \
        break;

#ifdef MASK_CL
/* Keeps the pixels, with the mask's value as their fourth plane. False if the mask selects none of them. */
OUTLINE bool chain_hold(vfloat (*restrict p)[4], vfloat (*restrict held)[4], int count,
                        global const struct mask_uniforms *restrict mask, const image *restrict file, int x, int y) {
    vint selected = 0;
    FOR_CHUNK(i) {
        FOR_PLANES(c, 3) held[i][c] = p[i][c];
        held[i][3] = mask_value(mask, p[i], *file, x + i * VECTOR_WIDTH, y);
        selected |= held[i][3] > 0.0f;
    }
    return any_lane(selected);
}

/* In this form it is exact at both ends. */
OUTLINE void chain_blend(vfloat (*restrict p)[4], vfloat (*restrict held)[4], int count) {
    FOR_CHUNK(i) {
        const vfloat share = held[i][3];
        FOR_PLANES(c, 3) p[i][c] = share > 0.0f ? held[i][c] * (1.0f - share) + p[i][c] * share : held[i][c];
    }
}
#endif

/* The body of a KERNEL, after a list of points has defined FOR_EACH_POINT. */
#define RUN_CHAIN run_chain(buffer0, buffer1, buffer2, buffer3, result, data, tables, launch, begin, end, y)

INLINE void run_chain(KERNEL_PARAMETERS, int begin, int end, int y) {
    global const struct chain_uniforms *u = (global const struct chain_uniforms *)(data + launch.uniforms);
    global const struct chain_step *steps = (global const struct chain_step *)(data + u->steps);
    const image in = INPUT(0), aux1 = INPUT(1), aux2 = INPUT(2), aux3 = INPUT(3);
    image aux;
    vfloat p[CHUNK][4], held[CHUNK][4];
    ROLLED for (int x = begin; x < end; x += CHUNK * VECTOR_WIDTH) {
        const int pixels = CPU_FORM ? min(end - x, CHUNK * VECTOR_WIDTH) : launch.x + launch.width - x;
        const int count = (pixels + VECTOR_WIDTH - 1) / VECTOR_WIDTH;
        const bool is_last = x + pixels == end;
        const int next_x = is_last ? begin : x + pixels, next_y = y + is_last;
        const lines_ahead ahead[] = {
            {0, 0}, input_lines(in, u, next_x, next_y), output_lines(OUTPUT, u, next_x, next_y)};
        chain_load(p, count, pixels, in, u, x, y);
        ROLLED for (global const struct chain_step *step = steps; step < steps + u->step_count; step++) {
#ifdef MASK_CL
            if (step->mask && !chain_hold(p, held, count, (global const struct mask_uniforms *)(data + step->mask),
                                          AUX(step->mask_aux), x + step->dx, y + step->dy))
                continue;
#endif
            switch (step->function) { FOR_EACH_POINT(RUN_STEP) }
#ifdef MASK_CL
            if (step->mask)
                chain_blend(p, held, count);
#endif
        }
        chain_store(p, count, pixels, OUTPUT, u, x, y);
        if (!CPU_FORM)
            break; /* or the compiler keeps registers for a second round */
    }
}
#endif
