/* Walks a recipe's modules to plan a view. */
#include "pipe/plan.h"
#include "pipe/recipe.h"

static rawdev_status add_modules(struct rd_builder *builder, int last) {
    for (int module = 0; module <= last; module++)
        if (rd_recipe_enabled(builder->recipe, module))
            RD_TRY(rd_builder_add_module(builder, module));
    return RAWDEV_OK;
}

rawdev_status rd_plan_recipe(const struct rd_source *source, const rawdev_recipe *recipe, const rawdev_view *view,
                             struct rd_pixel_format format, struct rd_plan **plan, struct rd_warnings *warnings,
                             struct rd_error *error) {
    const int last = view->stop_after ? rd_module_index(view->stop_after) : rd_module_count() - 1;
    if (last < 0)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "there is no module '%s' to stop after", view->stop_after);
    struct rd_builder builder = {.source = source, .recipe = recipe, .error = error, .warnings = warnings};
    RD_TRY(rd_builder_begin(&builder, !view->no_fuse));
    const rawdev_status status = add_modules(&builder, last);
    if (status != RAWDEV_OK) {
        rd_builder_discard(&builder);
        return status;
    }
    return rd_builder_finish(&builder, (struct rd_rect){view->x, view->y, view->width, view->height}, format, plan);
}
