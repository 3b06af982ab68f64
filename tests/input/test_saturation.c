/* The sensor's real clipping point is found, and nothing else is taken for it. */
#include <math.h>

#include "support/dng_reading.h"

enum { WIDTH = 300, HEIGHT = 200, WHITE = 15500, CLIP = 13584 };

struct light {
    double (*level)(int x, int y); /* of green, as a share of WHITE */
    double neutral[3];
    double clip[3], clip_noise;
    bool photon_noise;
    int step; /* between the levels that a lossy compression keeps */
};

static double exposed(const void *user, int x, int y, int color) {
    const struct light *light = user;
    uint64_t seed = (uint64_t)y * WIDTH + x;
    double counts = WHITE * light->level(x, y) * light->neutral[color];
    if (light->photon_noise)
        counts += sqrt(counts / 4) * random_gaussian(&seed);
    if (light->step)
        counts = light->step * round(counts / light->step);
    return fmin(counts, light->clip[color] + light->clip_noise * random_gaussian(&seed));
}

static void check(struct light light, const double expected[3], double tolerance) {
    const struct reading reading = read_dng(&(struct dng){.width = WIDTH,
                                                          .height = HEIGHT,
                                                          .white = WHITE,
                                                          .sample = exposed,
                                                          .user = &light,
                                                          .neutral = {light.neutral, 3}});
    for (int c = 0; c < 3; c++) {
        assert_near(reading.source->saturation[c], expected[c], expected[c] == WHITE ? 0 : tolerance);
        assert_near(reading.source->white[c], WHITE, 0);
    }
    reading_free(reading);
}

static double ramp(int x, int y) {
    return (x + y / 200.0) / 100;
}

static double dim_ramp(int x, int y) {
    return ramp(x, y) * 0.4;
}

/* Only its last few columns clip. */
static double bright_sky(int x, int y) {
    return 0.8 + ramp(x, y) * 0.04;
}

static double unclipped_ramp(int x, int y) {
    return ramp(x, y) * 0.3;
}

static double blown_patch(int x, int y) {
    return x > 100 && x < 120 && y > 50 && y < 70 ? 9 : 0.2;
}

static double blown(int x, int y) {
    return 9 + ramp(x, y);
}

static double stripe(int x, int y) {
    (void)y;
    return x > 200 ? 0.85 : 0.25;
}

static double waves(int x, int y) {
    return 0.5 + 0.4 * sin(x * 0.0731 + y * 0.013);
}

static double chart(int x, int y) {
    return fmin(ramp(x, y), 0.85);
}

#define DAYLIGHT                                                                                                       \
    { 0.5, 1, 0.667 }
#define ALL(level)                                                                                                     \
    { level, level, level }

static void clipping_is_found(void **state) {
    (void)state;
    const double at_clip[] = ALL(CLIP);
    check((struct light){ramp, DAYLIGHT, ALL(CLIP)}, at_clip, 0);
    check((struct light){ramp, ALL(1), ALL(CLIP), .photon_noise = true}, at_clip, 0);
    check((struct light){blown_patch, DAYLIGHT, ALL(CLIP)}, at_clip, 0);
    check((struct light){blown, DAYLIGHT, ALL(CLIP)}, at_clip, 0);
    check((struct light){dim_ramp, DAYLIGHT, ALL(CLIP), .photon_noise = true}, at_clip, 0);
    check((struct light){ramp, DAYLIGHT, {WHITE, CLIP, 14000}}, (double[]){WHITE, CLIP, 14000}, 0);
    check((struct light){bright_sky, DAYLIGHT, ALL(CLIP), .photon_noise = true, .step = 48}, at_clip, 0);
    /* Nearly all of a noisy plateau must count as clipped. */
    check((struct light){ramp, DAYLIGHT, ALL(CLIP), 6, true}, (double[])ALL(CLIP - 18), 6);
}

static void nothing_else_is(void **state) {
    (void)state;
    const double at_white[] = ALL(WHITE);
    check((struct light){ramp, DAYLIGHT, ALL(WHITE)}, at_white, 0);
    check((struct light){ramp, DAYLIGHT, ALL(16383)}, at_white, 0);
    check((struct light){unclipped_ramp, DAYLIGHT, ALL(WHITE)}, at_white, 0);
    check((struct light){waves, DAYLIGHT, ALL(WHITE)}, at_white, 0);
    check((struct light){stripe, DAYLIGHT, ALL(WHITE)}, at_white, 0);
    check((struct light){stripe, ALL(1), ALL(WHITE)}, at_white, 0);
    check((struct light){chart, DAYLIGHT, ALL(WHITE), .photon_noise = true}, at_white, 0);
    check((struct light){blown, DAYLIGHT, ALL(4000)}, at_white, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(clipping_is_found), cmocka_unit_test(nothing_else_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
