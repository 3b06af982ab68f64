/* From arguments to a plan, and from the plan to the caller's memory. */
#include <limits.h>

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
    renderer->report = (rawdev_report){0};
    renderer->warnings.count = 0;
    memset(&renderer->timing, 0, sizeof renderer->timing);
    *error = (struct rd_error){0};
    if (!image || !recipe)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the %s is NULL", image ? "recipe" : "image");
    if (!rd_image_source(image))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the image is not decoded: call rawdev_image_decode first");
    rawdev_view *kept = &renderer->view;
    if (!rd_sized_in(kept, sizeof *kept, view))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the view has a bad size: set it up with RAWDEV_INIT");
    if (!(kept->scale >= 0 && kept->scale <= RD_MAX_UPSCALE))
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the scale %g is outside 0..%d", kept->scale, RD_MAX_UPSCALE);
    if (kept->tile < 0)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the tile size %d is negative", kept->tile);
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

rawdev_status rd_renderer_schedule(rawdev_renderer *renderer, bool cached) {
    struct rd_device *device;
    RD_TRY(rd_context_device(renderer->context, &device, &renderer->error));
    if (!renderer->executor)
        RD_TRY(rd_executor_new(device, &renderer->executor, &renderer->error));
    const double start = rd_now_ms();
    struct rd_machine machine = rd_machine_for(device, renderer->context->max_memory, renderer->view.tile);
    if (renderer->view.time_kernels)
        machine.workers = 1; /* kernels that overlap would count each other's time */
    struct rd_cache_use *use = cached && renderer->context->cache ? &renderer->cache_use : NULL;
    if (use)
        rd_cache_begin(renderer->context->cache, renderer->plan, use);
    RD_TRY(rd_schedule_plan(renderer->plan, &machine, use, &renderer->schedule, &renderer->error));
    renderer->report.buffer_bytes = renderer->schedule.peak_bytes;
    renderer->report.pipe_ms += rd_now_ms() - start;
    return RAWDEV_OK;
}

rawdev_status rd_renderer_run(rawdev_renderer *renderer, struct rd_delivery delivery) {
    delivery.progress = renderer->progress;
    delivery.progress_user = renderer->progress_user;
    delivery.cancelled = &renderer->cancelled;
    delivery.time_kernels = renderer->view.time_kernels;
    for (int i = 0; i < renderer->warnings.count; i++)
        rd_log(&renderer->context->logger, RAWDEV_LOG_WARNING, "%s", renderer->warnings.text[i]);
    const rawdev_status status = rd_execute(renderer->executor, renderer->plan, &renderer->schedule, &delivery,
                                            &renderer->timing, &renderer->error);
    renderer->report.pipe_ms += renderer->timing.busy_ms;
    if (status == RAWDEV_ERROR_CANCELLED)
        renderer->cancelled = false;
    return status;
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

static rawdev_status check_memory(const struct rd_plan *plan, rawdev_pixels *pixels, struct rd_error *error) {
    const size_t row = plan->region.width * rd_pixel_bytes(plan), sample = rd_sample_bytes(plan->format.depth);
    if (!pixels->stride)
        pixels->stride = row;
    if (pixels->stride < row || pixels->stride > INT_MAX)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the stride %zu does not suit rows of %zu bytes", pixels->stride,
                       row);
    if (pixels->stride % sample || (uintptr_t)pixels->data % sample)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the memory and its stride must be multiples of %zu bytes",
                       sample);
    const size_t needed = (plan->region.height - 1) * pixels->stride + row;
    if (pixels->length < needed)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "%dx%d pixels need %zu bytes, but the memory's length is %zu",
                       plan->region.width, plan->region.height, needed, pixels->length);
    return RAWDEV_OK;
}

rawdev_status rawdev_render(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                            const rawdev_view *view, const rawdev_pixels *pixels) {
    RD_TRY(rd_renderer_begin(renderer, image, recipe, view));
    struct rd_error *error = &renderer->error;
    rawdev_pixels target;
    if (!rd_sized_in(&target, sizeof target, pixels) || !target.data)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the pixels are NULL, or not set up with RAWDEV_INIT");
    if ((unsigned)target.depth > RAWDEV_DEPTH_FLOAT || (unsigned)target.layout > RAWDEV_LAYOUT_BGRA)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the pixels' depth or layout is unknown");
    const rawdev_depth usual = renderer->view.stop_after ? RAWDEV_DEPTH_FLOAT : RAWDEV_DEPTH_16;
    const struct rd_pixel_format format = {target.depth ? target.depth : usual,
                                           target.layout == RAWDEV_LAYOUT_RGB ? 3 : 4,
                                           target.layout == RAWDEV_LAYOUT_BGRA, target.dither != 0};
    RD_TRY(rd_renderer_plan(renderer, image, recipe, format));
    RD_TRY(check_memory(renderer->plan, &target, error));
    rawdev_status status = rd_renderer_schedule(renderer, true);
    if (status == RAWDEV_OK)
        status = rd_renderer_run(renderer, (struct rd_delivery){.pixels = target.data, .stride = target.stride});
    if (renderer->cache_use.cache)
        rd_cache_end(&renderer->cache_use);
    return status;
}
