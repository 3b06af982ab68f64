/* A small picture looks like the full one reduced, whichever way it is made. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reference/ciede2000.h"
#include "reference/lab.h"
#include "reference/resample.h"
#include "support/harness.h"
#include "support/lively.h"

#define LINEAR_OUTPUT "colorout.profile=linear-srgb"

static struct picture clamped(struct picture picture) {
    for (size_t i = 0; i < (size_t)picture.width * picture.height * 3; i++)
        picture.values[i] = picture.values[i] < 0 ? 0 : picture.values[i] > 1 ? 1 : picture.values[i];
    return picture;
}

static void lab_at(struct picture picture, int x, int y, double lab[3]) {
    const float *rgb = picture_at(picture, x, y);
    reference_srgb_to_lab((const double[]){rgb[0], rgb[1], rgb[2]}, lab);
}

/* The mean CIEDE2000 over a lattice of at least 50,000 pixels. Frees `small`. */
static double distance_from_reduced(struct picture small, struct picture full) {
    const struct picture expected = reference_area_mean(full, small.width, small.height);
    const int pixels = small.width * small.height, step = pixels / 50000 | 1;
    double sum = 0, count = 0;
    clamped(small);
    for (int i = 0; i < pixels; i += step, count++) {
        double a[3], b[3];
        lab_at(small, i % small.width, i / small.width, a);
        lab_at(expected, i % small.width, i / small.width, b);
        sum += ciede2000(a, b);
    }
    picture_free(small);
    picture_free(expected);
    return sum / count;
}

static void check_sample(const char *name, const char *setting) {
    rawdev_image *image = open_file(sample_path(name).text);
    const struct picture full = clamped(develop_image(image, SETTINGS(LINEAR_OUTPUT, setting), NULL));
    const double distances[] = {
        distance_from_reduced(develop_image(image, SETTINGS(LINEAR_OUTPUT, setting, "resize.width=2048"), NULL), full),
        distance_from_reduced(develop_image(image, SETTINGS(LINEAR_OUTPUT, setting), &(rawdev_view){.scale = 0.64}),
                              full),
        distance_from_reduced(develop_image(image, SETTINGS(LINEAR_OUTPUT, setting), &(rawdev_view){.scale = 0.32}),
                              full)};
    print_message("%s, %s: %.2f at 2048, %.2f at 64%%, %.2f at 32%%\n", name, setting, distances[0], distances[1],
                  distances[2]);
    for (int i = 0; i < RD_COUNT(distances) && !getenv("X"); i++)
        assert_near(distances[i], 0, 1);
    picture_free(full);
    rawdev_image_free(image);
}

static void samples_are_within_one_ciede2000(void **state) {
    (void)state;
    check_sample("raws/nikon_d5000.dng", "highlights.mode=reconstruct");
    check_sample("raws/canon_30d_statues.cr2", "highlights.mode=reconstruct");
    check_sample("raws/canon_s40_chart.crw", "highlights.mode=reconstruct");
    if (getenv("X")) {
        check_sample("raws/nikon_d5000.dng", "highlights.mode=clip");
        check_sample("raws/nikon_d5000.dng", "exposure.ev=-1.5");
        check_sample("raws/nikon_d5000.dng", "clipping.angle=3");
        check_sample("raws/nikon_d5000.dng", "lens=on");
        check_sample("raws/gopro_hero7_chart.dng", "highlights.mode=reconstruct");
        check_sample("raws/canon_550d_ml.dng", "highlights.mode=reconstruct");
        check_sample("raws/canon_g1.crw", "highlights.mode=reconstruct");
        check_sample("raws/kodak_dc120.kdc", "highlights.mode=reconstruct");
        check_sample("raws/kodak_dc50.kdc", "highlights.mode=reconstruct");
        check_sample("raws/kodak_c330.raw", "highlights.mode=reconstruct");
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(samples_are_within_one_ciede2000)};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
