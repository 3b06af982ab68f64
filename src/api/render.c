/* From arguments to a plan, and from the plan to the caller's memory. */
#include "api/pixels.h"
#include "api/renderer.h"
#include "api/sized.h"
#include "base/clock.h"

rawdev_status rd_renderer_begin(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                                const rawdev_view *view) {
    if (!renderer)
        return RAWDEV_ERROR_ARGUMENT;
    struct rd_error *error = &renderer->error;
    rd_plan_free(renderer->plan);
    renderer->plan = NULL;
    renderer->report = (rawdev_report){.device = ""};
    renderer->warnings.count = 0;
    memset(&renderer->timing, 0, sizeof renderer->timing);
    *error = (struct rd_error){0};
    if (!image || !recipe)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the %s is NULL", image ? "recipe" : "image");
    if (!rd_image_source(image))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the image is not decoded: call rawdev_image_decode first");
    rawdev_view *kept = &renderer->view;
    if (!rd_sized_in(kept, sizeof *kept, view))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the view " RD_UNREADABLE);
    if (!(kept->scale >= 0 && kept->scale <= RD_MAX_UPSCALE))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the scale %g is outside 0..%d", kept->scale, RD_MAX_UPSCALE);
    if (kept->tile < 0)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the tile size %d is negative", kept->tile);
    if (kept->icc_profile ? kept->stop_after != NULL : kept->icc_length != 0)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT,
                       "the view's profile is NULL but has a length, or comes with stop_after");
    kept->tile = rd_min(kept->tile, RD_MAX_SIDE * RD_MAX_UPSCALE);
    return RAWDEV_OK;
}

rawdev_status rd_renderer_plan(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                               struct rd_pixel_format format) {
    const double start = rd_now_ms();
    const struct rd_source *source = rd_image_source(image);
    renderer->warnings = source->warnings;
    RD_TRY(rd_plan_recipe(source, recipe, &renderer->view, format, &renderer->plan, &renderer->warnings,
                          &renderer->error));
    renderer->report.width = renderer->plan->region.width;
    renderer->report.height = renderer->plan->region.height;
    renderer->report.pipe_ms = rd_now_ms() - start;
    return RAWDEV_OK;
}

rawdev_status rawdev_measure(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                             const rawdev_view *view, int *width, int *height) {
    RD_TRY(rd_renderer_begin(renderer, image, recipe, view));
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
    return rd_renderer_run(renderer, (struct rd_delivery){.pixels = target.data, .stride = target.stride});
}
