/* Plans the demosaic of a Bayer mosaic. */
#include "iop/demosaic/demosaic.h"

#include <string.h>

#include "kernels/iop/demosaic_sites.cl"

static struct rd_rect pixels_of_pairs(const void *context, struct rd_rect r) {
    (void)context;
    return (struct rd_rect){2 * r.x, r.y, 2 * r.width, r.height};
}

/* Of a source, which has no border: a rectangle of the mosaic with the sites that mirror its outer part. */
struct mirrored {
    struct rd_input mosaic;
    int width, height;
};

static struct rd_rect mirrored_footprint(const void *context, struct rd_rect r) {
    const struct mirrored *mirrored = context;
    r = rd_input_footprint(&mirrored->mosaic, r);
    int right = r.x + r.width, bottom = r.y + r.height;
    rd_inside_span(&r.x, &right, mirrored->width, 2);
    rd_inside_span(&r.y, &bottom, mirrored->height, 2);
    return rd_rect_between(r.x, r.y, right, bottom);
}

/* Where the source's samples need no more than levels and gains, the demosaic applies those as it reads. */
static void try_counts(const struct rd_graph *graph, const struct rd_image *image, struct bayer_uniforms *u) {
    const struct rd_site_levels *levels = &image->sites;
    if (graph->is_unfused || levels->balanced != image->node || image->width < 2 || image->height < 2)
        return;
    u->width = image->width;
    u->height = image->height;
    memcpy(u->black, levels->black, sizeof u->black);
    memcpy(u->factor, levels->factor, sizeof u->factor);
    memcpy(u->gain, levels->gain, sizeof u->gain);
}

static struct rd_input or_counts(struct rd_graph *graph, const struct rd_image *image, const struct bayer_uniforms *u,
                                 struct rd_input mosaic) {
    const struct mirrored mirrored = {mosaic, u->width, u->height};
    return u->width ? (struct rd_input){image->sites.source, .footprint = mirrored_footprint,
                                        .context = rd_keep(graph, &mirrored, sizeof mirrored)}
                    : mosaic;
}

static struct rd_rect pairs_of_pixels(const void *context, struct rd_rect r) {
    (void)context;
    return rd_rect_between(rd_floor_div(r.x, 2), r.y, rd_ceil_div(r.x + r.width, 2), r.y + r.height);
}

/* A half-width image, read up to `reach` pixels from a site. */
static struct rd_input within(int image, int reach) {
    return (struct rd_input){image, .halo_x = (reach + 1) / 2, .halo_y = reach};
}

#define INPUTS(...) ((const struct rd_input[3]){__VA_ARGS__})

static int add_half_width(struct rd_graph *graph, const struct rd_image *image, const struct bayer_uniforms *uniforms,
                          const char *kernel, int planes, const struct rd_input inputs[3]) {
    return rd_add_pass(graph, image,
                       &(struct rd_pass){.kernel = kernel,
                                         .inputs = {inputs[0], inputs[1], inputs[2]},
                                         .width = (image->width + 1) / 2,
                                         .planes = planes,
                                         .unbounded = true,
                                         RD_UNIFORMS(*uniforms)});
}

static int add_edge_directed(struct rd_graph *graph, const struct rd_image *image, const struct bayer_uniforms *u,
                             int mosaic, enum rd_demosaic_method method) {
    const struct rd_input pairs = or_counts(graph, image, u, (struct rd_input){mosaic, .footprint = pixels_of_pairs});
    int sites = add_half_width(graph, image, u, "bayer_split", 2, INPUTS(pairs));
    const bool matches_greens = method == RD_DEMOSAIC_BEST || graph->source->green_split > 0;
    if (matches_greens)
        sites = add_half_width(graph, image, u, "bayer_match_greens", 2, INPUTS(within(sites, 3)));
    const int roughness = add_half_width(graph, image, u, "bayer_roughness", 2, INPUTS(within(sites, 3)));
    const int green = add_half_width(graph, image, u, "bayer_green", 1, INPUTS(within(sites, 3), within(roughness, 2)));
    const int opposite = add_half_width(graph, image, u, "bayer_opposite", 1,
                                        INPUTS(within(sites, 1), within(green, 1), within(roughness, 0)));
    struct rd_pass finish = {.kernel = "bayer_finish",
                             .inputs = {within(sites, 2), within(roughness, 1), within(green, 1), within(opposite, 1)},
                             .planes = 3,
                             .cell_width = 2,
                             .unbounded = method != RD_DEMOSAIC_DEFAULT,
                             RD_UNIFORMS(*u)};
    for (int i = 0; i < 4; i++)
        finish.inputs[i].footprint = pairs_of_pixels;
    if (!matches_greens)
        finish.shortcut = (struct rd_shortcut){
            "bayer_grouped", {or_counts(graph, image, u, (struct rd_input){mosaic, .halo_x = 8, .halo_y = 7})}};
    return rd_add_pass(graph, image, &finish);
}

int rd_demosaic_bayer(struct rd_graph *graph, struct rd_image *image, int mosaic, enum rd_demosaic_method method) {
    const struct rd_pattern *pattern = &image->pattern;
    const int color_shift = pattern->color[0][0] == 1;
    const int red_row = pattern->color[0][color_shift] != 0;
    const float *limits = image->levels.saturation;
    /* BayerGreenSplit has no unit. Its useful range ends at about 5000. */
    const float gap_limit = (float)rd_clamp(graph->source->green_split, 250, 1500) / 5000;
    struct bayer_uniforms uniforms = {color_shift, red_row, {limits[0], limits[1], limits[2]}, gap_limit};
    if (method == RD_DEMOSAIC_FAST)
        return rd_add_pass(graph, image,
                           &(struct rd_pass){.kernel = "bayer_linear",
                                             .inputs = {{mosaic, .halo_x = 2, .halo_y = 2}},
                                             .planes = 3,
                                             RD_UNIFORMS(uniforms)});
    try_counts(graph, image, &uniforms);
    const int picture = add_edge_directed(graph, image, &uniforms, mosaic, method);
    if (method == RD_DEMOSAIC_LEARNED)
        return rd_demosaic_learned(graph, image, picture);
    return method == RD_DEMOSAIC_BEST ? rd_demosaic_refine(graph, image, picture, RD_REFINE_BAYER_FULLY, true)
                                      : picture;
}
