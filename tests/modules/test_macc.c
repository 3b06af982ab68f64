#include <math.h>

#include "support/harness.h"

enum { SECTORS = 16 };

static double edge_angle(int sector) {
    const double within[] = {0, atan(0.5), M_PI / 4, atan(2)};
    const int quadrant = sector / 4;
    return quadrant * M_PI / 2 + within[sector % 4];
}

static void to_yuv(const float *rgb, double yuv[3]) {
    yuv[0] = (30.0 * rgb[0] + 59.0 * rgb[1] + 11.0 * rgb[2]) / 100;
    yuv[1] = 0.493 * (rgb[2] - yuv[0]);
    yuv[2] = 0.877 * (rgb[0] - yuv[0]);
}

static void set_color(float *rgb, double y, double u, double v) {
    const double red = y + v / 0.877, blue = y + u / 0.493;
    rgb[0] = (float)red;
    rgb[1] = (float)((y - 0.3 * red - 0.11 * blue) / 0.59);
    rgb[2] = (float)blue;
}

/* Returns "macc.NAME=..." with seeded numbers, which it also stores. */
static struct rd_text random_list(const char *name, double *numbers, int count, double low, double high) {
    uint64_t seed = (uint64_t)name[0];
    struct rd_text setting = {0};
    rd_text_printf(&setting, "macc.%s=", name);
    for (int i = 0; i < count; i++)
        rd_text_printf(&setting, " %.17g", numbers[i] = random_between(&seed, low, high));
    return setting;
}

static void check_table(struct picture in) {
    double table[4 * SECTORS];
    struct rd_text setting = random_list("table", table, 4 * SECTORS, -2, 2);
    const struct picture out = run_module(&(struct trial){"macc", in, SETTINGS(setting.bytes)});
    for (int x = 0; x < in.width; x++) {
        double yuv[3];
        to_yuv(picture_at(in, x, 0), yuv);
        const double angle = atan2(yuv[2], yuv[1]);
        int sector = SECTORS - 1;
        while (edge_angle(sector) > (angle < 0 ? angle + 2 * M_PI : angle))
            sector--;
        const double *t = table + (size_t)4 * sector;
        float expected[3];
        set_color(expected, yuv[0], t[0] * yuv[1] + t[1] * yuv[2], t[2] * yuv[1] + t[3] * yuv[2]);
        for (int c = 0; c < 3; c++)
            assert_near(picture_at(out, x, 0)[c], expected[c], 2e-5);
    }
    rd_text_free(&setting);
    picture_free(in);
    picture_free(out);
}

/* Three colours a sector: just before its starting edge, just after it, and well inside. */
static struct picture around_the_edges(void) {
    static const double offsets[] = {-1e-5, 1e-5, 0.2};
    const struct picture in = picture_new(3 * SECTORS, 1, 3);
    for (int x = 0; x < in.width; x++) {
        const double angle = edge_angle(x / 3) + offsets[x % 3];
        set_color(picture_at(in, x, 0), 0.4, 0.15 * cos(angle), 0.15 * sin(angle));
    }
    return in;
}

static void each_sector_has_its_matrix_up_to_its_edges(void **state) {
    (void)state;
    check_table(around_the_edges());
    check_table(picture_random(500, 1, RD_SPACE_CAMERA, 3));
}

/* U is exactly 0 where 89 (B - G) = 30 (R - G), and V where 70 (R - G) = 11 (B - G). */
static void an_axis_belongs_to_the_sector_that_starts_there(void **state) {
    (void)state;
    const struct picture in = picture_new(4 * 60, 1, 3);
    for (int x = 0; x < in.width; x++) {
        const int multiple = x / 4 + 1;
        const float unit = (float)(x % 2 ? multiple : -multiple) / 16384,
                    *rgb = (const float[]){x & 2 ? 89 : 11, 0, x & 2 ? 30 : 70};
        for (int c = 0; c < 3; c++)
            picture_at(in, x, 0)[c] = 0.5f + rgb[c] * unit;
    }
    check_table(in);
}

static void grey_stays_grey(void **state) {
    (void)state;
    double table[4 * SECTORS];
    struct rd_text setting = random_list("table", table, 4 * SECTORS, -16, 16);
    const struct picture in = picture_new(50, 1, 3);
    for (int x = 0; x < in.width; x++)
        for (int c = 0; c < 3; c++)
            picture_at(in, x, 0)[c] = (float)(x - 5) / 31;
    const struct picture out = run_module(&(struct trial){"macc", in, SETTINGS(setting.bytes)});
    assert_pictures_equal(in, out, "grey");
    rd_text_free(&setting);
    picture_free(in);
    picture_free(out);
}

static void changes_nothing_by_default(void **state) {
    (void)state;
    const struct picture in = picture_random(40, 9, RD_SPACE_CAMERA, 4), out = run_module(&(struct trial){"macc", in});
    assert_pictures_equal(in, out, "the identity");
    picture_free(in);
    picture_free(out);
}

static void hue_and_saturation_move_both_sides_of_each_edge(void **state) {
    (void)state;
    double hue[SECTORS], saturation[SECTORS];
    struct rd_text hues = random_list("hue", hue, SECTORS, -40, 40);
    struct rd_text saturations = random_list("saturation", saturation, SECTORS, 0, 2);
    const struct picture in = around_the_edges();
    const struct picture out = run_module(&(struct trial){"macc", in, SETTINGS(hues.bytes, saturations.bytes)});
    for (int x = 0; x < in.width; x += x % 3 ? 2 : 1) {
        const double angle = edge_angle(x / 3) + hue[x / 3] * M_PI / 180, chroma = 0.15 * saturation[x / 3];
        double yuv[3];
        to_yuv(picture_at(out, x, 0), yuv);
        assert_near(yuv[0], 0.4, 1e-6);
        assert_near(yuv[1], chroma * cos(angle), 2e-5);
        assert_near(yuv[2], chroma * sin(angle), 2e-5);
    }
    rd_text_free(&hues);
    rd_text_free(&saturations);
    picture_free(in);
    picture_free(out);
}

static void the_table_follows_hue_and_saturation(void **state) {
    (void)state;
    struct rd_text table = {0}, hues = {0};
    rd_text_printf(&table, "macc.table=");
    rd_text_printf(&hues, "macc.hue=");
    for (int sector = 0; sector < SECTORS; sector++) {
        rd_text_printf(&table, sector ? " 1 0 0 1" : "2 0 0 0.5");
        rd_text_printf(&hues, " 90");
    }
    const struct picture in = picture_new(1, 1, 3);
    set_color(in.values, 0.4, 0.1, 0.02);
    const struct picture out = run_module(&(struct trial){"macc", in, SETTINGS(table.bytes, hues.bytes)});
    double yuv[3];
    to_yuv(out.values, yuv);
    assert_near(yuv[1], -0.04, 1e-6);
    assert_near(yuv[2], 0.05, 1e-6);
    rd_text_free(&table);
    rd_text_free(&hues);
    picture_free(in);
    picture_free(out);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_sector_has_its_matrix_up_to_its_edges),
                                       cmocka_unit_test(an_axis_belongs_to_the_sector_that_starts_there),
                                       cmocka_unit_test(grey_stays_grey),
                                       cmocka_unit_test(changes_nothing_by_default),
                                       cmocka_unit_test(hue_and_saturation_move_both_sides_of_each_edge),
                                       cmocka_unit_test(the_table_follows_hue_and_saturation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
