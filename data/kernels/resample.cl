/* Resizes along one axis after the other, a picture or a Bayer mosaic. Each result is held to the range of the pixels
 * under the filter's main lobe, so that its negative lobes sharpen and cannot ring. */

/* Output pixel i weighs `taps` input pixels from first[i] on; the weight of tap k is at i * per_pixel + k * per_tap. */
struct resample_axis {
    int first, weights; /* in data */
    int taps;           /* a multiple of 4 */
    int per_pixel, per_tap;
};

struct resample_uniforms {
    struct resample_axis axis[2];
    int planes;
    /* For a mosaic, where `first` is even, and the even and the odd taps each sum to 1: */
    int red_x, red_y;
    float clipped;       /* the level from which a green site is clipped */
    float saturation[3]; /* per colour */
    float per_bright[3]; /* one over the level that a colour has in grey light that clips green */
};

/* Of a reduced mosaic. A pixel that covers some clipped sites has their colour in its first three planes, then their
 * share of it, and then the light of its other sites. Any other pixel has its own colour, and a share of 1. */
enum { MOSAIC_SHARE = 3, MOSAIC_REST = 4, MOSAIC_PLANES = 7 };

struct mosaic_mix_uniforms {
    float gain[3], zero; /* what the modules since the reduction did to unclipped light */
};

#ifdef __OPENCL_VERSION__
#include "quads.cl"

struct tally {
    vfloat sum, low, high;
};

INLINE struct tally empty_tally(void) {
    const struct tally tally = {0.0f, FLT_MAX, -FLT_MAX};
    return tally;
}

INLINE void tally_row(struct tally *tally, vfloat value, float weight) {
    tally->sum += value * weight;
    if (weight > 0.0f) {
        tally->low = vmin(tally->low, value);
        tally->high = vmax(tally->high, value);
    }
}

/* vmin and vmax pass over NaN. */
INLINE void tally_column(struct tally *tally, vfloat value, vfloat weight) {
    const vfloat under_lobe = weight > 0.0f ? value : as_vfloat((vint)-1);
    tally->sum += value * weight;
    tally->low = vmin(under_lobe, tally->low);
    tally->high = vmax(under_lobe, tally->high);
}

INLINE vfloat tally_result(struct tally tally) {
    return vclamp(tally.sum, tally.low, tally.high);
}

INLINE int first_row(global const struct resample_uniforms *u, global const float *data, int y) {
    return as_int(data[u->axis[1].first + y]);
}

INLINE global const float *row_weights(global const struct resample_uniforms *u, global const float *data, int y) {
    return data + u->axis[1].weights + y * u->axis[1].per_pixel;
}

/* As an offset from the first column that `in` holds. */
INLINE vint first_column(image in, global const struct resample_uniforms *u, global const float *data, int x) {
    return vclamp_int(load_ints(data + u->axis[0].first + x) - in.at.x, 0, in.at.width - u->axis[0].taps);
}

INLINE vfloat column_weight(global const struct resample_uniforms *u, global const float *data, int x, int tap) {
    return load_floats(data + u->axis[0].weights + tap * u->axis[0].per_tap + x);
}

/* Tap k goes to tallies[k % phases]. */
INLINE void tally_columns(struct tally *tallies, int phases, image in, int plane,
                          global const struct resample_uniforms *u, global const float *data, int x, int y) {
    const vint first = first_column(in, u, data, x);
    UNROLL for (int phase = 0; phase < phases; phase++) tallies[phase] = empty_tally();
    ROLLED for (int tap = 0; tap < u->axis[0].taps; tap += 4) {
        vfloat quad[4];
        gather_quads(address(in, plane, in.at.x + tap, y), first, quad);
        UNROLL for (int k = 0; k < 4; k++) {
            tally_column(&tallies[k % phases], quad[k], column_weight(u, data, x, tap + k));
        }
    }
}

PASS(resample_height, struct resample_uniforms) {
    global const float *weights = row_weights(u, data, y);
    const int first = first_row(u, data, y);
    struct tally tallies[3] = {empty_tally(), empty_tally(), empty_tally()};
    ROLLED for (int tap = 0; tap < u->axis[1].taps; tap++) {
        UNROLL for (int c = 0; c < 3; c++) tally_row(&tallies[c], load(in0, c, x, first + tap), weights[tap]);
    }
    UNROLL for (int c = 0; c < 3; c++) store(out, c, x, y, tally_result(tallies[c]));
}

PASS(resample_width, struct resample_uniforms) {
    ROLLED for (int c = 0; c < 3; c++) {
        struct tally tally;
        tally_columns(&tally, 1, in0, c, u, data, x, y);
        store(out, c, x, y, tally_result(tally));
    }
}

/* Gives the even rows, the odd rows, and the share of each column's green sites that are clipped. */
PASS(mosaic_height, struct resample_uniforms) {
    global const float *weights = row_weights(u, data, y);
    global const float *row = address(in0, 0, x, first_row(u, data, y));
    struct tally tallies[2] = {empty_tally(), empty_tally()};
    vfloat clipped[2] = {0.0f, 0.0f};
    ROLLED for (int tap = 0; tap < u->axis[1].taps; tap += 2) {
        UNROLL for (int k = 0; k < 2; k++)
            tally_row(&tallies[k], load_floats(row + (tap + k) * in0.at.stride), weights[tap + k]);
    }
    if (any_lane(vmax(tallies[0].high, tallies[1].high) >= u->clipped)) {
        ROLLED for (int tap = 0; tap < u->axis[1].taps; tap += 2) {
            UNROLL for (int k = 0; k < 2; k++) {
                const vint is_clipped = load_floats(row + (tap + k) * in0.at.stride) >= u->clipped;
                clipped[k] += is_clipped ? (vfloat)weights[tap + k] : (vfloat)0.0f;
            }
        }
    }
    const vint green_is_odd = ((lanes_from(x) + u->red_x + u->red_y) & 1) == 0;
    UNROLL for (int k = 0; k < 2; k++) store(out, k, x, y, tally_result(tallies[k]));
    store(out, 2, x, y, vclamp(green_is_odd ? clipped[1] : clipped[0], 0.0f, 1.0f));
}

/* Gives red, the green in red's rows, the green in red's columns, blue, and the share of greens that are clipped. */
PASS(mosaic_width, struct resample_uniforms) {
    ROLLED for (int row = 0; row < 3; row++) {
        struct tally tallies[2];
        tally_columns(tallies, 2, in0, row, u, data, x, y);
        if (row < 2) {
            UNROLL for (int k = 0; k < 2; k++) {
                store(out, 2 * (row ^ u->red_y) + (k ^ u->red_x), x, y, tally_result(tallies[k]));
            }
        } else {
            store(out, 4, x, y, (tally_result(tallies[0]) + tally_result(tallies[1])) * 0.5f);
        }
    }
}

/* Detail that is too fine for every other column raises the sites of one column and lowers those of the next; and
 * likewise for rows. That is false colour in red and blue, and the same amount shows as a difference between the
 * greens, with a sign that depends on the detail's direction. A regression over 3 x 3 pixels finds the sign. */
INLINE void mosaic_colors(image sites, int x, int y, vfloat *color) {
    vfloat sum[4] = {0.0f, 0.0f, 0.0f, 0.0f}, centre[4];
    vfloat red_by_split = 0.0f, blue_by_split = 0.0f, split_squared = 0.0f;
    UNROLL for (int c = 0; c < 4; c++) centre[c] = load(sites, c, x, y);
    const vfloat split = centre[1] - centre[2];
    ROLLED for (int dy = -1; dy <= 1; dy++) {
        UNROLL for (int dx = -1; dx <= 1; dx++) {
            vfloat near[4];
            UNROLL for (int c = 0; c < 4; c++) {
                near[c] = load(sites, c, x + dx, y + dy);
                sum[c] += near[c];
            }
            const vfloat change = near[1] - near[2] - split;
            red_by_split += (near[0] - centre[0]) * change;
            blue_by_split += (near[3] - centre[3]) * change;
            split_squared += change * change;
        }
    }
    const vfloat green = vmax((sum[1] + sum[2]) * 0.5f, 1e-9f), per_green = 1.0f / green;
    const vfloat red_ratio = vclamp(sum[0] * per_green, 0.01f, 2.0f),
                 blue_ratio = vclamp(sum[3] * per_green, 0.01f, 2.0f);
    const vfloat upright = vclamp((blue_by_split * red_ratio - red_by_split * blue_ratio) /
                                      (red_ratio * blue_ratio * (split_squared + 1e-7f * green * green)),
                                  -1.0f, 1.0f);
    color[0] = centre[0] + upright * split * 0.5f * red_ratio;
    color[1] = (centre[1] + centre[2]) * 0.5f;
    color[2] = centre[3] - upright * split * 0.5f * blue_ratio;
}

/* The mean of the red (0) or blue (2) sites that lie in clipping light: dimmer sites have next to no weight. */
INLINE vfloat mosaic_bright_mean(image mosaic, int color, global const struct resample_uniforms *u,
                                 global const float *data, int x, int y) {
    const int column = u->red_x ^ (color >> 1), top = first_row(u, data, y);
    const vint first = first_column(mosaic, u, data, x);
    vfloat sum = 0.0f, total = 0.0f;
    ROLLED for (int row = u->red_y ^ (color >> 1); row < u->axis[1].taps; row += 2) {
        ROLLED for (int tap = 0; tap < u->axis[0].taps; tap += 4) {
            vfloat quad[4];
            gather_quads(address(mosaic, 0, mosaic.at.x + tap, top + row), first, quad);
            UNROLL for (int k = 0; k < 4; k += 2) {
                const vfloat value = column ? quad[k + 1] : quad[k];
                vfloat brightness = vclamp(value * u->per_bright[color], 0.01f, 1.0f);
                UNROLL for (int i = 0; i < 3; i++) brightness *= brightness;
                const vfloat weight =
                    vabs(column_weight(u, data, x, tap + k + column) * row_weights(u, data, y)[row]) * brightness;
                sum += weight * value;
                total += weight;
            }
        }
    }
    return sum / total;
}

PASS(mosaic_merge, struct resample_uniforms) {
    vfloat color[3];
    mosaic_colors(in0, x, y, color);
    if (u->planes == MOSAIC_PLANES) {
        const vfloat share = load(in0, 4, x, y);
        const vint mixed = (share > 1e-4f) & (share < 0.9999f);
        vfloat bright[3] = {0.0f, u->saturation[1], 0.0f};
        if (any_lane(mixed)) {
            UNROLL for (int c = 0; c < 3; c += 2) bright[c] = mosaic_bright_mean(in1, c, u, data, x, y);
        }
        const vfloat per_share = 1.0f / share;
        store(out, MOSAIC_SHARE, x, y, mixed ? share : 1.0f);
        UNROLL for (int c = 0; c < 3; c++) {
            /* The other sites lie between black and saturation. */
            const vfloat least = (color[c] - (1.0f - share) * u->saturation[c]) * per_share;
            const vfloat held = vclamp(bright[c], least, c == 1 ? FLT_MAX : color[c] * per_share);
            store(out, MOSAIC_REST + c, x, y, mixed ? color[c] - share * held : 0.0f);
            color[c] = mixed ? held : color[c];
        }
    }
    UNROLL for (int c = 0; c < 3; c++) store(out, c, x, y, color[c]);
}

/* Puts the rest of each pixel back, once its clipped part is repaired. The rest is never the brighter part. */
PASS(mosaic_mix_highlights, struct mosaic_mix_uniforms) {
    const vfloat share = load(in1, MOSAIC_SHARE, x, y);
    vfloat color[3];
    UNROLL for (int c = 0; c < 3; c++) color[c] = load(in0, c, x, y);
    if (any_lane(share < 1.0f)) {
        const vfloat most = (1.0f - share) * vmax(vmax(color[0], color[1]), color[2]);
        UNROLL for (int c = 0; c < 3; c++) {
            const vfloat rest = load(in1, MOSAIC_REST + c, x, y) * u->gain[c] + (1.0f - share) * u->zero;
            color[c] = share < 1.0f ? share * color[c] + vmin(rest, most) : color[c];
        }
    }
    UNROLL for (int c = 0; c < 3; c++) store(out, c, x, y, color[c]);
}
#endif
