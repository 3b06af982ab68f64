/* The layers of the learned demosaic's network, which tools/train/network.py defines. A plane is a channel.
 *
 * A matrix of weights is stored as [group of outputs][input][output in the group]. */
enum { QUAD_PLANES = 12, DESCRIPTION_PLANES = 18, NARROW_PLANES = 24, WIDE_PLANES = 48, WEIGHT_GROUP = 12 };

/* A 3 x 3 convolution is stored as five matrices, each a filter along a row with its inputs ordered [plane][tap]. */
enum row_filter {
    FILTER_TOP,
    FILTER_MIDDLE,
    FILTER_BOTTOM,
    FILTER_SUM,        /* half of: middle + top + bottom */
    FILTER_DIFFERENCE, /* half of: middle - top - bottom */
    ROW_FILTERS
};

struct layer_uniforms {
    int weights;     /* in data */
    int full_planes; /* of the image that a branch leaves and rejoins */
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/pass.cl"

/* Speed here comes from the sums that stay in registers. A CPU has room for six vectors, so it loops over blocks of six
 * outputs. A GPU has room for whole arrays, but keeps them there only if the loops over them are unrolled. */
#if VECTOR_WIDTH == 1
enum { BLOCK = WEIGHT_GROUP };
#else
enum { BLOCK = WEIGHT_GROUP / 2 };
#endif

/* A loop whose bound is an argument is not unrolled, even after inlining. */
#define UP_TO(i, count, step)                                                                                          \
    for (int i = 0; i < WIDE_PLANES; i += (step))                                                                      \
        if (i < (count))

/* Where the weights of output `first` begin, in a matrix that has `depth` for each output. */
INLINE global const float *block_of(global const float *matrix, int depth, int first) {
    return matrix + first / WEIGHT_GROUP * WEIGHT_GROUP * depth + first % WEIGHT_GROUP;
}

INLINE void add_products(vfloat *sums, vfloat value, global const float *weights) {
    UNROLL for (int i = 0; i < BLOCK; i++) {
#if VECTOR_WIDTH == 1
        const float4 four = ((global const float4 *)weights)[i / 4];
        const float weight = i % 4 == 0 ? four.x : i % 4 == 1 ? four.y : i % 4 == 2 ? four.z : four.w;
#else
        const float weight = weights[i];
#endif
        sums[i] = vmad(value, weight, sums[i]);
    }
}

/* Layers have more planes than a CPU follows by itself. */
INLINE void fetch_next(global const float *at) {
    fetch_line((ulong)(at + 2 * VECTOR_WIDTH));
}

INLINE void store_planes(image out, const vfloat *values, int count, int x, int y) {
    ROLLED_ON_CPU UP_TO(i, count, 1) {
        fetch_next(address(out, i, x, y));
        store(out, i, x, y, values[i]);
    }
}

/* Both forms of convolve() give two rows of outputs from four `rows` of the first plane of `in`. */
#if VECTOR_WIDTH == 1
/* A GPU is slower to load a weight than to multiply, so it uses each weight for both rows. */
INLINE void convolve(image in, global const float **rows, global const float *filters, int inputs, int outputs,
                     vfloat (*results)[WIDE_PLANES]) {
    UNROLL UP_TO(i, outputs, 1) results[0][i] = results[1][i] = 0.0f;
    ROLLED for (int plane = 0, at = 0; plane < inputs; plane++, at += in.at.plane_stride, filters += 3 * WEIGHT_GROUP) {
        UNROLL for (int tap = 0; tap < 9; tap++) {
            const int dx = tap / 3, dy = tap % 3;
            global const float *weights = filters + dy * 3 * inputs * outputs + dx * WEIGHT_GROUP;
            UNROLL for (int row = 0; row < 2; row++) {
                const vfloat value = load_floats(rows[row + dy] + at + dx - 1);
                UNROLL UP_TO(i, outputs, BLOCK) add_products(results[row] + i, value, weights + i * 3 * inputs);
            }
        }
    }
}
#else
/* One block of a filter, on the sum or the difference of two rows. */
INLINE void filter_row(image in, global const float *upper, global const float *lower, bool adds, int inputs,
                       global const float *weights, vfloat *sums) {
    UNROLL for (int i = 0; i < BLOCK; i++) sums[i] = 0.0f;
    ROLLED for (int plane = 0, at = 0; plane < inputs; plane++, at += in.at.plane_stride) {
        UNROLL for (int dx = -1; dx <= 1; dx++, weights += WEIGHT_GROUP) {
            const vfloat a = load_floats(upper + at + dx), b = load_floats(lower + at + dx);
            add_products(sums, adds ? a + b : a - b, weights);
        }
    }
}

/* A CPU is limited by its multiplications, so it makes four filters do the work of six: Winograd's F(2, 3). Each row of
 * the result still depends on its own three rows alone, so tiles may split a pair. */
INLINE void convolve(image in, global const float **rows, global const float *filters, int inputs, int outputs,
                     vfloat (*results)[WIDE_PLANES]) {
    UNROLL for (int step = 0; step < 4; step++) {
        const int filter = step < 2 ? FILTER_SUM + step : step == 2 ? FILTER_TOP : FILTER_BOTTOM;
        ROLLED for (int first = 0; first < outputs; first += BLOCK) {
            /* The lower two rows are new to the cache. Asking for them in one burst would stall. */
            const int done = step % 2 * outputs + first;
            ROLLED for (int i = done * inputs / (2 * outputs); i < (done + BLOCK) * inputs / (2 * outputs); i++)
                fetch_next(rows[2 + step / 2] + i * in.at.plane_stride);
            vfloat sums[BLOCK], *upper = results[0] + first, *lower = results[1] + first;
            filter_row(in, rows[filter == FILTER_TOP ? 0 : 1], rows[filter == FILTER_BOTTOM ? 3 : 2],
                       filter == FILTER_SUM, inputs,
                       block_of(filters + filter * 3 * inputs * outputs, 3 * inputs, first), sums);
            UNROLL for (int i = 0; i < BLOCK; i++) {
                if (filter != FILTER_BOTTOM)
                    upper[i] = step ? upper[i] + sums[i] : sums[i];
                if (filter != FILTER_TOP)
                    lower[i] = step ? lower[i] - sums[i] : sums[i];
            }
        }
    }
}
#endif

/* One block of a matrix times `values`. */
INLINE void multiply(global const float *matrix, const vfloat *values, int count, int first, vfloat *sums) {
    global const float *weights = block_of(matrix, count, first);
    UNROLL for (int i = 0; i < BLOCK; i++) sums[i] = 0.0f;
    ROLLED_ON_CPU UP_TO(i, count, 8) {
        UNROLL for (int k = i; k < i + 8; k++) add_products(sums, values[k], weights + k * WEIGHT_GROUP);
    }
}

/* Each response passes by a factor in -1..1, which the responses choose together and which does not depend on their
 * scale. So the network can pick a direction to interpolate along, at any exposure. Adds a mix of the results to `in`.
 */
INLINE void gate(image in, image out, global const float *matrices, vfloat *responses, int count, int x, int y) {
    vfloat rectified[WIDE_PLANES], votes[WIDE_PLANES], total = 0.0f, sums[BLOCK];
    /* With vmax here, a GPU takes two fifths longer over the wide layers. */
    ROLLED_ON_CPU UP_TO(i, count, 1) rectified[i] = responses[i] > 0.0f ? responses[i] : 0.0f;
    ROLLED_ON_CPU UP_TO(first, count, BLOCK) {
        multiply(matrices, rectified, count, first, sums);
        UNROLL for (int i = 0; i < BLOCK; i++) {
            fetch_next(address(out, first + i, x, y));
            votes[first + i] = sums[i];
            total += vabs(sums[i]);
        }
    }
    const vfloat usual = total * (1.0f / count) + 1e-30f;
    ROLLED_ON_CPU UP_TO(i, count, 1) responses[i] *= votes[i] / (vabs(votes[i]) + usual);
    ROLLED for (int first = 0; first < count; first += BLOCK) {
        multiply(matrices + count * count, responses, count, first, sums);
        UNROLL for (int i = 0; i < BLOCK; i++) store(out, first + i, x, y, load(in, first + i, x, y) + sums[i]);
    }
}

/* Computes the rows y + `begin` up to y + `end`, which is one or both of a pair. */
INLINE void layer_pair(image in, image out, global const float *weights, int inputs, int outputs, bool is_gated, int x,
                       int y, int begin, int end) {
    global const float *rows[4] = {address(in, 0, x, y + begin - 1), address(in, 0, x, y), address(in, 0, x, y + 1),
                                   address(in, 0, x, y + end)};
    vfloat results[2][WIDE_PLANES];
    convolve(in, rows, weights, inputs, outputs, results);
    /* Volatile, or a GPU's compiler loads thousands of weights ahead of the loop, and spills them. */
    const volatile int gates = ROW_FILTERS * 3 * inputs * outputs;
    ROLLED for (int row = 0; row < end; row++) {
        vfloat *responses = results[VECTOR_WIDTH > 1 ? row : 0];
        if (row >= begin && is_gated) {
            gate(in, out, weights + gates, responses, outputs, x, y + row);
        } else if (row >= begin) {
            store_planes(out, responses, outputs, x, y + row);
        }
#if VECTOR_WIDTH == 1
        UNROLL UP_TO(i, outputs, 1) results[0][i] = results[1][i];
#endif
    }
}

/* A work-item takes a pair of rows, so half of them have nothing to do. On a CPU those are the odd ones, which keeps
 * the threads' shares even. On a GPU they are the later ones, which frees whole groups. */
INLINE void layer(image in, image out, global const float *data, struct launch launch, int inputs, int outputs,
                  bool is_gated, int left, int right, int y) {
    const int top = VECTOR_WIDTH > 1 ? y & ~1 : (launch.y & ~1) + 2 * (y - launch.y);
    const int begin = top < launch.y, end = min(2, launch.y + launch.height - top);
    if (end <= 0 || (VECTOR_WIDTH > 1 && y != top + begin))
        return;
    global const float *weights = data + ((global const struct layer_uniforms *)(data + launch.uniforms))->weights;
    ROLLED for (int x = left; x < right; x += VECTOR_WIDTH)
        layer_pair(in, out, weights, inputs, outputs, is_gated, x, top, begin, end);
}

KERNEL(network_first) {
    layer(INPUT(0), OUTPUT, data, launch, DESCRIPTION_PLANES, NARROW_PLANES, false, begin, end, y);
}

KERNEL(network_narrow) {
    layer(INPUT(0), OUTPUT, data, launch, NARROW_PLANES, NARROW_PLANES, true, begin, end, y);
}

KERNEL(network_wide) {
    layer(INPUT(0), OUTPUT, data, launch, WIDE_PLANES, WIDE_PLANES, true, begin, end, y);
}

KERNEL(network_last) {
    layer(INPUT(0), OUTPUT, data, launch, NARROW_PLANES, QUAD_PLANES, false, begin, end, y);
}

/* Gives WIDE_PLANES at half the size of in0. There is a matrix for each 12 planes of in0, whose inputs are ordered
 * [plane][row of the cell][column of the cell]. */
PASS(network_halve, struct layer_uniforms) {
    vfloat results[WIDE_PLANES], values[WIDE_PLANES], sums[BLOCK];
    ROLLED_ON_CPU for (int i = 0; i < WIDE_PLANES; i++) results[i] = 0.0f;
    ROLLED for (int plane = 0; plane < u->full_planes; plane += WIDE_PLANES / 4) {
        global const float *matrix = data + u->weights + 4 * plane * WIDE_PLANES;
        ROLLED_ON_CPU for (int i = 0; i < WIDE_PLANES; i += 2) {
            load_alternating(in0, plane + i / 4, 2 * x, 2 * y + i / 2 % 2, &values[i], &values[i + 1]);
        }
        ROLLED_ON_CPU for (int first = 0; first < WIDE_PLANES; first += BLOCK) {
            UNROLL for (int i = 0; i < BLOCK; i++) {
                const int line = first + i;
                fetch_next(address(in0, plane + line / 4, 2 * x + line % 2 * VECTOR_WIDTH, 2 * y + line / 2 % 2));
            }
            multiply(matrix, values, WIDE_PLANES, first, sums);
            UNROLL for (int i = 0; i < BLOCK; i++) results[first + i] += sums[i];
        }
    }
    store_planes(out, results, WIDE_PLANES, x, y);
}

/* in0: a branch, with WIDE_PLANES; in1: the image that it left, of twice its size. Gives their sum.
 * The matrix's outputs are ordered [row of the cell][plane][column of the cell]. */
PASS(network_rejoin, struct layer_uniforms) {
    vfloat values[WIDE_PLANES], sums[BLOCK];
    ROLLED_ON_CPU for (int i = 0; i < WIDE_PLANES; i++) {
        fetch_next(address(in0, i, x, y));
        values[i] = load(in0, i, x, y);
    }
    ROLLED for (int row = 0; row < 2; row++) {
        ROLLED for (int first = 0; first < u->full_planes; first += BLOCK / 2) {
            multiply(data + u->weights, values, WIDE_PLANES, 2 * (row * u->full_planes + first), sums);
            UNROLL for (int i = 0; i < BLOCK / 2; i++) {
                UNROLL for (int part = 0; part < 2; part++) {
                    fetch_next(address(in1, first + i, 2 * x + part * VECTOR_WIDTH, 2 * y + row));
                    fetch_next(address(out, first + i, 2 * x + part * VECTOR_WIDTH, 2 * y + row));
                }
                vfloat even, odd;
                load_alternating(in1, first + i, 2 * x, 2 * y + row, &even, &odd);
                store_alternating(out, first + i, 2 * x, 2 * y + row, even + sums[2 * i], odd + sums[2 * i + 1]);
            }
        }
    }
}
#endif
