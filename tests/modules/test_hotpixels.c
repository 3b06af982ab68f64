#include <math.h>

#include "support/harness.h"
#include "support/noisy.h"

enum { SIZE = 144, SPACING = 11 };

static const char *const patterns[] = {"RG/GB", "GB/RG", DNG_XTRANS, "CM/YG", "GM/YC/MG/YC", DNG_MONO};

static double backdrop(int x, int y, int color) {
    return (0.2 + 0.001 * x + 0.02 * sin(0.1 * y)) * (1 - 0.15 * color);
}

/* The spacing visits every site of each pattern, and the first and last rows and columns. */
static bool is_defect(int x, int y) {
    return (x % SPACING == 0 && y % SPACING == 0) || (x == 1 && y == 5) || (x == 5 && y == SIZE - 2);
}

static double defective(int x, int y, int color) {
    static const double stuck[] = {1, 0, 0.7};
    return is_defect(x, y) ? stuck[(x + y / 3) % 3] : backdrop(x, y, color);
}

/* As sharp as a lens draws them, at every offset from the sites, from faint to blown. */
static double stars(int x, int y, int color) {
    const int column = x / 12, row = y / 12;
    const double distance = hypot(x % 12 - 5 - column / 7.0, y % 12 - 5 - row / 7.0);
    return (0.01 + 0.02 * pow(1.6, (column + 5 * row) % 12) * exp(-distance * distance / (2 * 0.55 * 0.55))) *
           (1 - 0.15 * color);
}

/* Bright and dark hairs at several angles. */
static double hairs(int x, int y, int color) {
    static const double angles[] = {0, 0.3, M_PI / 4, 1.1, M_PI / 2, 2};
    const double angle = angles[y / 24], across = remainder(x * cos(angle) + y * sin(angle), 9);
    const double ink = exp(-across * across / 0.5);
    return (x < SIZE / 2 ? 0.05 + 0.8 * ink : 0.8 - 0.75 * ink) * (1 - 0.15 * color);
}

static struct picture develop(const char *pattern, struct noisy noisy, const char *setting) {
    const struct dng dng = noisy_dng((struct dng){SIZE, SIZE, pattern}, &noisy);
    return develop_dng(&dng, SETTINGS("base=linear", setting), &(rawdev_view){.stop_after = "hotpixels"});
}

static void replaces_stuck_and_dead_sites_and_no_others(void **state) {
    (void)state;
    for (int i = 0; i < RD_COUNT(patterns); i++) {
        const struct picture clean = develop(patterns[i], (struct noisy){backdrop, 2e-5, 1e-6}, "hotpixels=off");
        const struct picture mended = develop(patterns[i], (struct noisy){defective, 2e-5, 1e-6}, "hotpixels=on");
        for (int y = 0; y < SIZE; y++)
            for (int x = 0; x < SIZE; x++)
                if (fabsf(*picture_at(mended, x, y) - *picture_at(clean, x, y)) > (is_defect(x, y) ? 0.015 : 0))
                    fail_msg("%s at %d,%d: %g for %g", patterns[i], x, y, *picture_at(mended, x, y),
                             *picture_at(clean, x, y));
        picture_free(clean);
        picture_free(mended);
    }
}

static double dead_pairs(int x, int y, int color) {
    const bool is_dead =
        x < SIZE / 2 ? x % SPACING == 5 && y % SPACING / 2 == 2 : y % SPACING == 5 && x % SPACING / 2 == 2;
    return is_dead ? -0.01 : backdrop(x, y, color);
}

static void replaces_two_dead_sites_that_touch(void **state) {
    (void)state;
    static const char *const mosaics[] = {"RG/GB", "CM/YG"};
    for (int i = 0; i < RD_COUNT(mosaics); i++) {
        const struct picture clean = develop(mosaics[i], (struct noisy){backdrop, 2e-5, 1e-6}, "hotpixels=off");
        const struct picture mended = develop(mosaics[i], (struct noisy){dead_pairs}, "hotpixels=on");
        for (int j = 0; j < SIZE * SIZE; j++)
            assert_near(mended.values[j], clean.values[j], 0.02);
        picture_free(clean);
        picture_free(mended);
    }
}

static void check_unchanged(const char *pattern, struct noisy noisy, const char *setting) {
    const struct picture before = develop(pattern, noisy, "hotpixels=off"), after = develop(pattern, noisy, setting);
    assert_pictures_equal(after, before, pattern);
    picture_free(before);
    picture_free(after);
}

static void keeps_stars_hairs_and_noise(void **state) {
    (void)state;
    for (int i = 0; i < RD_COUNT(patterns); i++) {
        check_unchanged(patterns[i], (struct noisy){stars, 2e-5, 1e-6}, "hotpixels=on");
        check_unchanged(patterns[i], (struct noisy){hairs, 2e-5, 1e-6}, "hotpixels=on");
        check_unchanged(patterns[i], (struct noisy){backdrop, 4e-3, 4e-4}, "hotpixels=on");
    }
}

static void does_nothing_at_no_strength_or_in_full_colour(void **state) {
    (void)state;
    check_unchanged("RG/GB", (struct noisy){defective}, "hotpixels.strength=0");
    check_unchanged(DNG_LINEAR, (struct noisy){defective}, "hotpixels=on");
}

static int bayer_color(int x, int y) {
    return (x & 1) + (y & 1);
}

/* The sites of one colour in the 5 x 5 window, from a squared distance on, weighted by distance^-4. Those of the
 * centre's own colour are held to `range`. */
static double mean_around(struct picture in, int x, int y, int color, int from, const double range[2]) {
    double sum = 0, total = 0;
    for (int i = 0; i < 25; i++) {
        const int dx = i % 5 - 2, dy = i / 5 - 2, distance = dx * dx + dy * dy;
        if (bayer_color(x + dx, y + dy) != color || distance < from)
            continue;
        const double value = *picture_at(in, x + dx, y + dy);
        sum += (color == bayer_color(x, y) ? fmin(fmax(value, range[0]), range[1]) : value) / pow(distance, 2);
        total += 1 / pow(distance, 2);
    }
    return sum / total;
}

/* For a Bayer mosaic, away from the border. */
static double reference(struct picture in, int x, int y, double strength, double scale, double offset) {
    double range[2] = {INFINITY, -INFINITY}, lifts[2] = {0};
    for (int i = 0; i < 25; i++) {
        if (i != 12 && bayer_color(x + i % 5 - 2, y + i / 5 - 2) == bayer_color(x, y)) {
            range[0] = fmin(range[0], *picture_at(in, x + i % 5 - 2, y + i / 5 - 2));
            range[1] = fmax(range[1], *picture_at(in, x + i % 5 - 2, y + i / 5 - 2));
        }
    }
    for (int i = 1; i < 9; i += 2) {
        const int near_x = x + i % 3 - 1, near_y = y + i / 3 - 1;
        lifts[near_y == y] +=
            (*picture_at(in, near_x, near_y) - mean_around(in, x, y, bayer_color(near_x, near_y), 4, range)) / 2;
    }
    const double own = *picture_at(in, x, y), sign = own > range[1] ? 1 : -1, nearest = range[own > range[1]];
    const double level = fmax(nearest, 0), noise = sqrt(scale * level + offset);
    const double lit = sign > 0 ? 1 : fmin(fmax(own / (0.02 * level) - 1, 0), 1);
    const double allowed = fmax(range[1] - range[0], 3 * noise) + 1.5 * noise + 0.1 * level + 0.002 +
                           12 * lit * fmax(fmax(sign * lifts[0], sign * lifts[1]) - noise / 2, 0);
    const double share = fmin(fmax(4 * (strength * sign * (own - nearest) / allowed - 1), 0), 1);
    return own + share * (mean_around(in, x, y, bayer_color(x, y), 1, range) - own);
}

static void matches_the_reference(void **state) {
    (void)state;
    struct rd_source source = plain_source();
    source.pattern = (struct rd_pattern){2, 2, {{0, 1}, {1, 2}}};
    source.noise = (struct rd_noise_profile){true, {1e-4, 1e-4, 1e-4}, {1e-5, 1e-5, 1e-5}};
    const struct picture in = picture_new(101, 75, 1);
    uint64_t seed = 5;
    for (int i = 0; i < in.width * in.height; i++)
        in.values[i] = (float)(0.4 + random_gaussian(&seed) * (random_bits(&seed) % 30 ? 0.01 : 0.15));
    const struct picture out =
        run_module(&(struct trial){"hotpixels", in, SETTINGS("hotpixels.strength=1.5"), &source});
    int changed = 0;
    for (int y = 2; y < in.height - 2; y++) {
        for (int x = 2; x < in.width - 2; x++) {
            assert_near(*picture_at(out, x, y), reference(in, x, y, 1.5, 1e-4, 1e-5), 1e-4);
            changed += *picture_at(out, x, y) != *picture_at(in, x, y);
        }
    }
    assert_true(changed > 20);
    picture_free(in);
    picture_free(out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_reference), cmocka_unit_test(replaces_stuck_and_dead_sites_and_no_others),
        cmocka_unit_test(replaces_two_dead_sites_that_touch), cmocka_unit_test(keeps_stars_hairs_and_noise),
        cmocka_unit_test(does_nothing_at_no_strength_or_in_full_colour)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
