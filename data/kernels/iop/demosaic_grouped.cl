/* The edge-directed Bayer method in one launch, whose steps meet in local memory. */
#define SITES_IN_LOCAL_MEMORY
#include "kernels/lib/group.cl"

#include "kernels/iop/demosaic_edges.cl"
#include "kernels/iop/demosaic_pairs.cl"

/* A work-item asks for several pairs before it waits for one. Those past the last column or row repeat it. */
INLINE void split_sites(image mosaic, local_image sites, global const struct bayer_uniforms *u, int last_x,
                        int last_y) {
    enum { AT_ONCE = 4 };
    const uint items = get_local_size(0) * get_local_size(1), pairs = sites.width * sites.height;
    ROLLED for (uint first = get_local_id(1) * get_local_size(0) + get_local_id(0); first < pairs;
                first += AT_ONCE * items) {
        float even[AT_ONCE], odd[AT_ONCE];
        UNROLL for (uint i = 0, at = first; i < AT_ONCE; i++, at += items) {
            const int x = sites.x + (int)(at % sites.width), y = sites.y + (int)(at / sites.width);
            load_pairs(mosaic, u, min(x, last_x), min(y, last_y), &even[i], &odd[i]);
        }
        UNROLL for (uint i = 0, at = first; i < AT_ONCE; i++, at += items) {
            const int column = color_site(u, 0, sites.y + (int)(at / sites.width)).column;
            if (at < pairs) {
                sites.data[COLOR_SITES * pairs + at] = column ? odd[i] : even[i];
                sites.data[GREEN_SITES * pairs + at] = column ? even[i] : odd[i];
            }
        }
    }
}

/* in0: the mosaic. A margin of whole pairs has one site that no later step needs, and whose value is left to chance. */
GROUP_KERNEL(bayer_grouped) {
    global const struct bayer_uniforms *u = (global const struct bayer_uniforms *)(data + launch.uniforms);
    LOCAL_IMAGE(sites, 2, 4, 7);
    LOCAL_IMAGE(rough, 2, 2, 4);
    LOCAL_IMAGE(green, 1, 2, 2);
    LOCAL_IMAGE(opposite, 1, 1, 1);
    if (launch.width)
        split_sites(INPUT(0), sites, u, launch.x + launch.width + 3, launch.y + launch.height + 6);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_GROUP_CELLS (x, y, 2, 4) {
        float along[2];
        find_roughness(sites, color_site(u, x, y), along);
        *local_address(rough, 0, x, y) = along[0];
        *local_address(rough, 1, x, y) = along[1];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_GROUP_CELLS (x, y, 1, 2) {
        *local_address(green, 0, x, y) = find_green(sites, rough, u, color_site(u, x, y));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_GROUP_CELLS (x, y, 1, 1) {
        *local_address(opposite, 0, x, y) = find_opposite(sites, green, rough, u, color_site(u, x, y));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_GROUP_CELLS (x, y, 0, 0) {
        finish_pair(sites, rough, green, opposite, OUTPUT, u, x, y);
    }
}
