struct sharpen_uniforms {
    int reach;
    int weights; /* in data: the centre's, then each distance's */
    float amount, threshold;
};

#ifdef __OPENCL_VERSION__
#include "pass.cl"

INLINE vfloat sharpen_blur(global const float *centre, int step, global const float *weights, int reach) {
    vfloat sum = load_floats(centre) * weights[0];
    ROLLED for (int i = 1; i <= reach; i++) {
        sum += (load_floats(centre - i * step) + load_floats(centre + i * step)) * weights[i];
    }
    return sum;
}

PASS(sharpen_columns, struct sharpen_uniforms) {
    store(out, 0, x, y, sharpen_blur(address(in0, 0, x, y), in0.at.stride, data + u->weights, u->reach));
}

PASS(sharpen_apply, struct sharpen_uniforms) {
    const vfloat lightness = load(in0, 0, x, y);
    const vfloat detail = lightness - sharpen_blur(address(in1, 0, x, y), 1, data + u->weights, u->reach);
    const vfloat excess = vcopysign(vmax(vabs(detail) - u->threshold, 0.0f), detail);
    /* Saturated blue light can lie far below L = 0, and lifting it all the way would turn it magenta. */
    const vfloat least = vmin(lightness + 16.0f, 0.0f);
    store(out, 0, x, y, vmax(lightness + u->amount * excess, least));
    store(out, 1, x, y, load(in0, 1, x, y));
    store(out, 2, x, y, load(in0, 2, x, y));
}
#endif
