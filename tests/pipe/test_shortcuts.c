/* The demosaic's shortcuts must give the bytes of the passes that they replace: its one launch on a device with local
 * memory, and its reading of the source's own counts. */
#include <string.h>

#include "support/harness.h"
#include "support/pictures.h"

static const struct rd_style one_lane = {1, .spreads_core = true};
static const char *const patterns[] = {"RG/GB", "GR/BG", "GB/RG", "BG/GR"};

static double speckles(const void *user, int x, int y, int color) {
    (void)user;
    uint64_t seed = (uint64_t)y << 16 | (uint64_t)x;
    return random_between(&seed, 0, (x / 9 + y / 7 + color) % 3 ? 3000 : 12000);
}

static bool launched(const rawdev_renderer *renderer, const char *kernel) {
    rawdev_kernel_time time = RAWDEV_INIT(rawdev_kernel_time);
    for (int i = 0; rawdev_renderer_kernel_time(renderer, i, &time) == RAWDEV_OK; i++)
        if (strstr(time.name, kernel))
            return true;
    return false;
}

static void check_views(struct rd_style style, const struct dng *dng, const char *setting, bool reads_counts) {
    rawdev_renderer *renderer = test_renderer(style);
    const bool is_grouped = style.vector_width == 1 && !strstr(setting, "best");
    rawdev_image *image = open_dng(dng);
    rawdev_recipe *recipe = recipe_with(SETTINGS("base=linear", setting));
    const struct picture passes =
        render_picture(renderer, image, recipe, &(rawdev_view){.no_fuse = 1, .time_kernels = 1});
    assert_true(launched(renderer, "bayer_green") && !launched(renderer, "bayer_grouped"));
    assert_true(launched(renderer, "whitebalance"));
    const rawdev_view views[] = {
        {.time_kernels = 1},
        {.time_kernels = 1, .tile = 61},
        {.time_kernels = 1, .x = 3, .y = 5, .width = dng->width - 3, .height = dng->height - 6},
        {.time_kernels = 1, .x = dng->width - 1, .y = dng->height - 1, .width = 1, .height = 1}};
    for (int i = 0; i < RD_COUNT(views); i++) {
        const struct picture short_cut = render_picture(renderer, image, recipe, &views[i]);
        if (is_grouped)
            assert_true(launched(renderer, "bayer_grouped") && !launched(renderer, "bayer_green"));
        assert_int_equal(launched(renderer, "whitebalance"), !reads_counts);
        assert_part_equal(short_cut, passes, views[i].x, views[i].y, dng->pattern);
        picture_free(short_cut);
    }
    picture_free(passes);
    rawdev_recipe_free(recipe);
    rawdev_image_free(image);
}

static void the_grouped_demosaic_equals_its_passes(void **state) {
    (void)state;
    for (int i = 0; i < RD_COUNT(patterns); i++) {
        struct dng dng = {6 * GROUP_COLUMNS - 1 + i, 3 * GROUP_ROWS - 1 + i, patterns[i], .sample = speckles};
        check_views(one_lane, &dng, "demosaic.method=default", true);
        dng.is_float = true;
        dng.white = 16000;
        check_views(one_lane, &dng, "demosaic.method=default", false);
    }
}

/* The network reads the picture beyond its border. */
static void so_it_does_under_the_learned_method(void **state) {
    (void)state;
    check_views(one_lane, &(struct dng){75, 41, "GB/RG", .sample = speckles}, "demosaic.method=learned", true);
}

static double full_range(const void *user, int x, int y, int color) {
    return 5.4 * speckles(user, x, y, color);
}

/* `best` reads further beyond the border than the smallest picture is wide. */
static void counts_give_the_levels_of_rawprepare_and_whitebalance(void **state) {
    (void)state;
    const int sizes[][2] = {{22, 23}, {63, 22}, {64, 37}, {131, 70}};
    for (int i = 0; i < 2 * RD_COUNT(sizes); i++) {
        struct dng dng = {sizes[i / 2][0],
                          sizes[i / 2][1],
                          patterns[i / 2],
                          .sample = full_range,
                          .white = 65000,
                          .black_width = 2,
                          .black_height = 2,
                          .black = DNG_LIST(500, 1024, 760, 33),
                          .neutral = DNG_LIST(0.47, 1, 0.71)};
        const struct rd_style style = i % 2 ? one_lane : NATIVE_STYLE;
        check_views(style, &dng, "demosaic.method=default", true);
        check_views(style, &dng, "demosaic.method=best", true);
        check_views(style, &dng, "rawprepare.white=1024.001", true);
        check_views(style, &dng, "hotpixels=on", false);
        dng.black_width = 4;
        dng.black_height = 1;
        check_views(style, &dng, "demosaic.method=default", false);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_grouped_demosaic_equals_its_passes),
                                       cmocka_unit_test(so_it_does_under_the_learned_method),
                                       cmocka_unit_test(counts_give_the_levels_of_rawprepare_and_whitebalance)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
