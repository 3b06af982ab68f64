/* The edge-directed Bayer method, as one pass for each step. */
#include "kernels/iop/demosaic_edges.cl"
#include "kernels/iop/demosaic_pairs.cl"

/* in0: the mosaic. */
PASS(bayer_split, struct bayer_uniforms) {
    const int column = color_site(u, x, y).column;
    vfloat even, odd;
    load_pairs(in0, u, x, y, &even, &odd);
    store(out, column ? GREEN_SITES : COLOR_SITES, x, y, even);
    store(out, column ? COLOR_SITES : GREEN_SITES, x, y, odd);
}

/* in0: the split samples. */
PASS(bayer_roughness, struct bayer_uniforms) {
    vfloat along[2];
    find_roughness(in0, color_site(u, x, y), along);
    UNROLL for (int axis = 0; axis < 2; axis++) store(out, axis, x, y, along[axis]);
}

/* in0: the split samples; in1: roughness. */
PASS(bayer_green, struct bayer_uniforms) {
    store(out, 0, x, y, find_green(in0, in1, u, color_site(u, x, y)));
}

/* in0: the split samples; in1: green; in2: roughness. */
PASS(bayer_opposite, struct bayer_uniforms) {
    store(out, 0, x, y, find_opposite(in0, in1, in2, u, color_site(u, x, y)));
}

/* in0: the split samples; in1: roughness; in2: green; in3: the opposite colour. */
PASS(bayer_finish, struct bayer_uniforms) {
    finish_pair(in0, in1, in2, in3, out, u, x, y);
}
