/* From arguments to a plan, and from the plan to the caller's memory. */
#include "api/pixels.h"
#include "api/renderer.h"
#include "api/sized.h"
#include "base/clock.h"
#include "recipe/recipe.h"

rawdev_status rd_read_view(const rawdev_view *given, rawdev_view *view, struct rd_error *error) {
    if (!rd_sized_in(view, sizeof *view, given))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the view " RD_UNREADABLE);
    if (!(view->scale >= 0 && view->scale <= RD_MAX_UPSCALE))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the scale %g is outside 0..%d", view->scale, RD_MAX_UPSCALE);
    if (view->fit_width < 0 || view->fit_height < 0)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the box %dx%d is negative", view->fit_width, view->fit_height);
    if (view->tile < 0)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the tile size %d is negative", view->tile);
    if (view->icc_profile ? view->stop_after != NULL : view->icc_length != 0)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT,
                       "the view's profile is NULL but has a length, or comes with stop_after");
    view->tile = rd_min(view->tile, RD_MAX_SIDE * RD_MAX_UPSCALE);
    return RAWDEV_OK;
}

/* For the calls that an image's header is enough for. */
void rd_renderer_forget(rawdev_renderer *renderer) {
    rd_plan_free(renderer->plan);
    renderer->plan = NULL;
    renderer->times = NULL;
    renderer->report = (rawdev_report){.device = ""};
    renderer->warnings.count = renderer->warnings.note_count = 0;
    renderer->error = (struct rd_error){0};
}

static rawdev_status begin_undecoded(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                                     const rawdev_view *view) {
    if (!renderer)
        return RAWDEV_ERROR_ARGUMENT;
    struct rd_error *error = &renderer->error;
    rd_renderer_forget(renderer);
    if (!image || !recipe)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the %s is NULL", image ? "recipe" : "image");
    if (!rd_image_header(image))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the image is not open, and so not decoded");
    return rd_read_view(view, &renderer->view, error);
}

rawdev_status rd_renderer_begin(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                                const rawdev_view *view) {
    RD_TRY(begin_undecoded(renderer, image, recipe, view));
    if (!rd_image_source(image))
        return rd_fail(&renderer->error, RAWDEV_ERROR_ARGUMENT,
                       "the image is not decoded: call rawdev_image_decode first");
    return RAWDEV_OK;
}

rawdev_status rd_renderer_plan_many(rawdev_renderer *renderer, const rawdev_image *image, const struct rd_wish *wishes,
                                    int count) {
    const double start = rd_now_ms();
    const struct rd_source *source = rd_image_header(image);
    renderer->warnings = source->warnings;
    struct rd_plan *plan;
    rawdev_status status = rd_plan_begin(source, count, &renderer->warnings, &renderer->error, &plan);
    if (status == RAWDEV_OK)
        plan->graph.is_unfused = renderer->view.no_fuse;
    for (int i = 0; i < count && status == RAWDEV_OK; i++)
        status = rd_plan_rendition(plan, wishes[i].recipe, wishes[i].view, wishes[i].format, wishes[i].rendition);
    if (status != RAWDEV_OK || (status = rd_plan_finish(plan)) != RAWDEV_OK) {
        rd_plan_free(plan);
        return status;
    }
    renderer->plan = plan;
    renderer->report.width = plan->outputs[0].region.width;
    renderer->report.height = plan->outputs[0].region.height;
    renderer->report.pipe_ms = rd_now_ms() - start;
    return RAWDEV_OK;
}

rawdev_status rd_renderer_plan(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                               struct rd_pixel_format format) {
    return rd_renderer_plan_many(renderer, image, &(struct rd_wish){recipe, &renderer->view, format}, 1);
}

rawdev_status rawdev_estimate(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                              const rawdev_view *view, double *core_ms) {
    RD_TRY(begin_undecoded(renderer, image, recipe, view));
    if (!core_ms)
        return rd_fail(&renderer->error, RAWDEV_ERROR_ARGUMENT, "the time's pointer is NULL");
    RD_TRY(rd_renderer_plan(renderer, image, recipe, (struct rd_pixel_format){RAWDEV_DEPTH_16}));
    const struct rd_need *needs = rd_whole_needs(renderer->plan);
    if (!needs)
        return rd_fail_memory(&renderer->error);
    *core_ms = rd_estimate_ms(&renderer->plan->graph, needs);
    return RAWDEV_OK;
}

rawdev_status rawdev_measure(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                             const rawdev_view *view, int *width, int *height) {
    RD_TRY(begin_undecoded(renderer, image, recipe, view));
    if (!rd_image_size_is_settled(image))
        return rd_fail(&renderer->error, RAWDEV_ERROR_ARGUMENT,
                       "the image is not decoded, and its format settles its size only then: call rawdev_image_decode");
    if (!width || !height)
        return rd_fail(&renderer->error, RAWDEV_ERROR_ARGUMENT, "the width or height pointer is NULL");
    RD_TRY(rd_renderer_plan(renderer, image, recipe, (struct rd_pixel_format){RAWDEV_DEPTH_FLOAT}));
    *width = renderer->report.width;
    *height = renderer->report.height;
    return RAWDEV_OK;
}

rawdev_status rawdev_render(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                            const rawdev_view *view, const rawdev_pixels *pixels) {
    RD_TRY(rd_renderer_begin(renderer, image, recipe, view));
    struct rd_error *error = &renderer->error;
    rawdev_pixels target;
    RD_TRY(rd_pixels_read(pixels, renderer->view.stop_after ? RAWDEV_DEPTH_FLOAT : RAWDEV_DEPTH_16, &target, error));
    const struct rd_pixel_format format = {target.depth, rd_pixels_channels(&target),
                                           target.layout == RAWDEV_LAYOUT_BGRA, target.dither != 0};
    RD_TRY(rd_renderer_plan(renderer, image, recipe, format));
    RD_TRY(rd_pixels_fit(&target, renderer->report.width, renderer->report.height, error));
    RD_TRY(rd_renderer_schedule(renderer, true));
    return rd_renderer_run(renderer, &(struct rd_delivery){.pixels = target.data, .stride = target.stride});
}
