#include "support/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/testing.h"

struct picture picture_new(int width, int height, int planes) {
    return (struct picture){width, height, planes, allocate((size_t)width * height * planes, sizeof(float))};
}

struct picture picture_random(int width, int height, enum rd_space space, uint64_t seed) {
    static const float hard_rgb[][3] = {{0, 0, 0},
                                        {1, 1, 1},
                                        {0.18f, 0.18f, 0.18f},
                                        {1e-5f, 0, 2e-6f},
                                        {-0.02f, 0.01f, 0},
                                        {-0.1f, -0.1f, -0.1f},
                                        {3, 2.5f, 1.5f},
                                        {0.02f, 0.05f, 0.8f},
                                        {0, 0, 1},
                                        {1, 0, 0}};
    static const float hard_lab[][3] = {{0, 0, 0},   {100, 0, 0},   {50, 0, 0},    {0.005f, 1, -1},
                                        {-3, 2, -2}, {140, 10, 20}, {30, 68, -112}};
    const bool is_lab = space == RD_SPACE_LAB;
    const struct picture picture = picture_new(width, height, 3);
    for (float *p = picture.values; p < picture.values + (size_t)width * height * 3; p += 3) {
        for (int c = 0; c < 3; c++)
            p[c] = (float)(is_lab ? random_between(&seed, c ? -80 : 0, c ? 80 : 100) : random_between(&seed, 0, 1));
        const uint64_t bits = random_bits(&seed), which = bits / 8;
        if (bits % 8 == 0)
            memcpy(p, is_lab ? hard_lab[which % RD_COUNT(hard_lab)] : hard_rgb[which % RD_COUNT(hard_rgb)],
                   sizeof hard_rgb[0]);
    }
    return picture;
}

void picture_free(struct picture picture) {
    free(picture.values);
}

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

void assert_part_equal(struct picture part, struct picture whole, int x, int y, const char *what) {
    assert_int_equal(part.planes, whole.planes);
    assert_true(x + part.width <= whole.width && y + part.height <= whole.height);
    for (int row = 0; row < part.height; row++) {
        for (int column = 0; column < part.width; column++) {
            const float *got = picture_at(part, column, row), *expected = picture_at(whole, x + column, y + row);
            for (int c = 0; c < part.planes; c++)
                if (bits_of(got[c]) != bits_of(expected[c]))
                    fail_msg("%s: plane %d at %d,%d is %.9g, not %.9g", what, c, x + column, y + row, got[c],
                             expected[c]);
        }
    }
}

void assert_pictures_equal(struct picture a, struct picture b, const char *what) {
    assert_int_equal(a.width, b.width);
    assert_int_equal(a.height, b.height);
    assert_part_equal(a, b, 0, 0, what);
}

void assert_picture_finite(struct picture picture, const char *what) {
    for (size_t i = 0; i < (size_t)picture.width * picture.height * picture.planes; i++)
        if (!isfinite(picture.values[i]))
            fail_msg("%s: pixel %zu holds %g", what, i / picture.planes, picture.values[i]);
}
