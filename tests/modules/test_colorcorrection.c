#include "support/harness.h"

static void matches_the_reference(void **state) {
    (void)state;
    const struct picture in = picture_random(37, 11, RD_SPACE_LAB, 1);
    const struct picture out = run_module(&(struct trial){
        "colorcorrection", in,
        SETTINGS("colorcorrection.saturation=1.3", "colorcorrection.a_scale=0.2", "colorcorrection.a_base=-7",
                 "colorcorrection.b_scale=-0.35", "colorcorrection.b_base=11")});
    for (int i = 0; i < in.width * in.height * 3; i += 3) {
        const float *lab = in.values + i;
        assert_near(out.values[i], lab[0], 0);
        assert_near(out.values[i + 1], 1.3 * (lab[1] + lab[0] * 0.2 - 7), 1e-3);
        assert_near(out.values[i + 2], 1.3 * (lab[2] - lab[0] * 0.35 + 11), 1e-3);
    }
    picture_free(in);
    picture_free(out);
}

static void changes_nothing_by_default(void **state) {
    (void)state;
    const struct picture in = picture_random(19, 5, RD_SPACE_LAB, 2);
    const struct picture out = run_module(&(struct trial){"colorcorrection", in});
    for (int i = 0; i < in.width * in.height * 3; i++)
        assert_near(out.values[i], in.values[i], 0);
    picture_free(in);
    picture_free(out);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_the_reference),
                                       cmocka_unit_test(changes_nothing_by_default)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
