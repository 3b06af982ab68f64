#include <math.h>

#include "reference/pchip.h"
#include "support/curves.h"
#include "support/harness.h"

static void follows_pchip_and_scales_chroma_with_lightness(void **state) {
    (void)state;
    const struct picture in = picture_random(67, 41, RD_SPACE_LAB, 1);
    for (int i = 0; i < 200; i++)
        in.values[3 * i] = 100 * powf(0.95f, (float)i);
    static struct test_curve curve;
    for (int index = 0; index < TEST_CURVES; index++) {
        make_test_curve("tonecurve", index, &curve);
        const struct picture out = run_module(&(struct trial){"tonecurve", in, .settings = SETTINGS(curve.setting)});
        for (int i = 0; i < 3 * in.width * in.height; i++) {
            const double before = in.values[i - i % 3],
                         after = 100 * reference_pchip(curve.points, curve.count, before / 100);
            const double expected = i % 3 == 0 ? after : in.values[i] * (before > 0.01 ? after / before : 1);
            assert_near(out.values[i], expected, 1e-4 * fmax(fabs(expected), 100));
        }
        picture_free(out);
    }
    picture_free(in);
}

static void the_default_changes_nothing(void **state) {
    (void)state;
    const struct picture in = picture_random(5, 3, RD_SPACE_LAB, 2);
    const struct picture out = run_module(&(struct trial){.module = "tonecurve", .input = in});
    assert_pictures_equal(out, in, "the default");
    picture_free(out);
    picture_free(in);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_pchip_and_scales_chroma_with_lightness),
        cmocka_unit_test(the_default_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
