/* Walks a recipe's modules to plan a view. */
#include "geometry/passes.h"
#include "pipe/plan.h"
#include "pipe/recipe.h"

static bool takes_part(const struct rd_builder *builder, int module) {
    return rd_recipe_enabled(builder->recipe, module) ||
           (builder->view_scale > 0 && module == rd_module_index("resize"));
}

/* Looks ahead at what the modules will make of the frame, in case the picture can come straight from the mosaic. */
static rawdev_status reduce_early(struct rd_builder *builder, int last, struct rd_reduction *reduction) {
    struct rd_geometry geometry = rd_geometry_of(rd_stage_frame(&builder->stage));
    for (int module = 0; module <= last; module++)
        if (rd_module_at(module)->shape && takes_part(builder, module))
            RD_TRY(rd_module_at(module)->shape(builder, rd_recipe_values(builder->recipe, module), &geometry));
    builder->keeps_border = geometry.lens.planes > 0;
    *reduction = rd_reduce_mosaic(builder, &geometry, takes_part(builder, rd_module_index("highlights")));
    return RAWDEV_OK;
}

static rawdev_status add_modules(struct rd_builder *builder, int last) {
    const int whitebalance = rd_module_index("whitebalance"), highlights = rd_module_index("highlights");
    struct rd_reduction reduction = {0};
    for (int module = 0; module <= last; module++) {
        if (module == whitebalance)
            RD_TRY(reduce_early(builder, last, &reduction));
        if (takes_part(builder, module))
            RD_TRY(rd_builder_add_module(builder, module));
        if (module == highlights)
            rd_mix_highlights(builder, &reduction);
    }
    return RAWDEV_OK;
}

static rawdev_status add_with_profile(struct rd_builder *builder, int module, const void *profile, size_t length) {
    builder->profile = profile;
    builder->profile_length = length;
    return rd_builder_add_module(builder, module);
}

/* What follows colorout is made for the recipe's profile, so its result goes through Lab once more. */
static rawdev_status add_modules_for_profile(struct rd_builder *builder, const void *profile, size_t length) {
    const int colorout = rd_module_index("colorout");
    int last = rd_module_count() - 1;
    while (last > colorout && !takes_part(builder, last))
        last--;
    RD_TRY(add_modules(builder, last > colorout ? last : colorout - 1));
    if (last > colorout)
        RD_TRY(add_with_profile(builder, rd_module_index("colorin"), builder->stage.icc, builder->stage.icc_length));
    return add_with_profile(builder, colorout, profile, length);
}

rawdev_status rd_plan_recipe(const struct rd_source *source, const rawdev_recipe *recipe, const rawdev_view *view,
                             struct rd_pixel_format format, struct rd_plan **plan, struct rd_warnings *warnings,
                             struct rd_error *error) {
    const int last = view->stop_after ? rd_module_index(view->stop_after) : rd_module_count() - 1;
    if (last < 0)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "there is no module '%s' to stop after", view->stop_after);
    struct rd_builder builder = {
        .source = source, .recipe = recipe, .error = error, .warnings = warnings, .view_scale = view->scale};
    RD_TRY(rd_builder_begin(&builder, !view->no_fuse));
    const rawdev_status status = view->icc_profile
                                     ? add_modules_for_profile(&builder, view->icc_profile, view->icc_length)
                                     : add_modules(&builder, last);
    if (status != RAWDEV_OK) {
        rd_builder_discard(&builder);
        return status;
    }
    return rd_builder_finish(&builder, (struct rd_rect){view->x, view->y, view->width, view->height}, format, plan);
}
