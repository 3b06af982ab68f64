/* Look-up tables. A plan's tables lie end to end: in a texture on GPUs, in a buffer on CPUs. `table` is what
 * rd_add_table returned. Callers interpolate, because a texture unit's weights have only eight bits. */
#include "launch.cl"
#include "vector.cl"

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

/* Entry `index` of a table with four floats an entry. */
INLINE void table_quad(TABLES, int table, vint index, vfloat entry[4]) {
    FOR_LANES (i) {
        const float4 quad = table_quad_at(tables, table, LANE(index, i));
        LANE(entry[0], i) = quad.x;
        LANE(entry[1], i) = quad.y;
        LANE(entry[2], i) = quad.z;
        LANE(entry[3], i) = quad.w;
    }
}
