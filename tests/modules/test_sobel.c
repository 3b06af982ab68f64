#include <math.h>

#include "support/harness.h"

static double expected(struct picture in, int x, int y, int c, const bool switches[3]) {
    double h = 0, v = 0;
    for (int i = -1; i <= 1; i++) {
        h += (i ? 1 : 2) * ((double)picture_at(in, x + 1, y + i)[c] - picture_at(in, x - 1, y + i)[c]);
        v += (i ? 1 : 2) * ((double)picture_at(in, x + i, y + 1)[c] - picture_at(in, x + i, y - 1)[c]);
    }
    if (switches[0] && switches[1])
        return hypot(h, v) / sqrt(2);
    const double one = switches[0] * h + switches[1] * v;
    return switches[2] ? one : fabs(one);
}

static void check_switches(struct picture in, const bool switches[3]) {
    const struct picture out =
        run_module(&(struct trial){"sobel", in,
                                   SETTINGS(switches[0] ? "sobel.horizontal=true" : "sobel.horizontal=false",
                                            switches[1] ? "sobel.vertical=true" : "sobel.vertical=false",
                                            switches[2] ? "sobel.keep_sign=true" : "sobel.keep_sign=false")});
    for (int y = 0; y < in.height; y++)
        for (int x = 0; x < in.width; x++)
            for (int c = 0; c < 3; c++)
                assert_near(picture_at(out, x, y)[c], expected(in, x, y, c, switches), 1e-5);
    picture_free(out);
}

static void matches_the_reference_with_every_switch(void **state) {
    (void)state;
    static const int sizes[][2] = {{1, 1}, {2, 3}, {17, 1}, {1, 19}, {45, 31}};
    for (int s = 0; s < RD_COUNT(sizes); s++) {
        const struct picture in = picture_random(sizes[s][0], sizes[s][1], RD_SPACE_OUTPUT, s);
        for (int bits = 0; bits < 8; bits++)
            check_switches(in, (const bool[]){bits & 1, bits & 2, bits & 4});
        picture_free(in);
    }
}

static void a_ramp_has_a_known_gradient(void **state) {
    (void)state;
    const struct picture in = picture_new(3, 3, 3);
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++)
            picture_at(in, x, y)[0] = (float)(0.5 + 0.03 * x - 0.04 * y);
    const struct picture both = run_module(&(struct trial){"sobel", in});
    const struct picture down =
        run_module(&(struct trial){"sobel", in, SETTINGS("sobel.horizontal=false", "sobel.keep_sign=true")});
    assert_near(picture_at(both, 1, 1)[0], 0.4 / sqrt(2), 1e-6);
    assert_near(picture_at(down, 1, 1)[0], -0.32, 1e-6);
    picture_free(in);
    picture_free(both);
    picture_free(down);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_the_reference_with_every_switch),
                                       cmocka_unit_test(a_ramp_has_a_known_gradient)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
