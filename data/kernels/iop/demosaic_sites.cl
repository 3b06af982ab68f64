/* Bayer mosaics. Each row alternates green sites and colour sites, red or blue. The edge-directed method works on
 * half-width images with one column for each such pair, so all lanes do the same work whatever the pattern's order. */
struct bayer_uniforms {
    int color_shift; /* row y has its colour sites in the columns of parity (y + color_shift) & 1 */
    int red_row;     /* the parity of the rows with red */
    float saturation[3];
    float gap_limit; /* the two greens may differ by about this share of their sum */
    /* If `width` is not 0, the mosaic is the source's 16-bit samples, which have no border and still need these: */
    int width, height;
    float black[4], factor[4], gain[4];
};

#ifdef __OPENCL_VERSION__
#include "kernels/iop/demosaic_shared.cl"

enum { COLOR_SITES, GREEN_SITES };

/* A site: its place in the half-width images, and the parity of its column in the picture. */
typedef struct {
    int x, y, column;
} bayer_site;

INLINE bayer_site color_site(global const struct bayer_uniforms *u, int x, int y) {
    const bayer_site at = {x, y, (y + u->color_shift) & 1};
    return at;
}

INLINE bayer_site green_site(global const struct bayer_uniforms *u, int x, int y) {
    const bayer_site at = {x, y, (y + u->color_shift + 1) & 1};
    return at;
}

/* The colour of row y's colour sites. */
INLINE int row_color(global const struct bayer_uniforms *u, int y) {
    return (y & 1) == u->red_row ? 0 : 2;
}

#ifdef SITES_IN_LOCAL_MEMORY
typedef local_image half_image;
#else
typedef image half_image;
#endif

/* The value dx, dy pixels from a site. */
INLINE vfloat beside(half_image from, int plane, bayer_site at, int dx, int dy) {
    const int shift = dx & 1 ? at.column : 0;
#ifdef SITES_IN_LOCAL_MEMORY
    return (local_address(from, 0, at.x, at.y) + shift)[(plane * from.height + dy) * from.width + (dx >> 1)];
#else
    return load_floats(address(from, plane, at.x + shift, at.y + dy) + (dx >> 1));
#endif
}

#endif
