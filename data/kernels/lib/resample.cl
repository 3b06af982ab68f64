/* Resizes along one axis after the other, a picture or a Bayer mosaic. Each result is held to the range of the pixels
 * under the filter's main lobe, so that its negative lobes sharpen and cannot ring. */
#include "kernels/lib/partly_clipped.cl"

/* Output pixel i weighs `taps` input pixels from first[i] on; the weight of tap k is at i * per_pixel + k * per_tap. */
struct resample_axis {
    int first, weights; /* in data */
    int taps;           /* a multiple of 4 for columns, and of 2 for rows */
    int per_pixel, per_tap;
};

struct resample_uniforms {
    struct resample_axis axis[2];
    int red_x, red_y;    /* in a mosaic, where the even and the odd taps each sum to 1 */
    float hue_blur;      /* the weight that each neighbour has in a reduced mosaic's hue */
    int conserves_light; /* its colours are then the plain means of their sites */
    int reads_counts;    /* the mosaic is the source's 16-bit samples, whose four sites have these levels: */
    float black[4], factor[4];
    int notes_clipping;
    float clipped;           /* the level from which green is */
    float per_saturation[2]; /* of red and blue */
    float per_bright[2];     /* one over the level that those have in grey light that clips green */
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/quads.cl"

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

/* The share of each pixel that is clipped, from that of each column. Mostly all are alike, which spares a CPU the
 * gathers. */
INLINE vfloat clipped_share(int phases, image in, int plane, global const struct resample_uniforms *u,
                            global const float *data, int x, int y) {
#if VECTOR_WIDTH > 1
    const vint first = first_column(in, u, data, x);
    global const float *row = address(in, plane, in.at.x, y);
    const int begin = LANE(first, 0), end = LANE(first, VECTOR_WIDTH - 1) + u->axis[0].taps;
    vint differs = 0;
    ROLLED for (int at = begin; at < end; at += VECTOR_WIDTH) differs |= load_floats(row + at) != row[begin];
    if (!any_lane(differs))
        return row[begin];
#endif
    struct tally tallies[2];
    tally_columns(tallies, phases, in, plane, u, data, x, y);
    return (tally_result(tallies[0]) + tally_result(tallies[phases - 1])) * 0.5f;
}

/* One plane's rows, from a vector's first tap on. */
struct rows {
    global const float *values;
    global const ushort *counts; /* in their place, if not NULL */
    int stride;
    vfloat black[2], factor[2]; /* of the even and the odd taps */
};

INLINE vfloat row_at(const struct rows *rows, int tap, int parity) {
    if (!rows->counts)
        return load_floats(rows->values + tap * rows->stride);
    const vfloat counts = CONVERT(*(global const unaligned_vushort *)(rows->counts + tap * rows->stride), float);
    return (counts - rows->black[parity]) * rows->factor[parity];
}

/* The share of the rows that are clipped, among every `period`-th from `phase` on. */
INLINE vfloat clipped_rows(const struct rows *rows, int phase, int period, struct tally green,
                           global const struct resample_uniforms *u, global const float *weights) {
    const vint all = green.low >= u->clipped, some = green.high >= u->clipped;
    if (!any_lane(some & ~all)) /* without a return of its own, Debian 13's PoCL aborts */
        return all ? (vfloat)1.0f : (vfloat)0.0f;
    vfloat share = 0.0f;
    ROLLED for (int tap = phase; tap < u->axis[1].taps; tap += period) {
        share += row_at(rows, tap, phase) >= u->clipped ? (vfloat)weights[tap] : (vfloat)0.0f;
    }
    return all ? 1.0f : some ? vclamp(share, 0.0f, 1.0f) : 0.0f;
}

/* Red (0) or blue (1), at offsets from the first column that `in` holds. */
INLINE vfloat gather_color(image in, int period, int color, global const struct resample_uniforms *u, vint columns,
                           int y) {
    if (period == 1 || !u->reads_counts)
        return gather_floats(address(in, period == 1 ? 2 * color : 0, in.at.x, y), columns);
    global const ushort *row = (global const ushort *)in.data + (y - in.at.y) * in.at.stride;
    vint counts = 0;
    FOR_LANES (i) {
        LANE(counts, i) = row[(uint)LANE(columns, i)];
    }
    const int site = (2 * u->red_y + u->red_x) ^ (3 * color);
    return (to_vfloat(counts) - u->black[site]) * u->factor[site];
}

/* The mean of that colour in clipping light under the main lobe: dimmer sites have next to no weight. */
INLINE vfloat bright_mean(image in, int period, int color, global const struct resample_uniforms *u,
                          global const float *data, int x, int y) {
    const int top = first_row(u, data, y);
    const vint first = first_column(in, u, data, x), phase = (first + in.at.x + u->red_x + color) & (period - 1);
    global const float *weights = row_weights(u, data, y);
    vfloat sum = 0.0f, total = FLT_MIN;
    ROLLED for (int tap = 0; tap < u->axis[0].taps; tap += period) {
        const vfloat across =
            vmax(phase != 0 ? column_weight(u, data, x, tap + period - 1) : column_weight(u, data, x, tap), 0.0f);
        if (!any_lane(across > 0.0f))
            continue;
        ROLLED for (int row = (top + u->red_y + color) & (period - 1); row < u->axis[1].taps; row += period) {
            if (!(weights[row] > 0.0f))
                continue;
            const vfloat value = gather_color(in, period, color, u, first + phase + tap, top + row);
            vfloat brightness = vclamp(value * u->per_bright[color], 0.01f, 1.0f);
            UNROLL for (int i = 0; i < 3; i++) brightness *= brightness;
            const vfloat weight = across * weights[row] * brightness;
            sum += weight * value;
            total += weight;
        }
    }
    return sum / total;
}

INLINE void note_partly_clipped(image out, vfloat share, image full, int period,
                                global const struct resample_uniforms *u, global const float *data, int x, int y) {
    const vint share_steps = mixed_share_steps(share);
    vuint note = as_vuint(share_steps);
    if (any_lane(share_steps != 0)) {
        ROLLED for (int color = 0; color < 2; color++) {
            const vfloat mean = bright_mean(full, period, color, u, data, x, y) * u->per_saturation[color];
            note |= as_vuint(mixed_color_steps(mean)) << (32 - MIXED_COLOR_BITS * (1 + color));
        }
    }
    store(out, MIXED_NOTE, x, y, as_vfloat(share_steps != 0 ? note : (vuint)0));
}

PASS(resample_height, struct resample_uniforms) {
    global const float *weights = row_weights(u, data, y);
    const int first = first_row(u, data, y);
    FOR_CHANNELS(c) {
        const struct rows rows = {address(in0, c, x, first), 0, in0.at.stride};
        struct tally tally = empty_tally();
        fetch_line((ulong)address(out, c, x + 8 * VECTOR_WIDTH, y));
        global const float *row = rows.values;
        ROLLED for (int tap = 0; tap < u->axis[1].taps; tap += 2) {
            UNROLL for (int k = 0; k < 2; k++, row += rows.stride) {
                fetch_line((ulong)(row + 4 * VECTOR_WIDTH)); /* too many rows for a CPU to follow by itself */
                tally_row(&tally, load_floats(row), weights[tap + k]);
            }
        }
        store(out, c, x, y, tally_result(tally));
        if (c == 1 && u->notes_clipping)
            store(out, 3, x, y, clipped_rows(&rows, 0, 1, tally, u, weights));
    }
}

PASS(resample_width, struct resample_uniforms) {
    ROLLED for (int c = 0; c < 3; c++) {
        struct tally tallies[1]; /* rusticl crashes on indexing what is no array */
        tally_columns(tallies, 1, in0, c, u, data, x, y);
        store(out, c, x, y, tally_result(tallies[0]));
    }
    if (u->notes_clipping)
        note_partly_clipped(out, clipped_share(1, in0, 3, u, data, x, y), in1, 1, u, data, x, y);
}

/* Gives red's rows, blue's rows, and the share of each column's green sites that are clipped. */
PASS(mosaic_height, struct resample_uniforms) {
    global const float *weights = row_weights(u, data, y);
    const int first = first_row(u, data, y), offset = (first - in0.at.y) * in0.at.stride + x - in0.at.x;
    struct rows rows = {in0.data + offset, u->reads_counts ? (global const ushort *)in0.data + offset : 0,
                        in0.at.stride};
    const vint is_odd = (lanes_from(x) & 1) != 0;
    UNROLL for (int k = 0; k < 2; k++) {
        const int site = 2 * ((first + k) & 1);
        rows.black[k] = is_odd ? (vfloat)u->black[site + 1] : (vfloat)u->black[site];
        rows.factor[k] = is_odd ? (vfloat)u->factor[site + 1] : (vfloat)u->factor[site];
    }
    struct tally tallies[2] = {empty_tally(), empty_tally()};
    ROLLED for (int tap = 0; tap < u->axis[1].taps; tap += 2) {
        UNROLL for (int k = 0; k < 2; k++) tally_row(&tallies[k], row_at(&rows, tap + k, k), weights[tap + k]);
    }
    UNROLL for (int k = 0; k < 2; k++) store(out, (first + k + u->red_y) & 1, x, y, tally_result(tallies[k]));
    if (u->notes_clipping) {
        vfloat clipped[2];
        UNROLL for (int k = 0; k < 2; k++) clipped[k] = clipped_rows(&rows, k, 2, tallies[k], u, weights);
        const vint green_is_odd = ((lanes_from(x) + first + u->red_x + u->red_y) & 1) == 0;
        store(out, 2, x, y, green_is_odd ? clipped[1] : clipped[0]);
    }
}

/* Gives red, the green in red's rows, the green in red's columns, blue, and the share of greens that are clipped. */
PASS(mosaic_width, struct resample_uniforms) {
    const vint swaps = ((first_column(in0, u, data, x) + in0.at.x + u->red_x) & 1) != 0;
    ROLLED for (int row = 0; row < 2; row++) {
        struct tally tallies[2];
        tally_columns(tallies, 2, in0, row, u, data, x, y);
        const vfloat even = tally_result(tallies[0]), odd = tally_result(tallies[1]);
        store(out, 2 * row, x, y, swaps ? odd : even);
        store(out, 2 * row + 1, x, y, swaps ? even : odd);
    }
    if (u->notes_clipping)
        store(out, 4, x, y, clipped_share(2, in0, 2, u, data, x, y));
}

/* Detail that is too fine for every other column raises the sites of one column and lowers those of the next; and
 * likewise for rows. That is false colour in red and blue, and the same amount shows as a difference between the
 * greens, with a sign that depends on the detail's direction. A regression over 3 x 3 pixels finds the sign.
 * Hue is also softened as much as a demosaic would, which takes away the same colour noise. */
INLINE void mosaic_colors(image sites, float hue_blur, int x, int y, vfloat *color) {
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
    const vfloat own = 1.0f - 9.0f * hue_blur, half_split = 0.5f * upright * (sum[1] - sum[2]);
    color[1] = (centre[1] + centre[2]) * 0.5f;
    const vfloat soft_split = own * 0.5f * upright * split + hue_blur * half_split;
    const vfloat green_detail = hue_blur * (9.0f * color[1] - green);
    UNROLL for (int c = 0; c < 3; c += 2) {
        const float sign = 1.0f - c;
        const int site = c + c / 2;
        const vfloat ratio = vclamp(sum[site] / vmax(green - sign * half_split, 0.1f * green), 0.01f, 2.0f);
        const vfloat sharp = centre[site] + ratio * sign * 0.5f * upright * split;
        const vfloat soft = own * centre[site] + hue_blur * sum[site] + ratio * (green_detail + sign * soft_split);
        const vfloat most = 0.25f * vabs(sharp) + 0.02f * vabs(color[1]); /* or a strong colour would bleed */
        color[c] = vclamp(soft, sharp - most, sharp + most);
    }
}

PASS(mosaic_merge, struct resample_uniforms) {
    vfloat color[3];
    if (u->conserves_light) {
        color[0] = load(in0, 0, x, y);
        color[1] = (load(in0, 1, x, y) + load(in0, 2, x, y)) * 0.5f;
        color[2] = load(in0, 3, x, y);
    } else {
        mosaic_colors(in0, u->hue_blur, x, y, color);
    }
    UNROLL for (int c = 0; c < 3; c++) store(out, c, x, y, color[c]);
    if (u->notes_clipping)
        note_partly_clipped(out, load(in0, 4, x, y), in1, 2, u, data, x, y);
}
#endif
