#include "kernels/iop/highlights_guess.cl"
#include "kernels/lib/partly_clipped.cl"

enum highlights_mode { HIGHLIGHTS_RECONSTRUCT, HIGHLIGHTS_CLIP, HIGHLIGHTS_LCH };

/* A node's rows of RIM_FLOATS: the shares by which each channel is the last to clip, each one's headroom, the rims. */
enum { NODE_LAST, NODE_HEADROOM, NODE_RIMS };

struct highlights_grid {
    int nodes, floats; /* where in data, and how many for each node */
    int columns, rows;
    float x0, y0, per_x, per_y; /* from pixels to nodes */
};

struct highlights_uniforms {
    int mode;
    float clip_level;
    float per_saturation[3]; /* times the clip level */
    struct highlights_grid grid;
    struct partly_clipped mixed;
    float blend_l, blend_c, blend_h;
    float to_xyz[9], from_xyz[9], no_offset[3]; /* linear sRGB and XYZ over D65 */
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/lab.cl"
#include "kernels/lib/point.cl"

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
    /* A channel far below 0 gives a vast chroma. No exposure gives more than this, so later modules stay finite. */
    UNROLL for (int c = 0; c < 3; c++) p[c] = over ? vclamp(clipped[c], 0.0f, 1e16f) : p[c];
}

/* Interpolates RIM_FLOATS of the nodes' data, from `at` on. A vector touches few columns of nodes, so each is added
 * under its tent of weights, and nothing is gathered. */
INLINE void highlights_read(global const struct highlights_grid *grid, global const float *at, vfloat across,
                            float down, vfloat *values) {
    const int row = (int)down - (down == (float)(grid->rows - 1));
    const float right = LANE(across, VECTOR_WIDTH - 1);
    const int last = (int)right + (right < (float)(grid->columns - 1));
    UNROLL for (int k = 0; k < RIM_FLOATS; k++) values[k] = 0.0f;
    ROLLED for (int column = (int)LANE(across, 0); column <= last; column++) {
        global const float *above = at + (row * grid->columns + column) * grid->floats;
        global const float *below = above + grid->columns * grid->floats;
        const vfloat weight = vmax(1.0f - vabs(across - (float)column), 0.0f);
        UNROLL for (int k = 0; k < RIM_FLOATS; k++) {
            values[k] += weight * (above[k] + (below[k] - above[k]) * (down - (float)row));
        }
    }
}

INLINE void highlights_consult(global const struct highlights_grid *grid, global const float *data, int x, int y,
                               struct highlights_guess *guess, vfloat *headroom) {
    const vfloat across = vclamp(grid->x0 + to_vfloat(lanes_from(x)) * grid->per_x, 0.0f, (float)(grid->columns - 1));
    const float last_row = (float)(grid->rows - 1), down = grid->y0 + (float)y * grid->per_y;
    const float held = down < 0.0f ? 0.0f : down > last_row ? last_row : down;
    vfloat values[RIM_FLOATS];
    highlights_read(grid, data + grid->nodes, across, held, values);
    highlights_begin(guess, values);
    highlights_read(grid, data + grid->nodes + NODE_HEADROOM * RIM_FLOATS, across, held, headroom);
    ROLLED for (int at = NODE_RIMS * RIM_FLOATS; at < grid->floats; at += RIM_FLOATS) {
        highlights_read(grid, data + grid->nodes + at, across, held, values);
        if (any_lane(values[RIM_AMOUNT] > 0.0f))
            highlights_consider(guess, values);
    }
}

/* A channel may rise freely to the level of the brightest, which only takes a cast away. Beyond that it makes the
 * colour more vivid than anything measured, so it eases into the headroom. */
INLINE vfloat highlights_temper(vfloat rise, vfloat to_brightest, vfloat headroom) {
    const vfloat safe = vmin(rise, vmax(to_brightest, 0.0f)), bold = rise - safe;
    return safe + bold * headroom / vsqrt(headroom * headroom + bold * bold + 1e-12f);
}

/* The colour fades to neutral as the last channel fills: the paler it is, the later. */
INLINE void highlights_reconstruct(vfloat *p, global const struct highlights_uniforms *u, global const float *data,
                                   int x, int y) {
    struct highlights_guess guess;
    vfloat full[3], color[3], headroom[RIM_FLOATS], brightest = 0.0f;
    UNROLL for (int c = 0; c < 3; c++) {
        guess.level[c] = p[c] * (1.0f / u->clip_level);
        guess.per_saturation[c] = u->per_saturation[c];
        full[c] = guess.level[c] * u->per_saturation[c];
    }
    const vint touched = vmax(vmax(full[0], full[1]), full[2]) > HIGHLIGHTS_DOUBTFUL;
    if (!any_lane(touched))
        return;
    highlights_consult(&u->grid, data, x, y, &guess, headroom);
    UNROLL for (int c = 0; c < 3; c++) brightest = vmax(brightest, vmin(guess.level[c], 1.0f / u->per_saturation[c]));
    UNROLL for (int c = 0; c < 3; c++) {
        const vfloat rise = highlights_temper(highlights_rise(&guess, c), brightest - guess.level[c], headroom[c]);
        color[c] = p[c] + u->clip_level * rise;
    }

    const vfloat chroma = vmax(vmax(color[0], color[1]), color[2]) - vmin(vmin(color[0], color[1]), color[2]);
    const vfloat fade_width = vclamp(chroma * (0.27f / u->clip_level), 0.005f, 0.135f);
    const vfloat unfilled = HIGHLIGHTS_CLIPPED - vmin(vmin(full[0], full[1]), full[2]);
    const vfloat last = vclamp(1.0f - unfilled / fade_width, 0.0f, 1.0f);
    const vfloat blown =
        last * last * (3.0f - 2.0f * last) * vmax(vmax(guess.clipped[0], guess.clipped[1]), guess.clipped[2]);
    const vfloat grey = vmax((color[0] + color[1] + color[2]) * (1.0f / 3), vmax(vmax(p[0], p[1]), p[2]));
    UNROLL for (int c = 0; c < 3; c++) p[c] = touched ? vmix(grey, color[c], 1.0f - blown) : p[c];
}

INLINE void highlights_clip(vfloat *p, global const struct highlights_uniforms *u) {
    UNROLL for (int c = 0; c < 3; c++) p[c] = vmin(p[c], u->clip_level);
}

COMMON_POINT(highlights) {
    if (u->mode == HIGHLIGHTS_CLIP && !u->mixed.present) { /* apart, it takes half as long */
        highlights_clip(p, u);
        return;
    }
    vfloat share = 1.0f, rest[3];
    const bool has_mixed = u->mixed.present && any_lane(as_vint(load(aux, MIXED_NOTE, x, y)) != 0);
    if (has_mixed)
        share = mixed_split(p, rest, as_vint(load(aux, MIXED_NOTE, x, y)), &u->mixed);
    if (u->mode == HIGHLIGHTS_RECONSTRUCT) {
        highlights_reconstruct(p, u, data, x, y);
    } else if (u->mode == HIGHLIGHTS_CLIP) {
        highlights_clip(p, u);
    } else {
        highlights_lch(p, u);
    }
    if (has_mixed)
        mixed_join(p, rest, share);
}
#endif
