enum highlights_mode { HIGHLIGHTS_CLIP, HIGHLIGHTS_LCH };

struct highlights_uniforms {
    int mode;
    float clip_level;
    float blend_l, blend_c, blend_h;
    float to_xyz[9], from_xyz[9], no_offset[3]; /* linear sRGB and XYZ over D65 */
};

#ifdef __OPENCL_VERSION__
#include "lab.cl"
#include "point.cl"

/* Makes (a, b) a unit vector, and returns the length that it had. */
INLINE vfloat highlights_normalize(vfloat *a, vfloat *b) {
    const vfloat size = vsqrt(vmin(*a * *a + *b * *b, 1e36f)), inverse = 1.0f / vmax(size, 1e-12f);
    *a *= inverse;
    *b *= inverse;
    return size;
}

/* Turns the unit vector in from[1..2] toward that in to[1..2], without trigonometry: the arc is halved until its chord
 * stands in for it. */
INLINE void highlights_turn(vfloat *from, vfloat *to, float share) {
    ROLLED for (int halvings = 5; halvings >= 0 && share > 0.0f; halvings--) {
        const float step = halvings ? 0.5f : share;
        vfloat a = vmix(from[1], to[1], step), b = vmix(from[2], to[2], step);
        highlights_normalize(&a, &b);
        if (share >= step) {
            from[1] = a;
            from[2] = b;
            share -= step;
        } else {
            to[1] = a;
            to[2] = b;
        }
        share *= 2.0f;
    }
}

INLINE void highlights_lch(vfloat *p, global const struct highlights_uniforms *u) {
    const vint over = vmax(vmax(p[0], p[1]), p[2]) > u->clip_level;
    if (!any_lane(over))
        return;
    /* The first round is the original's, and the second the clipped copy's. */
    vfloat original[3], clipped[3] = {0.0f, 0.0f, 0.0f}, original_chroma, chroma = 0.0f;
    ROLLED for (int round = 0; round < 2; round++) {
        original_chroma = chroma;
        UNROLL for (int c = 0; c < 3; c++) {
            original[c] = clipped[c];
            clipped[c] = vmin(p[c], round ? u->clip_level : FLT_MAX);
        }
        apply_affine(clipped, u->to_xyz, u->no_offset);
        xyz_to_lab(clipped);
        chroma = highlights_normalize(&clipped[1], &clipped[2]);
    }
    /* A grey copy has no hue to start from. */
    const vint grey = chroma < 1e-5f * (vabs(clipped[0]) + 16.0f);
    UNROLL for (int c = 1; c < 3; c++) clipped[c] = grey ? original[c] : clipped[c];
    clipped[0] = vmix(clipped[0], original[0], u->blend_l);
    highlights_turn(clipped, original, u->blend_h);
    chroma = vmix(chroma, original_chroma, u->blend_c);
    UNROLL for (int c = 1; c < 3; c++) clipped[c] *= chroma;
    lab_to_xyz(clipped);
    apply_affine(clipped, u->from_xyz, u->no_offset);
    UNROLL for (int c = 0; c < 3; c++) p[c] = over ? vmax(clipped[c], 0.0f) : p[c];
}

POINT(highlights) {
    if (u->mode == HIGHLIGHTS_CLIP) {
        UNROLL for (int c = 0; c < 3; c++) p[c] = vmin(p[c], u->clip_level);
    } else {
        highlights_lch(p, u);
    }
}
#endif
