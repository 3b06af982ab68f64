/* The references that other tests rest on, against published values. */
#include <stdio.h>
#include <stdlib.h>

#include "reference/ciede2000.h"
#include "reference/lab.h"
#include "reference/pchip.h"
#include "support/testing.h"

static void ciede2000_matches_the_published_pairs(void **state) {
    (void)state;
    FILE *file = fopen(sample_path("truth/ciede2000_test_data.txt").text, "r");
    assert_non_null(file);
    int pairs = 0;
    for (char line[512]; fgets(line, sizeof line, file);) {
        if (line[0] == '#')
            continue;
        double columns[20];
        char *next = line;
        for (int i = 0; i < RD_COUNT(columns); i++)
            columns[i] = strtod(next, &next);
        assert_near(ciede2000(columns + 2, columns + 17), columns[15], 1e-4);
        assert_near(ciede2000(columns + 17, columns + 2), columns[15], 1e-4);
        pairs++;
    }
    fclose(file);
    assert_int_equal(pairs, 34);
}

static void ciede2000_of_middle_greys_is_their_distance(void **state) {
    (void)state;
    assert_near(ciede2000((double[]){49, 0, 0}, (double[]){51, 0, 0}), 2, 1e-12);
}

static void srgb_red_has_its_known_lab_value(void **state) {
    (void)state;
    double color[3] = {1, 0, 0};
    reference_srgb_to_lab(color, color);
    assert_near(color[0], 54.29, 0.01);
    assert_near(color[1], 80.81, 0.01);
    assert_near(color[2], 69.89, 0.01);
    reference_lab_to_srgb(color, color);
    for (int c = 0; c < 3; c++)
        assert_near(color[c], c == 0, 1e-12);
}

/* The values are those of SciPy's PchipInterpolator. */
static void pchip_matches_scipy(void **state) {
    (void)state;
    const double points[] = {0.1, 0, 0.2, 0.3, 0.5, 0.6, 0.6, 0.2, 0.9, 0.25};
    const double known[][2] = {{0, -0.35},     {0.13, 0.105940909}, {0.3, 0.450505051},
                               {0.57, 0.2864}, {0.8, 0.214814815},  {1.5, 0.55}};
    for (int i = 0; i < RD_COUNT(known); i++)
        assert_near(reference_pchip(points, 5, known[i][0]), known[i][1], 1e-8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ciede2000_matches_the_published_pairs),
        cmocka_unit_test(ciede2000_of_middle_greys_is_their_distance),
        cmocka_unit_test(srgb_red_has_its_known_lab_value),
        cmocka_unit_test(pchip_matches_scipy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
