/* The stage cache changes how much is computed, and never a pixel. */
#include <string.h>

#include "api/context.h"
#include "support/harness.h"
#include "support/lively.h"

struct studio {
    rawdev_context *context;
    rawdev_renderer *renderer;
    rawdev_image *image;
    rawdev_recipe *recipe;
};

static struct studio open_studio(size_t cache_bytes) {
    const rawdev_context_options options = {sizeof options, test_context(NATIVE_STYLE)->selector,
                                            .cache_bytes = cache_bytes};
    struct studio studio = {.image = open_lively_scene(260, 180, NULL), .recipe = recipe_with(NULL)};
    assert_int_equal(rawdev_context_new(&options, &studio.context), RAWDEV_OK);
    assert_int_equal(rawdev_renderer_new(studio.context, &studio.renderer), RAWDEV_OK);
    return studio;
}

static void close_studio(struct studio studio) {
    rawdev_recipe_free(studio.recipe);
    rawdev_image_free(studio.image);
    rawdev_renderer_free(studio.renderer);
    rawdev_context_free(studio.context);
}

/* Renders with the cache and without. Returns the bytes that the kernels whose names contain `part` moved. */
static double render_both(struct studio studio, rawdev_view view, const char *part) {
    view.time_kernels = 1;
    const struct picture cold = render_picture(test_renderer(NATIVE_STYLE), studio.image, studio.recipe, &view);
    const struct picture cached = render_picture(studio.renderer, studio.image, studio.recipe, &view);
    assert_pictures_equal(cached, cold, "cached against cold");
    picture_free(cold);
    picture_free(cached);
    assert_true(rd_cache_bytes(studio.context->engine.cache) <= studio.context->cache_bytes);
    double bytes = 0;
    rawdev_kernel_time time = RAWDEV_INIT(rawdev_kernel_time);
    for (int i = 0; rawdev_renderer_kernel_time(studio.renderer, i, &time) == RAWDEV_OK; i++)
        bytes += strstr(time.name, part) ? (double)time.bytes : 0;
    return bytes;
}

static void a_slider_reruns_only_what_lies_after_it(void **state) {
    (void)state;
    const struct studio studio = open_studio(64 << 20);
    assert_true(render_both(studio, (rawdev_view){0}, "bayer") > 0);
    apply_settings(studio.recipe, SETTINGS("exposure.ev=1"));
    assert_near(render_both(studio, (rawdev_view){0}, "bayer"), 0, 0);
    apply_settings(studio.recipe, SETTINGS("colorout.profile=rec2020", "sharpen.amount=1"));
    assert_near(render_both(studio, (rawdev_view){0}, "colorin"), 0, 0);
    apply_settings(studio.recipe, SETTINGS("whitebalance.temperature=4000"));
    assert_true(render_both(studio, (rawdev_view){0}, "bayer") > 0);
    close_studio(studio);
}

static void a_pan_computes_only_what_is_new(void **state) {
    (void)state;
    const struct studio studio = open_studio(64 << 20);
    const double first = render_both(studio, (rawdev_view){.x = 20, .y = 20, .width = 200, .height = 140}, "colorin");
    const double panned = render_both(studio, (rawdev_view){.x = 30, .y = 20, .width = 200, .height = 140}, "colorin");
    assert_near(panned / first, 10.0 / 200, 0.02);
    assert_near(render_both(studio, (rawdev_view){.x = 50, .y = 50, .width = 90, .height = 30}, "colorin"), 0, 0);
    close_studio(studio);
}

static void another_image_shares_nothing(void **state) {
    (void)state;
    struct studio studio = open_studio(64 << 20);
    render_both(studio, (rawdev_view){0}, "");
    rawdev_image_free(studio.image);
    studio.image = open_lively_scene(260, 180, NULL);
    assert_true(render_both(studio, (rawdev_view){0}, "bayer") > 0);
    close_studio(studio);
}

static int random_below(uint64_t *seed, int limit) {
    return (int)(random_bits(seed) % (uint64_t)limit);
}

static void edit_at_random(rawdev_recipe *recipe, uint64_t *seed) {
    const int module = random_below(seed, rd_module_count());
    const struct rd_module *chosen = rd_module_at(module);
    if (random_below(seed, 3) == 0 || chosen->param_count == 0)
        assert_int_equal(rawdev_recipe_reset(recipe, chosen->name), RAWDEV_OK);
    else
        set_at_random(recipe, module, random_below(seed, chosen->param_count), seed);
}

static void browse(size_t cache_bytes, int steps, uint64_t seed) {
    static const double scales[] = {1, 1, 0.2, 0.37, 0.5, 0.81, 2};
    const struct studio studio = open_studio(cache_bytes);
    rawdev_view view = {sizeof view, 1};
    int x = 0, y = 0, reused = 0;
    for (int step = 0; step < steps; step++) {
        const int action = random_below(&seed, 8);
        if (action < 3) {
            edit_at_random(studio.recipe, &seed);
        } else if (action == 3) {
            view.scale = scales[random_below(&seed, RD_COUNT(scales))];
        } else {
            x += random_below(&seed, 61) - 30;
            y += random_below(&seed, 41) - 20;
        }
        int width, height;
        assert_int_equal(rawdev_measure(studio.renderer, studio.image, studio.recipe,
                                        &(rawdev_view){sizeof view, view.scale}, &width, &height),
                         RAWDEV_OK);
        view.width = rd_min(width, 90 + 20 * (step / 7 % 2));
        view.height = rd_min(height, 64);
        view.x = x = rd_clamp(x, 0, width - view.width);
        view.y = y = rd_clamp(y, 0, height - view.height);
        reused += render_both(studio, view, "rawprepare") == 0;
    }
    assert_true(reused > steps / 20);
    close_studio(studio);
}

static void random_edits_pans_and_zooms_equal_cold_renders(void **state) {
    (void)state;
    browse(64 << 20, 500, 1);
}

static void so_they_do_under_a_tight_budget(void **state) {
    (void)state;
    browse(600 << 10, 150, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_slider_reruns_only_what_lies_after_it),
                                       cmocka_unit_test(a_pan_computes_only_what_is_new),
                                       cmocka_unit_test(another_image_shares_nothing),
                                       cmocka_unit_test(random_edits_pans_and_zooms_equal_cold_renders),
                                       cmocka_unit_test(so_they_do_under_a_tight_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
