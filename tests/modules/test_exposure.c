#include <math.h>

#include "support/harness.h"

static void check(const char *const *settings, double ev, double black) {
    struct rd_source source = plain_source();
    source.baseline_exposure = 0.75;
    const struct picture in = picture_random(37, 11, RD_SPACE_CAMERA, 1);
    const struct picture out = run_module(&(struct trial){"exposure", in, settings, &source});
    for (int i = 0; i < in.width * in.height * 3; i++)
        assert_near(out.values[i], (in.values[i] - black) * exp2(ev) / (1 - black), 1e-5);
    picture_free(in);
    picture_free(out);
}

static void scales_about_the_black_level(void **state) {
    (void)state;
    check(SETTINGS("exposure.ev=1.3", "exposure.black=0.04", "exposure.baseline=false"), 1.3, 0.04);
    check(SETTINGS("exposure.ev=-2", "exposure.black=-0.1", "exposure.baseline=false"), -2, -0.1);
}

static void adds_the_baseline_by_default(void **state) {
    (void)state;
    check(SETTINGS("exposure.ev=0.5"), 1.25, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scales_about_the_black_level),
                                       cmocka_unit_test(adds_the_baseline_by_default)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
