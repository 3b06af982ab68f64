/* Any repeating mosaic. What differs from site to site comes from tables whose rows are laid out as the pattern's, and
 * run on for long enough that a vector can be loaded from any column.
 *
 * The colours that a site lacks are its "missing" ones, numbered in rising order. */
enum {
    PATTERN_MARGIN = 8, /* the farthest that a kernel reaches */
    PATTERN_LANES = 16,
    NEAR_NEIGHBOURS = 12,
    ALL_NEIGHBOURS = 20
};

struct pattern_layout {
    int width, height;
    int colors, stride; /* in data: each site's colour as a float, with PATTERN_MARGIN more sites all round */
};

struct filter_uniforms {
    struct pattern_layout layout;
    int reach;
    int cover;   /* within this reach of any site, every colour has a sample */
    int weights; /* in data: [pattern row][tap][filter][missing colour][width + PATTERN_LANES] */
};

/* A refinement adds up four corrections. Their gains go from the first number, in grey, to the second, in a fully
 * saturated colour. */
struct refine_gains {
    float to_samples[2]; /* toward the neighbours' samples, plus the detail of the site's own colour */
    float to_all[2];     /* the same, counting the neighbours' estimates too */
    float to_fit[2];     /* from the detail that the colours' levels imply to what a line through the samples does */
    float softening[2];  /* takes detail away */
};

struct refine_uniforms {
    struct pattern_layout layout;
    int neighbours;
    float saturation[3];
    struct refine_gains green, other;
};

struct four_color_uniforms {
    float limit;
    float to_srgb[3][4];
};

#ifdef __OPENCL_VERSION__
#include "demosaic_shared.cl"

/* A loop of at most four rounds. One whose bound is an argument is not unrolled, even after inlining. */
#define FOR_FEW(i, count) UNROLL for (int i = 0; i < 4; i++) if (i < (count))

INLINE int wrap(int value, int period) {
    const int rest = value % period;
    return rest < 0 ? rest + period : rest;
}

INLINE global const float *site_colors(global const float *data, global const struct pattern_layout *layout, int x,
                                       int y) {
    return data + layout->colors + (wrap(y, layout->height) + PATTERN_MARGIN) * layout->stride +
           (wrap(x, layout->width) + PATTERN_MARGIN);
}

INLINE vfloat of_color(const vfloat *values, int count, vfloat color) {
    vfloat value = values[0];
    FOR_FEW(c, count) {
        value = color == (float)c ? values[c] : value;
    }
    return value;
}

INLINE vfloat of_missing(const vfloat *values, int missing, vfloat own_color) {
    return own_color > (float)missing ? values[missing] : values[missing + 1];
}

INLINE void store_colors(image to, int first_plane, int x, int y, int count, vfloat own_color, vfloat own,
                         const vfloat *missing) {
    FOR_FEW(c, count) {
        const vfloat estimate = own_color > (float)c ? missing[c < count - 1 ? c : 0] : missing[c ? c - 1 : 0];
        store(to, first_plane + c, x, y, own_color == (float)c ? own : estimate);
    }
}

/* Gives `count` planes for each filter. The filters see each sample's difference from one nearby sample of its colour,
 * so that a flat field passes without rounding. */
INLINE void apply_filters(image mosaic, image out, global const struct filter_uniforms *u, global const float *data,
                          int x, int y, int count, int filters) {
    global const float *colors = site_colors(data, &u->layout, x, y), *samples = address(mosaic, 0, x, y);
    vfloat bases[4] = {0.0f, 0.0f, 0.0f, 0.0f}, sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    ROLLED for (int dy = -u->cover; dy <= u->cover; dy++) {
        ROLLED for (int dx = -u->cover; dx <= u->cover; dx++) {
            const vfloat color = load_floats(colors + dy * u->layout.stride + dx);
            const vfloat sample = load_floats(samples + dy * mosaic.at.stride + dx);
            FOR_FEW(c, count) {
                bases[c] = color == (float)c ? sample : bases[c];
            }
        }
    }
    const int outputs = filters * (count - 1), side = 2 * u->reach + 1, length = u->layout.width + PATTERN_LANES;
    global const float *weights =
        data + u->weights + wrap(y, u->layout.height) * side * side * outputs * length + wrap(x, u->layout.width);
    ROLLED for (int dy = -u->reach; dy <= u->reach; dy++) {
        ROLLED for (int dx = -u->reach; dx <= u->reach; dx++, weights += outputs * length) {
            const vfloat change = load_floats(samples + dy * mosaic.at.stride + dx) -
                                  of_color(bases, count, load_floats(colors + dy * u->layout.stride + dx));
            FOR_FEW(i, outputs) {
                sums[i] += load_floats(weights + i * length) * change;
            }
        }
    }
    const vfloat own_color = load_floats(colors), own = load_floats(samples);
    FOR_FEW(i, outputs) {
        sums[i] += of_missing(bases, i % (count - 1), own_color);
    }
    FOR_FEW(filter, filters) {
        store_colors(out, filter * count, x, y, count, own_color, own, sums + filter * (count - 1));
    }
}

PASS(pattern_linear, struct filter_uniforms) {
    apply_filters(in0, out, u, data, x, y, 3, 1);
}

PASS(pattern_linear_four, struct filter_uniforms) {
    apply_filters(in0, out, u, data, x, y, 4, 1);
}

/* Gives two pictures: one that is right for horizontal edges, and one for vertical edges. */
PASS(pattern_directed, struct filter_uniforms) {
    apply_filters(in0, out, u, data, x, y, 3, 2);
}

/* in0: the two directed pictures. Gives how much each changes, mostly in hue, along its own direction. */
PASS(pattern_roughness, void) {
    UNROLL for (int vertical = 0; vertical < 2; vertical++) {
        vfloat change[3], level = 0.0f;
        UNROLL for (int c = 0; c < 3; c++) {
            const vfloat after = load(in0, 3 * vertical + c, x + !vertical, y + vertical);
            const vfloat before = load(in0, 3 * vertical + c, x - !vertical, y - vertical);
            change[c] = after - before;
            level += vabs(after) + vabs(before);
        }
        store(out, vertical, x, y,
              vabs(change[0] - change[1]) + vabs(change[2] - change[1]) +
                  0.2f * vabs(change[0] + change[1] + change[2]) + 0.002f * level + DEMOSAIC_TINY);
    }
}

/* in0: the two directed pictures; in1: their roughness. */
PASS(pattern_blend, void) {
    vfloat rough[2] = {0.0f, 0.0f};
    UNROLL for (int i = 0; i < 18; i++) {
        rough[i / 9] += load(in1, i / 9, x + i % 3 - 1, y + i / 3 % 3 - 1);
    }
    const vfloat ratio = rough[1] / rough[0], squared = ratio * ratio;
    const vfloat vertical = 1.0f / (1.0f + squared * squared);
    UNROLL for (int c = 0; c < 3; c++) {
        store(out, c, x, y, vmix(load(in0, c, x, y), load(in0, 3 + c, x, y), vertical));
    }
}

/* Nearest first. */
constant int neighbour_offsets[ALL_NEIGHBOURS][2] = {{1, 0},   {-1, 0},  {0, 1},  {0, -1}, {1, 1},  {-1, 1}, {1, -1},
                                                     {-1, -1}, {2, 0},   {-2, 0}, {0, 2},  {0, -2}, {2, 1},  {-2, 1},
                                                     {2, -1},  {-2, -1}, {1, 2},  {-1, 2}, {1, -2}, {-1, -2}};
/* By fours: 1 / distance squared. */
constant float neighbour_weights[ALL_NEIGHBOURS / 4] = {1.0f, 0.5f, 0.25f, 0.2f, 0.2f};

/* Sets `change` to neighbour i's difference from `centre`, and returns its size, in which hue counts most. */
INLINE vfloat neighbour_change(image picture, int x, int y, int i, const vfloat *centre, vfloat *change) {
    const int offset = neighbour_offsets[i][1] * picture.at.stride + neighbour_offsets[i][0];
    UNROLL for (int c = 0; c < 3; c++) {
        change[c] = load_floats(address(picture, c, x, y) + offset) - centre[c];
    }
    return vabs(change[0]) + vabs(change[1]) + vabs(change[2]) +
           7.0f * (vabs(change[0] - change[1]) + vabs(change[2] - change[1]));
}

/* Weighted sums over the neighbours that sampled one missing colour, of their differences from the site: in that
 * colour, and in the site's own, the guide. */
typedef struct {
    vfloat weight, color, guide, guide_squared, product;
} moments;

INLINE vfloat refine_gain(global const float *green, global const float *other, vint is_green, vfloat saturation) {
    return is_green ? vmix(green[0], green[1], saturation) : vmix(other[0], other[1], saturation);
}

/* in0: a picture that holds the mosaic's samples. Estimates the rest again, from the neighbours of like colour. */
PASS(pattern_refine, struct refine_uniforms) {
    global const float *colors = site_colors(data, &u->layout, x, y);
    const vfloat centre[3] = {load(in0, 0, x, y), load(in0, 1, x, y), load(in0, 2, x, y)};
    const vfloat own_color = load_floats(colors), own = of_color(centre, 3, own_color);
    const vfloat level = vabs(centre[0]) + vabs(centre[1]) + vabs(centre[2]);
    vfloat change[3], usual = level * 0.1f + DEMOSAIC_TINY;
    UNROLL for (int i = 0; i < 4; i++) {
        usual += neighbour_change(in0, x, y, i, centre, change);
    }
    const vfloat per_usual = 3.0f / usual;

    /* The site itself has a small weight, so that it stays as it is where no sample is like it. */
    moments sums[2] = {{1e-3f, 0.0f, 0.0f, 0.0f, 0.0f}, {1e-3f, 0.0f, 0.0f, 0.0f, 0.0f}};
    vfloat all_weight = 0.0f, all[3] = {0.0f, 0.0f, 0.0f};
    ROLLED for (int i = 0; i < u->neighbours; i++) {
        const vfloat distance = neighbour_change(in0, x, y, i, centre, change) * per_usual;
        const vfloat spread = 1.0f + distance * distance, weight = neighbour_weights[i / 4] / (spread * spread);
        const vfloat color = load_floats(colors + neighbour_offsets[i][1] * u->layout.stride + neighbour_offsets[i][0]);
        const vfloat guide = of_color(change, 3, own_color);
        all_weight += weight;
        UNROLL for (int c = 0; c < 3; c++) {
            all[c] += weight * change[c];
        }
        UNROLL for (int m = 0; m < 2; m++) {
            const vfloat wanted = own_color > (float)m ? (vfloat)m : (vfloat)(m + 1);
            const vfloat w = color == wanted ? weight : 0.0f, value = of_missing(change, m, own_color);
            const vfloat weighted_guide = w * guide;
            sums[m].weight += w;
            sums[m].color += w * value;
            sums[m].guide += weighted_guide;
            sums[m].guide_squared += weighted_guide * guide;
            sums[m].product += weighted_guide * value;
        }
    }

    const vfloat limits[3] = {u->saturation[0], u->saturation[1], u->saturation[2]};
    vfloat mean[3], missing[2];
    UNROLL for (int c = 0; c < 3; c++) {
        all[c] *= 1.0f / all_weight;
        mean[c] = centre[c] + all[c];
    }
    const vfloat high = vmax(vmax(mean[0], mean[1]), mean[2]), low = vmin(vmin(mean[0], mean[1]), mean[2]);
    const vfloat saturation = vmin((high - low) / (vmax(high, -low) + 0.01f * usual), 1.0f);
    UNROLL for (int m = 0; m < 2; m++) {
        const vfloat scale = 1.0f / sums[m].weight, before = of_missing(centre, m, own_color);
        const vfloat color = sums[m].color * scale, guide = sums[m].guide * scale,
                     power = sums[m].guide_squared * scale;
        const vfloat gain = detail_gain(before + color, own + guide, guide);
        /* The least-squares slope of colour on guide, less `gain`, and drawn toward it. */
        const vfloat variance = power - guide * guide, covariance = sums[m].product * scale - guide * color;
        const vfloat excess = (covariance - gain * variance) /
                              (variance + 0.3f * power + 1e-5f * level * level + DEMOSAIC_TINY * DEMOSAIC_TINY);
        const vint is_green = own_color == 2.0f * m;
        const vfloat step =
            refine_gain(u->green.to_samples, u->other.to_samples, is_green, saturation) * (color - gain * guide) +
            refine_gain(u->green.to_all, u->other.to_all, is_green, saturation) *
                (of_missing(all, m, own_color) - gain * of_color(all, 3, own_color)) -
            refine_gain(u->green.to_fit, u->other.to_fit, is_green, saturation) * excess * guide +
            refine_gain(u->green.softening, u->other.softening, is_green, saturation) * gain * guide;
        /* The squares overflow for samples beyond 1e18. */
        const vfloat after = vabs(step) < MAXFLOAT ? before + step : before;
        missing[m] = keep_saturated(after, before + color, of_missing(limits, m, own_color));
    }
    store_colors(out, 0, x, y, 3, own_color, own, missing);
}

PASS(monochrome_to_rgb, void) {
    UNROLL for (int c = 0; c < 3; c++) {
        store(out, c, x, y, load(in0, 0, x, y));
    }
}

/* in0: four colours. They saturate at different levels, and a matrix would tint a blown area unless all stop at one. */
PASS(four_colors_to_srgb, struct four_color_uniforms) {
    const vfloat first = vmin(load(in0, 0, x, y), u->limit);
    vfloat rgb[3] = {first, first, first};
    UNROLL for (int c = 1; c < 4; c++) {
        /* Each row sums to 1, so working on differences keeps grey exact. */
        const vfloat difference = vmin(load(in0, c, x, y), u->limit) - first;
        UNROLL for (int i = 0; i < 3; i++) {
            rgb[i] += u->to_srgb[i][c] * difference;
        }
    }
    UNROLL for (int i = 0; i < 3; i++) {
        store(out, i, x, y, rgb[i]);
    }
}
#endif
