struct sharpen_uniforms {
    int reach;
    int weights; /* in data: the centre's, then each distance's */
    float amount, threshold;
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/point.cl"

INLINE vfloat sharpen_blur(global const float *centre, int step, global const float *weights, int reach) {
    vfloat sum = load_floats(centre) * weights[0];
#define ADD_TAPS(i) sum = vmad(load_floats(centre - (i)*step) + load_floats(centre + (i)*step), weights[i], sum)
    /* The usual radius has so few taps that a loop would cost as much as they do. */
    if (reach == 3)
        UNROLL for (int i = 1; i <= 3; i++) ADD_TAPS(i);
    else
        ROLLED for (int i = 1; i <= reach; i++) ADD_TAPS(i);
    return sum;
}

PASS(sharpen_columns, struct sharpen_uniforms) {
    store(out, 0, x, y, sharpen_blur(address(in0, 0, x, y), in0.at.stride, data + u->weights, u->reach));
}

/* aux: the blur down the columns. */
COMMON_POINT(sharpen) {
    const vfloat detail = p[0] - sharpen_blur(address(aux, 0, x, y), 1, data + u->weights, u->reach);
    const vfloat excess = vcopysign(vmax(vabs(detail) - u->threshold, 0.0f), detail);
    /* Saturated blue light can lie far below L = 0, and lifting it all the way would turn it magenta. */
    p[0] = vmax(p[0] + u->amount * excess, vmin(p[0] + 16.0f, 0.0f));
}
#endif
