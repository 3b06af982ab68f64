/* Look-up tables. A plan's tables lie end to end: in a texture on GPUs, in a buffer on CPUs. `table` is what
 * rd_add_table returned. Callers interpolate, because a texture unit's weights have only eight bits. */
#include "kernels/lib/launch.cl"
#include "kernels/lib/vector.cl"

#ifdef TABLES_IN_TEXTURE

#define TABLES read_only image2d_t tables

constant sampler_t table_sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

INLINE float4 table_quad_at(TABLES, int table, uint index) {
    const uint texel = table + index;
    return read_imagef(tables, table_sampler, (int2)(texel % TABLE_ROW_TEXELS, texel / TABLE_ROW_TEXELS));
}

INLINE float2 table_pair_at(TABLES, int table, uint index) {
    const float4 quad = table_quad_at(tables, table, index / 2);
    return index % 2 ? quad.zw : quad.xy;
}

#else

#define TABLES global const float4 *restrict tables

INLINE float4 table_quad_at(TABLES, int table, uint index) {
    return (tables + table)[index];
}

INLINE float2 table_pair_at(TABLES, int table, uint index) {
    return ((global const float2 *)(tables + table))[index];
}

#endif

/* Entry `index` of a table with two floats an entry. */
INLINE void table_pair(TABLES, int table, vint index, vfloat *first, vfloat *second) {
    FOR_LANES (i) {
        const float2 pair = table_pair_at(tables, table, LANE(index, i));
        LANE(*first, i) = pair.x;
        LANE(*second, i) = pair.y;
    }
}

/* Turns a quad for each lane into a vector for each of a quad's floats. */
INLINE void quads_to_lanes(const float4 *quads, vfloat entry[4]) {
#if !CPU_FORM
    FOR_LANES (i) {
        LANE(entry[0], i) = quads[i].x;
        LANE(entry[1], i) = quads[i].y;
        LANE(entry[2], i) = quads[i].z;
        LANE(entry[3], i) = quads[i].w;
    }
#else
    /* Whole quads go into the quarters of four vectors, and each quarter is transposed. */
    vfloat rows[4];
    UNROLL for (int i = 0; i < 4; i++) rows[i] = (vfloat)(quads[i], quads[i + 4], quads[i + 8], quads[i + 12]);
#define IN_QUARTERS(a, b, i, j, k, l)                                                                                  \
    __builtin_shufflevector(a, b, i, j, k, l, i + 4, j + 4, k + 4, l + 4, i + 8, j + 8, k + 8, l + 8, i + 12, j + 12,  \
                            k + 12, l + 12)
    const vfloat front[2] = {IN_QUARTERS(rows[0], rows[1], 0, 16, 1, 17), IN_QUARTERS(rows[2], rows[3], 0, 16, 1, 17)};
    const vfloat back[2] = {IN_QUARTERS(rows[0], rows[1], 2, 18, 3, 19), IN_QUARTERS(rows[2], rows[3], 2, 18, 3, 19)};
    entry[0] = IN_QUARTERS(front[0], front[1], 0, 1, 16, 17);
    entry[1] = IN_QUARTERS(front[0], front[1], 2, 3, 18, 19);
    entry[2] = IN_QUARTERS(back[0], back[1], 0, 1, 16, 17);
    entry[3] = IN_QUARTERS(back[0], back[1], 2, 3, 18, 19);
#endif
}

/* Entry `index` of a table with four floats an entry. */
INLINE void table_quad(TABLES, int table, vint index, vfloat entry[4]) {
    LANES_OF(int) at = {index};
    float4 quads[VECTOR_WIDTH];
    FOR_LANES (i) {
        quads[i] = table_quad_at(tables, table, at.lane[i]);
    }
    quads_to_lanes(quads, entry);
}
