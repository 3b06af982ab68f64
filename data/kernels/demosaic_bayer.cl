/* Bayer mosaics. Each row alternates green sites and colour sites, red or blue. The edge-directed method works on
 * half-width images with one column for each such pair, so all lanes do the same work whatever the pattern's order. */
struct bayer_uniforms {
    int color_shift; /* row y has its colour sites in the columns of parity (y + color_shift) & 1 */
    int red_row;     /* the parity of the rows with red */
};

#ifdef __OPENCL_VERSION__
#include "demosaic_shared.cl"

enum { COLOR_SITES, GREEN_SITES };

/* Differences below about this fraction of the level, such as between unequal greens, favour no direction. */
#define FLAT_FRACTION 0.02f

/* A site: its place in the half-width images, and the parity of its column in the picture. */
typedef struct {
    int x, y, column;
} site;

INLINE site color_site(global const struct bayer_uniforms *u, int x, int y) {
    const site at = {x, y, (y + u->color_shift) & 1};
    return at;
}

INLINE site green_site(global const struct bayer_uniforms *u, int x, int y) {
    const site at = {x, y, (y + u->color_shift + 1) & 1};
    return at;
}

/* The value dx, dy pixels from a site. */
INLINE vfloat beside(image from, int plane, site at, int dx, int dy) {
    return load_floats(address(from, plane, at.x + (dx & 1 ? at.column : 0), at.y + dy) + (dx >> 1));
}

/* The sample dx, dy pixels from a colour site. */
INLINE vfloat sample_beside(image sites, site at, int dx, int dy) {
    return beside(sites, (dx + dy) & 1 ? GREEN_SITES : COLOR_SITES, at, dx, dy);
}

/* Right, left, down and up. */
INLINE int step_x(int side) {
    return side == 0 ? 1 : side == 1 ? -1 : 0;
}

INLINE int step_y(int side) {
    return step_x(side - 2);
}

/* Turns four costs into weights that go as 1 / cost, or its square, and sum to 1. */
INLINE void costs_to_weights(vfloat *w, bool squared) {
    const vfloat least = vmin(vmin(w[0], w[1]), vmin(w[2], w[3]));
    UNROLL for (int i = 0; i < 4; i++) {
        const vfloat ratio = least / w[i];
        w[i] = squared ? ratio * ratio : ratio;
    }
    const vfloat scale = 1.0f / ((w[0] + w[1]) + (w[2] + w[3]));
    UNROLL for (int i = 0; i < 4; i++) {
        w[i] *= scale;
    }
}

/* Equal values give exactly that value. */
INLINE vfloat weighted_mean(const vfloat *w, const vfloat *v) {
    return v[0] + (w[1] * (v[1] - v[0]) + w[2] * (v[2] - v[0]) + w[3] * (v[3] - v[0]));
}

/* A colour at a site: its mean around the site, plus the detail that green shows there. */
INLINE vfloat guided_mean(const vfloat *w, const vfloat *colors, vfloat green_mean, vfloat green) {
    const vfloat mean = weighted_mean(w, colors), detail = green - green_mean;
    return mean + detail_gain(mean, green_mean, detail) * detail;
}

/* in0: the mosaic. */
PASS(bayer_split, struct bayer_uniforms) {
    const int column = color_site(u, x, y).column;
    vfloat even, odd;
    load_alternating(in0, 0, 2 * x, y, &even, &odd);
    store(out, column ? GREEN_SITES : COLOR_SITES, x, y, even);
    store(out, column ? COLOR_SITES : GREEN_SITES, x, y, odd);
}

/* How much the samples, and the difference between their two colours, change along an axis over 3 x 3 sites. */
INLINE vfloat roughness(image sites, site at, bool vertical) {
    vfloat sum = 0.0f;
    UNROLL for (int line = -1; line <= 1; line++) {
        vfloat samples[7], slopes[5];
        UNROLL for (int i = 0; i < 7; i++) {
            samples[i] = vertical ? sample_beside(sites, at, line, i - 3) : sample_beside(sites, at, i - 3, line);
        }
        UNROLL for (int i = 0; i < 5; i++) {
            slopes[i] = samples[i + 2] - samples[i];
        }
        UNROLL for (int i = 1; i < 4; i++) {
            sum += vabs(slopes[i - 1] + slopes[i + 1] - 2.0f * slopes[i]) + vabs(slopes[i]);
        }
    }
    return sum;
}

/* in0: the split samples. Gives the horizontal and the vertical roughness at the colour sites. */
PASS(bayer_roughness, struct bayer_uniforms) {
    const site at = color_site(u, x, y);
    vfloat level = 2.0f * vabs(sample_beside(in0, at, 0, 0));
    UNROLL for (int side = 0; side < 4; side++) {
        level += vabs(sample_beside(in0, at, step_x(side), step_y(side)));
    }
    const vfloat least = level * (1.5f * FLAT_FRACTION) + DEMOSAIC_TINY;
    const vfloat horizontal = roughness(in0, at, false), vertical = roughness(in0, at, true);
    store(out, 0, x, y, horizontal + least);
    store(out, 1, x, y, vertical + least);
}

/* in0: the split samples; in1: roughness. Gives green at the colour sites, from one estimate for each side. */
PASS(bayer_green, struct bayer_uniforms) {
    const site at = color_site(u, x, y);
    const vfloat own = sample_beside(in0, at, 0, 0);
    vfloat w[4], greens[4], details[4];
    UNROLL for (int side = 0; side < 4; side++) {
        const int dx = step_x(side), dy = step_y(side);
        const vfloat next = sample_beside(in0, at, dx, dy);
        w[side] = beside(in1, side / 2, at, 0, 0) + beside(in1, side / 2, at, 2 * dx, 2 * dy);
        greens[side] =
            next + 0.1f * (sample_beside(in0, at, -dx, -dy) + sample_beside(in0, at, 3 * dx, 3 * dy) - 2.0f * next);
        details[side] = own - sample_beside(in0, at, 2 * dx, 2 * dy);
    }
    costs_to_weights(w, true);
    const vfloat mean = weighted_mean(w, greens), detail = 0.47f * weighted_mean(w, details);
    store(out, 0, x, y, mean + detail_gain(mean, own - 1.5f * detail, detail) * detail);
}

/* in0: the split samples; in1: green at the colour sites. Gives blue at the red sites and red at the blue ones. */
PASS(bayer_opposite, struct bayer_uniforms) {
    const site at = color_site(u, x, y);
    const vfloat green = beside(in1, 0, at, 0, 0);
    vfloat w[4], colors[4], greens[4], level = 4.0f * vabs(green);
    UNROLL for (int corner = 0; corner < 4; corner++) {
        const int dx = corner & 1 ? 1 : -1, dy = corner & 2 ? 1 : -1;
        colors[corner] = sample_beside(in0, at, dx, dy);
        greens[corner] = beside(in1, 0, at, dx, dy);
        level += vabs(colors[corner]);
    }
    const vfloat least = level * (FLAT_FRACTION / 8) + DEMOSAIC_TINY;
    UNROLL for (int corner = 0; corner < 4; corner++) {
        const vfloat hue_change = (colors[corner] - greens[corner]) - (colors[3 - corner] - greens[3 - corner]);
        w[corner] = least + vabs(greens[corner] - green) + vabs(hue_change);
    }
    costs_to_weights(w, false);
    store(out, 0, x, y, guided_mean(w, colors, weighted_mean(w, greens), green));
}

INLINE void store_pair(image to, int plane, site green_at, vfloat at_green, vfloat at_color) {
    if (green_at.column)
        store_alternating(to, plane, 2 * green_at.x, green_at.y, at_color, at_green);
    else
        store_alternating(to, plane, 2 * green_at.x, green_at.y, at_green, at_color);
}

/* in0: the split samples; in1, in2 and in3: roughness, green and the opposite colour at the colour sites. Adds red and
 * blue at the green sites, and gives the picture. */
PASS(bayer_finish, struct bayer_uniforms) {
    const site at = green_site(u, x, y);
    const vfloat green = load(in0, GREEN_SITES, x, y);
    vfloat w[4], greens[4], row_colors[4], column_colors[4];
    UNROLL for (int side = 0; side < 4; side++) {
        const int dx = step_x(side), dy = step_y(side);
        const vfloat sampled = beside(in0, COLOR_SITES, at, dx, dy), opposite = beside(in3, 0, at, dx, dy);
        w[side] = vabs(beside(in0, GREEN_SITES, at, 2 * dx, 2 * dy) - green) +
                  beside(in1, side / 2, at, dx, dy) * (1.0f / 32);
        greens[side] = beside(in2, 0, at, dx, dy);
        row_colors[side] = dx ? sampled : opposite;
        column_colors[side] = dx ? opposite : sampled;
    }
    costs_to_weights(w, true);
    const vfloat green_mean = weighted_mean(w, greens);
    const int row_plane = (y & 1) == u->red_row ? 0 : 2;
    store_pair(out, row_plane, at, guided_mean(w, row_colors, green_mean, green), load(in0, COLOR_SITES, x, y));
    store_pair(out, 1, at, green, load(in2, 0, x, y));
    store_pair(out, 2 - row_plane, at, guided_mean(w, column_colors, green_mean, green), load(in3, 0, x, y));
}

/* in0: the split samples. Gives them with the greens of red rows and of blue rows brought to one level. A gap between
 * the two counts as the sensor's fault only while it is small, and stands out from the texture around it. */
PASS(bayer_match_greens, struct bayer_uniforms) {
    const site at = green_site(u, x, y);
    const vfloat green = load(in0, GREEN_SITES, x, y), corner = beside(in0, GREEN_SITES, at, 1, 1);
    /* The two windows have the same spread, so that a curved surface shows no gap. */
    vfloat own = 0.0f, other = 0.0f, texture = 0.0f;
    UNROLL for (int dy = -3; dy <= 3; dy++) {
        UNROLL for (int dx = dy & 1 ? -3 : -2; dx <= 3; dx += 2) {
            const vfloat sample = beside(in0, GREEN_SITES, at, dx, dy);
            if (dy & 1) {
                other += (sample - corner) * ((dx * dx == 1 ? 7 : 1) * (dy * dy == 1 ? 7 : 1) / 256.0f);
            } else {
                own += (sample - green) * ((dx ? 1 : 2) * (dy ? 1 : 2) / 16.0f);
                texture += vabs(sample - green);
            }
        }
    }
    const vfloat gap = (green - corner) + (own - other), size = vabs(gap) + DEMOSAIC_TINY;
    const vfloat busy = texture / (16.0f * size);
    const vfloat large = size / (0.1f * (vabs(green) + vabs(corner)) + DEMOSAIC_TINY), larger = large * large;
    store(out, COLOR_SITES, x, y, load(in0, COLOR_SITES, x, y));
    store(out, GREEN_SITES, x, y, green - 0.5f * gap / (1.0f + busy * busy + larger * larger));
}

/* in0: the mosaic. The linear filters of Malvar, He and Cutler (2004): a colour's bilinear mean, corrected by the
 * curvature of the site's own colour. */
PASS(bayer_linear, struct bayer_uniforms) {
    const vfloat own = load(in0, 0, x, y), twice = 2.0f * own;
    const vfloat row = 0.5f * (load(in0, 0, x - 1, y) + load(in0, 0, x + 1, y));
    const vfloat column = 0.5f * (load(in0, 0, x, y - 1) + load(in0, 0, x, y + 1));
    const vfloat corners = 0.25f * ((load(in0, 0, x - 1, y - 1) + load(in0, 0, x + 1, y - 1)) +
                                    (load(in0, 0, x - 1, y + 1) + load(in0, 0, x + 1, y + 1)));
    const vfloat row_peak = twice - (load(in0, 0, x - 2, y) + load(in0, 0, x + 2, y));
    const vfloat column_peak = twice - (load(in0, 0, x, y - 2) + load(in0, 0, x, y + 2));
    const vfloat peak = row_peak + column_peak, corner_peak = 0.5f * (own - corners);

    const vint is_color = (lanes_from(x) & 1) == color_site(u, x, y).column;
    const int row_plane = (y & 1) == u->red_row ? 0 : 2;
    store(out, row_plane, x, y, is_color ? own : row + (corner_peak + 0.125f * row_peak - 0.0625f * column_peak));
    store(out, 1, x, y, is_color ? 0.5f * (row + column) + 0.125f * peak : own);
    store(out, 2 - row_plane, x, y,
          is_color ? corners + 0.1875f * peak : column + (corner_peak + 0.125f * column_peak - 0.0625f * row_peak));
}
#endif
