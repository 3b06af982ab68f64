/* The edge-directed Bayer method at one pair of sites: green first, then red and blue guided by it. */
#include "kernels/iop/demosaic_sites.cl"

/* Differences below about this fraction of the level, such as between unequal greens, favour no direction. */
#define FLAT_FRACTION 0.02f

/* The sample dx, dy pixels from a colour site. */
INLINE vfloat sample_beside(half_image sites, bayer_site at, int dx, int dy) {
    return beside(sites, (dx + dy) & 1 ? GREEN_SITES : COLOR_SITES, at, dx, dy);
}

/* Right, left, down and up. */
INLINE int step_x(int side) {
    return side == 0 ? 1 : side == 1 ? -1 : 0;
}

INLINE int step_y(int side) {
    return step_x(side - 2);
}

/* Four weights, and their total. A CPU waits long for a division, so sums are used as they are for as long as possible,
 * and `share` is worked out meanwhile. */
typedef struct {
    vfloat of[4], total, share;
} weights;

/* Weights that go as 1 / cost, or its square. The largest is 1. */
INLINE weights weigh(const vfloat *costs, bool squared) {
    const vfloat least = vmin(vmin(costs[0], costs[1]), vmin(costs[2], costs[3]));
    weights w;
    UNROLL for (int i = 0; i < 4; i++) {
        const vfloat ratio = least / costs[i];
        w.of[i] = squared ? ratio * ratio : ratio;
    }
    w.total = (w.of[0] + w.of[1]) + (w.of[2] + w.of[3]);
    w.share = 1.0f / w.total;
    return w;
}

/* The weighted sum of the values' differences from the first. So equal values have exactly that value as their mean. */
INLINE vfloat weighted_spread(const weights *w, const vfloat *v) {
    return vmad(w->of[3], v[3] - v[0], vmad(w->of[1], v[1] - v[0], w->of[2] * (v[2] - v[0])));
}

/* How much of a guide colour's detail belongs in another colour. Under shading that is the ratio of their levels; this
 * follows the ratio near 1, and stays within 0..2 for any levels, zero and negative ones included.
 *
 * In a noisy shadow the levels are mostly noise, the same noise as the detail's, and their product would shift the mean
 * colour. So the gain goes to 1 where the levels are small beside `noise`: a share of the roughness along the smoother
 * axis, which an edge does not raise. */
INLINE vfloat detail_gain(vfloat level, vfloat guide_level, vfloat noise) {
    return 1.0f + (level - guide_level) / (vabs(level) + vabs(guide_level) + noise);
}

/* A colour at a site: its weighted mean around the site, plus the `detail` of a guide whose level there is `guide`.
 * Those two, like `noise`, come multiplied by the weights' total. */
INLINE vfloat guided_mean(const weights *w, const vfloat *colors, vfloat guide, vfloat detail, vfloat noise,
                          float saturation) {
    const vfloat spread = weighted_spread(w, colors), mean = vmad(spread, w->share, colors[0]);
    const vfloat gain = detail_gain(vmad(colors[0], w->total, spread), guide, noise);
    return keep_saturated(vmad(gain, detail * w->share, mean), mean, saturation);
}

/* Red or blue, guided by the `green` at the site and the `greens` around it. */
INLINE vfloat guided_by_green(const weights *w, const vfloat *colors, const vfloat *greens, vfloat green, vfloat noise,
                              float saturation) {
    const vfloat spread = weighted_spread(w, greens);
    return guided_mean(w, colors, vmad(greens[0], w->total, spread), vmad(green - greens[0], w->total, -spread),
                       noise * w->total, saturation);
}

INLINE vfloat least_roughness(half_image rough, bayer_site at) {
    return vmin(beside(rough, 0, at, 0, 0), beside(rough, 1, at, 0, 0));
}

/* How much the samples, and the difference between their two colours, change along an axis over 3 x 3 sites. */
INLINE vfloat roughness(half_image sites, bayer_site at, bool vertical) {
    vfloat sum = 0.0f;
    UNROLL for (int line = -1; line <= 1; line++) {
        vfloat samples[7];
        UNROLL for (int i = 0; i < 7; i++) {
            samples[i] = vertical ? sample_beside(sites, at, line, i - 3) : sample_beside(sites, at, i - 3, line);
        }
        UNROLL for (int i = 2; i < 5; i++) {
            const vfloat slope = samples[i + 1] - samples[i - 1];
            sum += vabs(vmad(-2.0f, slope, samples[i + 2] - samples[i - 2])) + vabs(slope);
        }
    }
    return sum;
}

/* The horizontal and the vertical roughness at a colour site. */
INLINE void find_roughness(half_image sites, bayer_site at, vfloat *along) {
    vfloat level = 2.0f * vabs(sample_beside(sites, at, 0, 0));
    UNROLL for (int side = 0; side < 4; side++) {
        level += vabs(sample_beside(sites, at, step_x(side), step_y(side)));
    }
    const vfloat least = level * (1.5f * FLAT_FRACTION) + DEMOSAIC_TINY;
    along[0] = roughness(sites, at, false) + least;
    along[1] = roughness(sites, at, true) + least;
}

/* Green at a colour site, from one estimate for each side. */
INLINE vfloat find_green(half_image sites, half_image rough, global const struct bayer_uniforms *u, bayer_site at) {
    const vfloat own = sample_beside(sites, at, 0, 0);
    vfloat costs[4], greens[4], details[4];
    UNROLL for (int side = 0; side < 4; side++) {
        const int dx = step_x(side), dy = step_y(side);
        const vfloat next = sample_beside(sites, at, dx, dy);
        costs[side] = beside(rough, side / 2, at, 0, 0) + beside(rough, side / 2, at, 2 * dx, 2 * dy);
        greens[side] =
            next + 0.1f * (sample_beside(sites, at, -dx, -dy) + sample_beside(sites, at, 3 * dx, 3 * dy) - 2.0f * next);
        details[side] = own - sample_beside(sites, at, 2 * dx, 2 * dy);
    }
    const weights w = weigh(costs, true);
    const vfloat detail =
        0.47f * (w.of[0] * details[0] + w.of[1] * details[1] + w.of[2] * details[2] + w.of[3] * details[3]);
    const vfloat noise = 0.6f * least_roughness(rough, at) * w.total;
    return guided_mean(&w, greens, own * w.total - 1.5f * detail, detail, noise, u->saturation[1]);
}

/* Blue at a red site, or red at a blue one. */
INLINE vfloat find_opposite(half_image sites, half_image found_green, half_image rough,
                            global const struct bayer_uniforms *u, bayer_site at) {
    const vfloat green = beside(found_green, 0, at, 0, 0);
    vfloat costs[4], colors[4], greens[4], level = 4.0f * vabs(green);
    UNROLL for (int corner = 0; corner < 4; corner++) {
        const int dx = corner & 1 ? 1 : -1, dy = corner & 2 ? 1 : -1;
        colors[corner] = sample_beside(sites, at, dx, dy);
        greens[corner] = beside(found_green, 0, at, dx, dy);
        level += vabs(colors[corner]);
    }
    const vfloat least = level * (FLAT_FRACTION / 8) + DEMOSAIC_TINY;
    UNROLL for (int corner = 0; corner < 4; corner++) {
        const vfloat hue_change = (colors[corner] - greens[corner]) - (colors[3 - corner] - greens[3 - corner]);
        costs[corner] = least + vabs(greens[corner] - green) + vabs(hue_change);
    }
    const weights w = weigh(costs, false);
    const vfloat noise = 0.15f * least_roughness(rough, at);
    return guided_by_green(&w, colors, greens, green, noise, u->saturation[2 - row_color(u, at.y)]);
}

INLINE void store_pair(image to, int plane, bayer_site green_at, vfloat at_green, vfloat at_color) {
    if (green_at.column)
        store_alternating(to, plane, 2 * green_at.x, green_at.y, at_color, at_green);
    else
        store_alternating(to, plane, 2 * green_at.x, green_at.y, at_green, at_color);
}

/* Adds red and blue at the green site, and stores both pixels. */
INLINE void finish_pair(half_image sites, half_image rough, half_image found_green, half_image found_opposite,
                        image out, global const struct bayer_uniforms *u, int x, int y) {
    const bayer_site at = green_site(u, x, y);
    const vfloat green = beside(sites, GREEN_SITES, at, 0, 0);
    vfloat costs[4], greens[4], row_colors[4], column_colors[4];
    UNROLL for (int side = 0; side < 4; side++) {
        const int dx = step_x(side), dy = step_y(side);
        const vfloat sampled = beside(sites, COLOR_SITES, at, dx, dy), opposite = beside(found_opposite, 0, at, dx, dy);
        costs[side] = vabs(beside(sites, GREEN_SITES, at, 2 * dx, 2 * dy) - green) +
                      beside(rough, side / 2, at, dx, dy) * (1.0f / 32);
        greens[side] = beside(found_green, 0, at, dx, dy);
        row_colors[side] = dx ? sampled : opposite;
        column_colors[side] = dx ? opposite : sampled;
    }
    const weights w = weigh(costs, true);
    const vfloat noise = 0.4f * vmin(beside(rough, 0, at, 1, 0), beside(rough, 1, at, 0, 1));
    const int row_plane = row_color(u, y);
    store_pair(out, row_plane, at, guided_by_green(&w, row_colors, greens, green, noise, u->saturation[row_plane]),
               beside(sites, COLOR_SITES, at, 0, 0));
    store_pair(out, 1, at, green, beside(found_green, 0, at, 0, 0));
    store_pair(out, 2 - row_plane, at,
               guided_by_green(&w, column_colors, greens, green, noise, u->saturation[2 - row_plane]),
               beside(found_opposite, 0, at, 0, 0));
}
