/* Adding white to linear light, or taking it away, without a change of hue. Both C and OpenCL C include this. */
#ifndef HUE_CL
#define HUE_CL

/* Of one linear RGB space, in which white is (1, 1, 1). */
struct hue_space {
    float luminance[3];
    float to_cones[9];   /* Oklab's L, M and S */
    float from_cones[9]; /* for a change of them; it leaves the luminance alone */
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/lab.cl"

INLINE vfloat weighted_sum(global const float *weights, const vfloat *p) {
    return vmad(weights[2], p[2], vmad(weights[0], p[0], weights[1] * p[1]));
}

INLINE vfloat least_of(const vfloat *p) {
    return vmin(vmin(p[0], p[1]), p[2]);
}

INLINE vfloat most_of(const vfloat *p) {
    return vmax(vmax(p[0], p[1]), p[2]);
}

INLINE void to_cones(global const struct hue_space *space, const vfloat *p, vfloat *cones) {
    IN_STEP(cones[c] = weighted_sum(space->to_cones + 3 * c, p));
}

/* p becomes gain p + white, and keeps its hue in Oklab to about a degree.
 *
 * The plain sum would turn blue to lilac and red to pink (the Abney effect). Oklab's hue is the place of the middle
 * cone's cube root between those of the other two, so only that cone needs to move. To second order it moves by the
 * product of its distances from them, times the change of the root's curvature, taken at a fitted mean of the three. */
INLINE void mix_cones_with_white(global const struct hue_space *space, vfloat *p, const vfloat *cones, vfloat gain,
                                 vfloat white) {
    const vfloat least = least_of(cones), most = most_of(cones);
    const vfloat mean = (cones[0] + cones[1] + cones[2]) * 0.31f + (least * 0.215f - most * 0.145f);
    /* These bounds matter only for noise around black, and for colours that no light has. */
    const vfloat before = vmax(mean, (most - least) * 0.2f + 1e-10f);
    const vfloat after = vmax(gain * before + white, vabs(white) * 0.5f + 1e-10f);
    const vfloat bend = gain * white * 0.283f / (before * after);
    vfloat shift[3];
    IN_STEP(shift[c] = (cones[c] - least) * (most - cones[c]));
    IN_STEP(p[c] = vmad(gain, p[c], white));
    IN_STEP(p[c] = vmad(bend, weighted_sum(space->from_cones + 3 * c, shift), p[c]));
}

INLINE void mix_with_white(global const struct hue_space *space, vfloat *p, vfloat gain, vfloat white) {
    vfloat cones[3];
    to_cones(space, p, cones);
    mix_cones_with_white(space, p, cones, gain, white);
}
#endif
#endif
