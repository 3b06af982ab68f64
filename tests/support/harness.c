#include "support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/context.h"
#include "pipe/run/executor.h"

void apply_settings(rawdev_recipe *recipe, const char *const *settings) {
    for (; settings && *settings; settings++) {
        const size_t length = strcspn(*settings, "=");
        const char *value = *settings + length + 1;
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)length, *settings);
        if (!strcmp(name, "version") ? rawdev_recipe_load_text(recipe, *settings, strlen(*settings), NULL)
            : !strcmp(name, "base")  ? rawdev_recipe_set_base(recipe, value)
                                     : rawdev_recipe_set(recipe, name, value))
            fail_msg("%s: %s", *settings, rawdev_recipe_error(recipe));
    }
}

rawdev_recipe *recipe_with(const char *const *settings) {
    rawdev_recipe *recipe;
    assert_int_equal(rawdev_recipe_new(&recipe), RAWDEV_OK);
    apply_settings(recipe, settings);
    return recipe;
}

struct bench {
    rawdev_context *context;
    rawdev_renderer *renderer;
    struct rd_executor *executor;
};

static void print_compiler_errors(void *user, rawdev_log_level level, const char *message) {
    (void)user;
    if (level == RAWDEV_LOG_DEBUG && strstr(message, "error"))
        fprintf(stderr, "%s\n", message);
}

static struct bench *bench_for(struct rd_style style) {
    static struct bench benches[17][2][2];
    struct bench *bench = &benches[style.vector_width][style.textures][style.spreads_core];
    if (!bench->context) {
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0); /* compile once, as the command does */
        const char *device = getenv("RAWDEV_DEVICE");
        if (style.vector_width == 1 && device && !strcmp(device, "builtin"))
            device = "cpu"; /* only a driver has a GPU's style */
        const rawdev_context_options options = {sizeof options, device, .log = print_compiler_errors};
        assert_int_equal(rawdev_context_new(&options, &bench->context), RAWDEV_OK);
        bench->context->style = style;
        assert_int_equal(rawdev_renderer_new(bench->context, &bench->renderer), RAWDEV_OK);
    }
    return bench;
}

rawdev_context *test_context(struct rd_style style) {
    return bench_for(style)->context;
}

rawdev_renderer *test_renderer(struct rd_style style) {
    return bench_for(style)->renderer;
}

struct rd_source plain_source(void) {
    static float no_black[4];
    return (struct rd_source){.colors = 3,
                              .color_names = "RGB",
                              .black = {1, 1, no_black},
                              .white = {1, 1, 1, 1},
                              .saturation = {1, 1, 1, 1},
                              .orientation = 1,
                              .pixel_aspect = 1,
                              .color = {.as_shot_gains = {1, 1, 1, 1},
                                        .daylight_gains = {1, 1, 1, 1},
                                        .has_matrix = true,
                                        .to_srgb = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                        .analog_balance = {1, 1, 1, 1}}};
}

static struct rd_source source_of(const struct trial *trial) {
    const struct picture input = trial->input;
    struct rd_source source = trial->source ? *trial->source : plain_source();
    source.samples = input.values;
    source.stride = (size_t)input.width * input.planes * sizeof(float);
    source.is_float = true;
    source.channels = input.planes;
    source.width = input.width;
    source.height = input.height;
    if (!source.pattern.width)
        source.colors = input.planes;
    if (rd_rect_empty(source.frame))
        source.frame = (struct rd_rect){0, 0, input.width, input.height};
    return source;
}

/* What a module really receives, whatever it says that it reads. */
static enum rd_space space_before(const char *module) {
    enum rd_space space = RD_SPACE_SENSOR;
    assert_true(rd_module_index(module) >= 0);
    for (int i = 0; i < rd_module_index(module); i++)
        if (rd_module_at(i)->required && rd_module_at(i)->writes)
            space = rd_module_at(i)->writes;
    return space;
}

static rawdev_status plan_trial(const struct trial *trial, const struct rd_instance *instance, struct rd_plan *plan) {
    struct rd_image image = rd_sensor_image(&plan->graph);
    image.color.space = space_before(trial->module);
    if (trial->prepare)
        trial->prepare(&image);
    const struct rd_rect region = trial->region;
    const rawdev_view view = {.x = region.x, .y = region.y, .width = region.width, .height = region.height};
    RD_TRY(rd_plan_add_output(plan, image, &(struct rd_request){instance, 1, &view, {RAWDEV_DEPTH_FLOAT}}));
    return rd_plan_finish(plan);
}

static rawdev_status execute_trial(const struct trial *trial, struct rd_plan *plan, struct picture *result,
                                   struct rd_error *error) {
    const struct rd_output *output = plan->outputs;
    *result = picture_new(output->region.width, output->region.height, output->format.channels);
    struct rd_schedule schedule;
    struct bench *bench = bench_for(trial->style);
    struct rd_engine engine;
    RD_TRY(rd_context_engine(bench->context, &engine, error));
    if (!bench->executor)
        RD_TRY(rd_executor_new(engine.device, &bench->executor, error));
    const struct rd_machine machine = rd_machine_for(engine.device, 0, trial->tile, true);
    rd_plan_take_shortcuts(plan, rd_device_facts(engine.device)->runs_groups);
    RD_TRY(rd_schedule_plan(plan, &machine, NULL, &schedule, error));
    struct rd_delivery delivery = {.pixels = result->values, .stride = result->width * rd_pixel_bytes(output->format)};
    return rd_execute(bench->executor, plan, &schedule, &(struct rd_run){&delivery}, error);
}

rawdev_status run_instance(const struct trial *trial, const struct rd_instance *instance, struct picture *result,
                           struct rd_error *error) {
    const struct rd_source source = source_of(trial);
    struct rd_warnings warnings = {0};
    struct rd_plan *plan;
    *result = (struct picture){0};
    rawdev_status status = rd_plan_begin(&source, 1, trial->warnings ? trial->warnings : &warnings, error, &plan);
    if (status == RAWDEV_OK)
        status = plan_trial(trial, instance, plan);
    if (status == RAWDEV_OK)
        status = execute_trial(trial, plan, result, error);
    rd_plan_free(plan);
    return status;
}

struct picture run_module(const struct trial *trial) {
    rawdev_recipe *recipe = recipe_with(SETTINGS("version=1")); /* so that parameters start from their defaults */
    apply_settings(recipe, trial->settings);
    const struct rd_settings *settings = rd_recipe_settings(recipe, trial->module);
    assert_non_null(settings);
    const struct rd_instance instance = {settings->address.module, trial->module, .enabled = true,
                                         .values = settings->values};
    struct rd_error error;
    struct picture result;
    if (run_instance(trial, &instance, &result, &error) != RAWDEV_OK)
        fail_msg("%s: %s", trial->module, error.message);
    rawdev_recipe_free(recipe);
    return result;
}

struct rd_plan *plan_of(const struct rd_source *source, const rawdev_recipe *recipe, const rawdev_view *view) {
    static struct rd_warnings warnings;
    static struct rd_error error;
    struct rd_plan *plan;
    if (rd_plan_begin(source, 1, &warnings, &error, &plan) ||
        rd_plan_recipe(plan, recipe, view, (struct rd_pixel_format){RAWDEV_DEPTH_16}) || rd_plan_finish(plan))
        fail_msg("%s", error.message);
    return plan;
}

rawdev_image *open_file(const char *path) {
    rawdev_image *image;
    assert_int_equal(rawdev_image_new(&image), RAWDEV_OK);
    if (rawdev_image_open_file(image, path) != RAWDEV_OK || rawdev_image_decode(image) != RAWDEV_OK)
        fail_msg("%s: %s", path, rawdev_image_error(image));
    return image;
}

rawdev_image *open_dng(const struct dng *dng) {
    const struct path path = scratch_path("harness.dng");
    unlink(path.text); /* an image that is still open keeps the old file */
    assert_true(dng_write(dng, path.text));
    return open_file(path.text);
}

struct picture render_picture(rawdev_renderer *renderer, const rawdev_image *image, const rawdev_recipe *recipe,
                              const rawdev_view *view) {
    rawdev_view sized = view ? *view : (rawdev_view){0};
    sized.size = sizeof sized;
    int width = 0, height = 0;
    if (rawdev_measure(renderer, image, recipe, &sized, &width, &height) != RAWDEV_OK)
        fail_msg("%s", rawdev_renderer_error(renderer));
    const struct picture result = picture_new(width, height, 3);
    const rawdev_pixels pixels = {sizeof pixels, result.values, (size_t)width * height * 3 * sizeof(float),
                                  .depth = RAWDEV_DEPTH_FLOAT};
    if (rawdev_render(renderer, image, recipe, &sized, &pixels) != RAWDEV_OK)
        fail_msg("%s", rawdev_renderer_error(renderer));
    return result;
}

struct picture develop_image(const rawdev_image *image, const char *const *settings, const rawdev_view *view) {
    rawdev_recipe *recipe = recipe_with(settings);
    const struct picture result = render_picture(test_renderer(NATIVE_STYLE), image, recipe, view);
    rawdev_recipe_free(recipe);
    return result;
}

struct picture develop_dng(const struct dng *dng, const char *const *settings, const rawdev_view *view) {
    rawdev_image *image = open_dng(dng);
    const struct picture result = develop_image(image, settings, view);
    rawdev_image_free(image);
    return result;
}

bool warned_of(const char *part) {
    const char *warning;
    for (int i = 0; (warning = rawdev_renderer_warning(test_renderer(NATIVE_STYLE), i)) != NULL; i++)
        if (strstr(warning, part))
            return true;
    return false;
}
