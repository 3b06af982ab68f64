/* Reduces a picture before the modules with sliders, so that a change starts from the small one. */
#include <math.h>
#include <string.h>

#include "image/camera.h"
#include "pipe/plan/filter.h"
#include "pipe/plan/geometry_passes.h"

/* In sites per pixel. Below it the output has more pixels than there are red sites, and demosaicing shows more. */
#define LEAST_MOSAIC_REDUCTION 1.99

struct reduction {
    struct rd_window window; /* of the image */
    int size[2];
};

/* Without a warp, the final window and size. */
static struct reduction choose_reduction(const struct rd_graph *graph, const struct rd_image *image) {
    const struct rd_geometry *geometry = &graph->outline->geometry;
    struct reduction chosen;
    const int orientation = rd_geometry_window(geometry, &chosen.window);
    const struct rd_rect all =
        geometry->lens.planes ? (struct rd_rect){0, 0, image->width, image->height} : rd_image_frame(image);
    if (!orientation)
        chosen.window = (struct rd_window){{all.x, all.y}, {all.width, all.height}};
    for (int i = 0; i < 2; i++) {
        chosen.window.from[i] -= orientation ? image->place.origin[i] : 0;
        chosen.size[i] = orientation ? rd_geometry_final_size(geometry, orientation >= 5 ? !i : i)
                                     : (int)fmax(floor(chosen.window.size[i] * geometry->scale), 1);
    }
    return chosen;
}

bool rd_reduces_mosaic(const struct rd_graph *graph, const struct rd_image *image) {
    const struct rd_pattern *pattern = &image->pattern;
    const struct reduction r = choose_reduction(graph, image);
    return graph->source->colors == 3 && pattern->width && rd_is_bayer(pattern) &&
           fmin(r.window.size[0] / r.size[0], r.window.size[1] / r.size[1]) >= LEAST_MOSAIC_REDUCTION;
}

static struct resample_uniforms describe_sensor(const struct rd_graph *graph, const struct rd_image *image,
                                                bool notes_clipping) {
    /* A demosaic roughens a clipped area. */
    const float clipped = (image->pattern.width ? 0.985f : 0.96f) * image->levels.saturation[1];
    struct resample_uniforms uniforms = {.notes_clipping = notes_clipping,
                                         .clipped = notes_clipping ? clipped : INFINITY};
    for (int site = 0; site < 4 && image->pattern.width; site++) {
        if (rd_pattern_color(&image->pattern, site % 2, site / 2) == 0) {
            uniforms.red_x = site % 2;
            uniforms.red_y = site / 2;
        }
    }
    double shot[4];
    rd_as_shot_gains(graph->source, shot);
    for (size_t i = 0; i < 2; i++) {
        const double grey = image->levels.saturation[1] * (shot[1] / image->levels.gains[1]) /
                            (shot[2 * i] / image->levels.gains[2 * i]);
        uniforms.per_saturation[i] = 1 / image->levels.saturation[2 * i];
        uniforms.per_bright[i] = (float)fmax(1 / grey, uniforms.per_saturation[i]);
    }
    return uniforms;
}

/* Reading the source's own samples saves a third of the time. They have no border, so the filters must fit in them. */
static int choose_input(const struct rd_image *image, struct reduction r, struct resample_uniforms *uniforms) {
    const struct rd_site_levels *levels = &image->sites;
    uniforms->reads_counts = levels->node == image->node && r.size[0] >= 8 && r.size[1] >= 8;
    if (!uniforms->reads_counts)
        return image->node;
    memcpy(uniforms->black, levels->black, sizeof uniforms->black);
    memcpy(uniforms->factor, levels->factor, sizeof uniforms->factor);
    return levels->source;
}

static int add_passes(struct rd_graph *graph, const struct rd_image *image, struct reduction r, bool notes_clipping,
                      bool whole) {
    const bool is_mosaic = image->pattern.width != 0;
    struct resample_uniforms uniforms = describe_sensor(graph, image, notes_clipping);
    uniforms.hue_blur = (float)(0.27 * r.size[0] / r.window.size[0] * r.size[1] / r.window.size[1]);
    uniforms.conserves_light = graph->outline->geometry.conserves_light;
    const int input = choose_input(image, r, &uniforms);
    struct rd_input axes[2];
    for (int i = 0; i < 2; i++) {
        const double from = r.window.from[i], span = r.window.size[i];
        const int low = (int)floor(from + 1e-6), high = (int)ceil(from + span - 1e-6);
        const struct rd_filter filter = {
            i, from, span, r.size[i], low, high, is_mosaic ? 2 : 1, uniforms.conserves_light};
        axes[i] = rd_add_filter(graph, &filter, input, &uniforms.axis[i]);
    }
    struct rd_pass pass = {.kernel = is_mosaic ? "mosaic_height" : "resample_height",
                           .inputs = {axes[1]},
                           .height = r.size[1],
                           .planes = (is_mosaic ? 2 : 3) + notes_clipping,
                           RD_UNIFORMS(uniforms)};
    axes[0].node = rd_add_pass(graph, image, &pass);
    pass.kernel = is_mosaic ? "mosaic_width" : "resample_width";
    pass.inputs[0] = axes[0];
    pass.width = r.size[0];
    if (is_mosaic) {
        pass.planes = 4 + notes_clipping;
        pass.inputs[0] = (struct rd_input){rd_add_pass(graph, image, &pass), .halo_x = 1, .halo_y = 1};
        pass.kernel = "mosaic_merge";
    }
    if (notes_clipping)
        pass.inputs[1] = rd_filter_both(graph, axes[0], axes[1], input);
    pass.planes = notes_clipping ? MIXED_PLANES : 3;
    pass.whole = whole;
    return rd_add_pass(graph, image, &pass);
}

void rd_reduce_early(struct rd_graph *graph, struct rd_image *image, bool notes_clipping) {
    const struct reduction wanted = choose_reduction(graph, image);
    struct reduction next = wanted;
    for (int i = 0; i < 2; i++)
        next.size[i] = rd_next_reduction(wanted.window.size[i], wanted.size[i]);
    const bool whole = (next.size[0] != wanted.size[0] || next.size[1] != wanted.size[1]) && rd_keeps_whole(next.size);
    const int reduced = add_passes(graph, image, next, notes_clipping, whole);
    image->pattern = (struct rd_pattern){0};
    rd_continue_resized(graph, image, next.window, reduced);
    image->planes = 3;
    image->place.frame = (struct rd_rect){0};
    image->place.scale = 1 / sqrt(image->place.step[0] * image->place.step[1]);
    image->levels.partly_clipped = notes_clipping ? reduced : 0;
}
