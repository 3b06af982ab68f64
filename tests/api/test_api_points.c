/* Points are checked against the pixels: the sensor sees a ramp of its own coordinates, so each rendered pixel tells
 * where it came from. */
#include <math.h>

#include "support/harness.h"

enum { WIDTH = 360, HEIGHT = 240, WHITE = 16000, BASE = 1000, SLOPE = 30 };

static double coordinates(const void *user, int x, int y, int color) {
    (void)user;
    return BASE + SLOPE * (color == 0 ? x + 0.5 : color == 2 ? y + 0.5 : 100);
}

static void check_mapping(const struct dng *dng, const char *const *settings, double scale) {
    rawdev_renderer *renderer = test_renderer(NATIVE_STYLE);
    rawdev_image *image = open_dng(dng);
    rawdev_recipe *recipe = recipe_with(SETTINGS("base=linear"));
    apply_settings(recipe, settings);
    const rawdev_view view = {sizeof view, scale, .stop_after = "resize"}, plain = {sizeof plain, scale};
    const struct picture picture = render_picture(renderer, image, recipe, &view);
    for (int i = 0; i < 25; i++) {
        const int x = picture.width * (1 + i % 5 * 2) / 10, y = picture.height * (1 + i / 5 * 2) / 10;
        double point[] = {x + 0.5, y + 0.5};
        assert_int_equal(rawdev_map_to_sensor(renderer, image, recipe, &plain, point, 1), RAWDEV_OK);
        assert_near(point[0], (picture_at(picture, x, y)[0] * WHITE - BASE) / SLOPE, 0.15);
        assert_near(point[1], (picture_at(picture, x, y)[2] * WHITE - BASE) / SLOPE, 0.15);
        assert_int_equal(rawdev_map_from_sensor(renderer, image, recipe, &plain, point, 1), RAWDEV_OK);
        assert_near(point[0], x + 0.5, 1e-3);
        assert_near(point[1], y + 0.5, 1e-3);
    }
    picture_free(picture);
    rawdev_recipe_free(recipe);
    rawdev_image_free(image);
}

static struct dng ramp(void) {
    return (struct dng){WIDTH, HEIGHT, .sample = coordinates, .default_crop = {13, 7, WIDTH - 20, HEIGHT - 18}};
}

static void points_follow_the_crop_and_every_orientation(void **state) {
    (void)state;
    struct dng dng = ramp();
    for (dng.orientation = 1; dng.orientation <= 8; dng.orientation++) {
        check_mapping(&dng, NULL, 1);
        check_mapping(&dng, NULL, 0.3);
    }
}

static void points_follow_lens_clipping_and_resize(void **state) {
    (void)state;
    static const double scales[] = {1, 0.17, 0.45, 0.8, 2.5};
    struct dng dng = ramp();
    dng.orientation = 6;
    dng.opcodes[0] = DNG_WARP_RECTILINEAR(1, 0.95, 0.04, 0, 0, 0.002, 0, 0.45, 0.52);
    const char *lens = rd_module_index("lens") < 0 ? "demosaic=on" : "lens=on";
    for (int i = 0; i < RD_COUNT(scales); i++) {
        check_mapping(&dng, SETTINGS(lens), scales[i]);
        check_mapping(&dng, SETTINGS("clipping.crop=0.1 0.2 0.9 0.7", "clipping.flip=horizontal"), scales[i]);
        check_mapping(&dng, SETTINGS(lens, "clipping.angle=-11", "clipping.keystone_x=0.2", "resize.width=150"),
                      scales[i]);
    }
    dng = ramp();
    dng.default_scale = DNG_LIST(1, 1.5);
    check_mapping(&dng, NULL, 1);
    check_mapping(&dng, NULL, 0.3);
}

static void a_point_that_is_no_number_stays_so(void **state) {
    (void)state;
    const struct dng dng = ramp();
    rawdev_image *image = open_dng(&dng);
    rawdev_recipe *recipe = recipe_with(NULL);
    double points[] = {NAN, 1, 1, INFINITY, -100, 5000};
    assert_int_equal(rawdev_map_from_sensor(test_renderer(NATIVE_STYLE), image, recipe, NULL, points, 3), RAWDEV_OK);
    for (int i = 0; i < 4; i++)
        assert_true(isnan(points[i]));
    assert_near(points[4], -113, 1e-6);
    assert_near(points[5], 4993, 1e-6);
    rawdev_recipe_free(recipe);
    rawdev_image_free(image);
}

/* The quarters: two greys under different lights, a clipped one and a black one. */
static double quarters(const void *user, int x, int y, int color) {
    static const double levels[2][2][3] = {{{4000, 5000, 2500}, {3000, 4000, 5000}},
                                           {{WHITE, WHITE, WHITE}, {0, 0, 0}}};
    (void)user;
    return levels[y >= HEIGHT / 2][x >= WIDTH / 2][color];
}

static void a_picked_spot_becomes_neutral(void **state) {
    (void)state;
    rawdev_renderer *renderer = test_renderer(NATIVE_STYLE);
    /* Turned clockwise, the sensor's top left is the picture's top right. */
    rawdev_image *image = open_dng(&(struct dng){WIDTH, HEIGHT, .sample = quarters, .orientation = 6});
    rawdev_recipe *recipe = recipe_with(SETTINGS("base=linear"));
    rawdev_white_balance balance = RAWDEV_INIT(rawdev_white_balance);
    rawdev_view spot = {sizeof spot, 0.5, 80, 30, 9, 9};
    assert_int_equal(rawdev_pick_white_balance(renderer, image, recipe, &spot, &balance), RAWDEV_OK);
    assert_int_equal(balance.gain_count, 3);
    for (int c = 0; c < 3; c++)
        assert_near(balance.gains[c], 5000 / quarters(NULL, 0, 0, c), 1e-6);

    spot = (rawdev_view){sizeof spot, 1, 180, 270, 1, 1};
    assert_int_equal(rawdev_pick_white_balance(renderer, image, recipe, &spot, &balance), RAWDEV_OK);
    for (int by_temperature = 0; by_temperature < 2; by_temperature++) {
        assert_int_equal(rawdev_recipe_set_numbers(recipe, "whitebalance.gains", balance.gains, 3), RAWDEV_OK);
        if (by_temperature) {
            assert_int_equal(rawdev_recipe_set_number(recipe, "whitebalance.temperature", balance.temperature),
                             RAWDEV_OK);
            assert_int_equal(rawdev_recipe_set_number(recipe, "whitebalance.tint", balance.tint), RAWDEV_OK);
        }
        const struct picture picked = render_picture(renderer, image, recipe, &spot);
        assert_near(picked.values[0], picked.values[1], 1e-3);
        assert_near(picked.values[2], picked.values[1], 1e-3);
        picture_free(picked);
    }

    for (spot.x = 60, spot.y = 90; spot.y < WIDTH; spot.y += 180) {
        assert_int_equal(rawdev_pick_white_balance(renderer, image, recipe, &spot, &balance), RAWDEV_ERROR_ARGUMENT);
        assert_contains(rawdev_renderer_error(renderer), "clipped or black");
    }
    rawdev_image_free(image);
    image = open_dng(&(struct dng){.pattern = DNG_MONO, .flat = {4000}});
    assert_int_equal(rawdev_pick_white_balance(renderer, image, recipe, NULL, &balance), RAWDEV_ERROR_UNSUPPORTED);
    rawdev_recipe_free(recipe);
    rawdev_image_free(image);
}

static void one_pixel_is_enough_on_any_sensor(void **state) {
    (void)state;
    static const char *const patterns[] = {"GB/RG", DNG_XTRANS, DNG_LINEAR, "CM/YG"};
    rawdev_recipe *recipe = recipe_with(NULL);
    for (int i = 0; i < RD_COUNT(patterns); i++) {
        const struct dng dng = {.pattern = patterns[i], .flat = {2000, 4000, 3000, 1000}};
        rawdev_image *image = open_dng(&dng);
        for (int corner = 0; corner < 2; corner++) {
            rawdev_white_balance balance = RAWDEV_INIT(rawdev_white_balance);
            const rawdev_view spot = {sizeof spot, 4, corner * (4 * 96 - 1), corner * (4 * 128 - 1), 1, 1};
            assert_int_equal(rawdev_pick_white_balance(test_renderer(NATIVE_STYLE), image, recipe, &spot, &balance),
                             RAWDEV_OK);
            assert_int_equal(balance.gain_count, i == 3 ? 4 : 3);
            for (int c = 0; c < balance.gain_count; c++)
                assert_near(balance.gains[c], 4000 / dng.flat[c], 1e-6);
        }
        rawdev_image_free(image);
    }
    rawdev_recipe_free(recipe);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_follow_the_crop_and_every_orientation),
        cmocka_unit_test(points_follow_lens_clipping_and_resize), cmocka_unit_test(a_point_that_is_no_number_stays_so),
        cmocka_unit_test(a_picked_spot_becomes_neutral), cmocka_unit_test(one_pixel_is_enough_on_any_sensor)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
