/* From a recipe's automatic values to what they come to for one image. */
#include "api/renderer.h"
#include "pipe/recipe_state.h"

static rawdev_status resolve_module(rawdev_renderer *renderer, const struct rd_source *source, rawdev_recipe *recipe,
                                    int module) {
    struct rd_error *error = &renderer->error;
    struct rd_text settings[RD_MAX_PARAMS] = {0};
    rawdev_status status =
        rd_module_at(module)->resolve(source, rd_recipe_values(recipe, module), settings, &renderer->warnings, error);
    for (int param = 0; param < RD_MAX_PARAMS; param++) {
        if (status == RAWDEV_OK && settings[param].failed)
            status = rd_fail_memory(error);
        if (status == RAWDEV_OK && settings[param].bytes)
            status = rd_recipe_set(recipe, (struct rd_address){module, param}, settings[param].bytes, NULL, error);
        rd_text_free(&settings[param]);
    }
    return status;
}

rawdev_status rawdev_resolve(rawdev_renderer *renderer, const rawdev_image *image, rawdev_recipe *recipe) {
    RD_TRY(rd_renderer_begin(renderer, image, recipe, NULL));
    const struct rd_source *source = rd_image_source(image);
    renderer->warnings = source->warnings;
    rawdev_recipe *resolved;
    rawdev_status status = rd_recipe_build(recipe->base, recipe, &resolved, &renderer->error);
    for (int module = 0; module < rd_module_count() && status == RAWDEV_OK; module++)
        if (rd_module_at(module)->resolve && rd_recipe_enabled(resolved, module))
            status = resolve_module(renderer, source, resolved, module);
    if (status == RAWDEV_OK)
        rd_recipe_take(recipe, resolved);
    else
        rd_recipe_free(resolved);
    return status;
}
