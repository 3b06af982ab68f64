/* Reads a Bayer mosaic in pairs of sites, from floats or straight from the source's counts. */
#include "kernels/iop/demosaic_sites.cl"
#include "kernels/lib/mirror.cl"

/* Two neighbouring counts in each lane, the first in the low half. The last lanes may lie outside what is held. */
INLINE vint load_pairs_of_counts(image source, global const struct bayer_uniforms *u, int x, int y) {
    global const ushort *row =
        (global const ushort *)source.data + (border_source(y, u->height, 2) - source.at.y) * source.at.stride;
#if CPU_FORM
    typedef vint __attribute__((aligned(2))) pairs;
    fetch_line((ulong)(row + 2 * source.at.stride + (2 * x - source.at.x))); /* a tile's rows are short */
    if (x >= 0 && 2 * (x + VECTOR_WIDTH) <= u->width)
        return *(global const pairs *)(row + (2 * x - source.at.x));
#endif
    LANES_OF(int) both;
    ROLLED_ON_CPU for (int i = 0; i < VECTOR_WIDTH; i++) {
        const int at = 2 * (x + i * LANE_STEP), last = source.at.width - 1;
        const int even = min(max(border_source(at, u->width, 2) - source.at.x, 0), last);
        const int odd = min(max(border_source(at + 1, u->width, 2) - source.at.x, 0), last);
        both.lane[i] = row[even] | (uint)row[odd] << 16;
    }
    return both.all;
}

/* Rounds as rawprepare and whitebalance do. */
INLINE vfloat level_of(vint count, global const struct bayer_uniforms *u, int site) {
    return vclamp((to_vfloat(count) - u->black[site]) * u->factor[site], -HIGHEST_LEVEL, HIGHEST_LEVEL) * u->gain[site];
}

/* The sites 2 x and 2 x + 1 of the mosaic. */
INLINE void load_pairs(image mosaic, global const struct bayer_uniforms *u, int x, int y, vfloat *even, vfloat *odd) {
    if (!u->width) {
        load_alternating(mosaic, 0, 2 * x, y, even, odd);
        return;
    }
    const vint counts = load_pairs_of_counts(mosaic, u, x, y);
    *even = level_of(counts & 0xffff, u, 2 * (y & 1));
    *odd = level_of(counts >> 16 & 0xffff, u, 2 * (y & 1) + 1);
}
