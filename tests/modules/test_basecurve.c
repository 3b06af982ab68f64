#include <math.h>

#include "reference/pchip.h"
#include "support/curves.h"
#include "support/harness.h"

static void follows_pchip_and_goes_on_straight(void **state) {
    (void)state;
    const struct picture in = picture_random(67, 41, RD_SPACE_CAMERA, 1);
    for (int i = 0; i < 300; i++) {
        in.values[i] = powf(0.95f, (float)i);
        in.values[300 + i] = 0.49998f + (float)i * 3e-7f;
    }
    static struct test_curve curve;
    for (int index = 0; index < TEST_CURVES; index++) {
        make_test_curve("basecurve", index, &curve);
        const struct picture out = run_module(&(struct trial){"basecurve", in, .settings = SETTINGS(curve.setting)});
        for (int i = 0; i < 3 * in.width * in.height; i++) {
            const double expected = reference_pchip(curve.points, curve.count, in.values[i]);
            assert_near(out.values[i], expected, 1e-4 * fmax(fabs(expected), 1));
        }
        picture_free(out);
    }
    picture_free(in);
}

static void the_default_keeps_black_rises_and_reaches_white_at_the_clip_level(void **state) {
    (void)state;
    const struct picture in = picture_new(1025, 1, 3);
    for (int i = 0; i < 3 * in.width; i++)
        in.values[i] = (float)(i - i % 3) / (3 * 256);
    const struct picture out = run_module(&(struct trial){.module = "basecurve", .input = in});
    assert_near(out.values[0], 0, 0);
    assert_near(picture_at(out, 256, 0)[0], 1, 1e-6);
    for (int x = 1; x < in.width; x++)
        assert_true(picture_at(out, x, 0)[1] > picture_at(out, x - 1, 0)[1]);
    picture_free(out);
    picture_free(in);
}

static void a_diagonal_changes_nothing(void **state) {
    (void)state;
    const struct picture in = picture_random(5, 3, RD_SPACE_CAMERA, 2);
    const struct picture out =
        run_module(&(struct trial){"basecurve", in, .settings = SETTINGS("basecurve.points=0.1:0.1 0.3:0.3 2:2")});
    assert_pictures_equal(out, in, "a diagonal");
    picture_free(out);
    picture_free(in);
}

static void points_too_close_for_floats_are_refused(void **state) {
    (void)state;
    rawdev_recipe *recipe = recipe_with(SETTINGS("basecurve.points=0:0 0.000001:1"));
    assert_int_equal(rawdev_recipe_set(recipe, "basecurve.points", "0:0 1e-30:1"), RAWDEV_ERROR_RECIPE);
    assert_contains(rawdev_recipe_error(recipe), "too close");
    rawdev_recipe_free(recipe);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_pchip_and_goes_on_straight),
        cmocka_unit_test(the_default_keeps_black_rises_and_reaches_white_at_the_clip_level),
        cmocka_unit_test(a_diagonal_changes_nothing),
        cmocka_unit_test(points_too_close_for_floats_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
