/* Small pictures come straight from the mosaic. Nothing here depends on white balance or exposure, so a change of
 * either starts from the reduced picture. */
#include <math.h>

#include "color/camera.h"
#include "geometry/filter.h"
#include "geometry/passes.h"
#include "iop/demosaic.h"

/* In sites per pixel. Below it the output has more pixels than there are red sites, and demosaicing shows more. */
#define LEAST_REDUCTION 1.99

/* The window to reduce, and the size for it. Without a warp those are the final ones. */
static struct rd_window choose_window(const struct rd_geometry *geometry, struct rd_rect frame, int size[2]) {
    struct rd_window window;
    const int orientation = rd_geometry_window(geometry, &window);
    if (!orientation)
        window = (struct rd_window){{frame.x, frame.y}, {frame.width, frame.height}};
    for (int i = 0; i < 2; i++) {
        size[i] = orientation ? rd_geometry_final_size(geometry, orientation >= 5 ? !i : i)
                              : (int)fmax(floor(window.size[i] * geometry->scale), 1);
    }
    return window;
}

static void describe_sensor(const struct rd_builder *builder, struct resample_uniforms *uniforms) {
    const struct rd_stage *stage = &builder->stage;
    for (int site = 0; site < 4; site++) {
        if (rd_pattern_color(&stage->pattern, site % 2, site / 2) == 0) {
            uniforms->red_x = site % 2;
            uniforms->red_y = site / 2;
        }
    }
    double gains[4];
    rd_as_shot_gains(builder->source, gains);
    uniforms->clipped = uniforms->planes == MOSAIC_PLANES ? 0.985f * stage->saturation[1] : INFINITY;
    for (int c = 0; c < 3; c++) {
        uniforms->saturation[c] = stage->saturation[c];
        uniforms->per_bright[c] = (float)fmax(gains[c] / gains[1] / stage->saturation[1], 1.0 / stage->saturation[c]);
    }
}

static int add_reduction(struct rd_builder *builder, struct rd_window window, const int size[2], int planes,
                         bool whole) {
    const int mosaic = rd_current_image(builder);
    struct resample_uniforms uniforms = {.planes = planes};
    describe_sensor(builder, &uniforms);
    struct rd_input axes[2];
    for (int i = 0; i < 2; i++) {
        const int low = (int)floor(window.from[i] + 1e-6), high = (int)ceil(window.from[i] + window.size[i] - 1e-6);
        const struct rd_filter filter = {i, window.from[i], window.size[i], size[i], low, high, 2};
        axes[i] = rd_add_filter(builder, &filter, mosaic, &uniforms.axis[i]);
    }
    struct rd_pass pass = {
        .kernel = "mosaic_height", .inputs = {axes[1]}, .height = size[1], .planes = 3, RD_UNIFORMS(uniforms)};
    axes[0].image = rd_add_pass(builder, &pass);
    pass.kernel = "mosaic_width";
    pass.inputs[0] = axes[0];
    pass.width = size[0];
    pass.planes = 5;
    pass.inputs[0] = (struct rd_input){rd_add_pass(builder, &pass), .halo_x = 1, .halo_y = 1};
    if (planes == MOSAIC_PLANES)
        pass.inputs[1] = rd_filter_both(builder, axes[0], axes[1], mosaic);
    pass.kernel = "mosaic_merge";
    pass.planes = planes;
    pass.whole = whole;
    return rd_add_pass(builder, &pass);
}

struct rd_reduction rd_reduce_mosaic(struct rd_builder *builder, const struct rd_geometry *geometry, bool splits) {
    struct rd_stage *stage = &builder->stage;
    if (builder->source->colors != 3 || !stage->pattern.width || !rd_is_bayer(&stage->pattern))
        return (struct rd_reduction){0};
    const struct rd_rect frame = rd_stage_frame(stage);
    int size[2];
    const struct rd_rect all = {0, 0, stage->width, stage->height};
    const struct rd_window window = choose_window(geometry, builder->keeps_border ? all : frame, size);
    if (fmin(window.size[0] / size[0], window.size[1] / size[1]) < LEAST_REDUCTION)
        return (struct rd_reduction){0};

    const int next[2] = {rd_next_reduction(window.size[0], size[0]), rd_next_reduction(window.size[1], size[1])};
    const bool whole = (next[0] != size[0] || next[1] != size[1]) && rd_keeps_whole(next);
    const int image = add_reduction(builder, window, next, splits ? MOSAIC_PLANES : 3, whole);
    rd_continue_resized(builder, window, image);
    builder->geometry = rd_geometry_of(frame);
    stage->planes = 3;
    stage->pattern = (struct rd_pattern){0};
    stage->frame = (struct rd_rect){0};
    stage->scale = 1 / sqrt(stage->step[0] * stage->step[1]);
    return (struct rd_reduction){splits ? image : 0,
                                 {stage->saturation[0], stage->saturation[1], stage->saturation[2]}};
}

void rd_mix_highlights(struct rd_builder *builder, const struct rd_reduction *reduction) {
    if (!reduction->image)
        return;
    const struct rd_stage *stage = &builder->stage;
    struct mosaic_mix_uniforms uniforms = {.zero = stage->zero};
    for (int c = 0; c < 3; c++)
        uniforms.gain[c] = (stage->saturation[c] - stage->zero) / reduction->saturation[c];
    const struct rd_pass pass = {.kernel = "mosaic_mix_highlights",
                                 .inputs = {{rd_current_image(builder)}, {reduction->image}},
                                 RD_UNIFORMS(uniforms)};
    rd_continue_from(builder, rd_add_pass(builder, &pass));
}
