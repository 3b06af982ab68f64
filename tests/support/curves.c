#include "support/curves.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/testing.h"

static const char *const by_hand[] = {
    "0:0 0.25:0.22 0.75:0.78 1:1",
    "0:1 1:0",
    "0.1:0.05 0.9:0.8",
    "0:0 0.5:1 1:0",
    "0.2:0.1 0.3:0.1 0.4:0.5 0.5:0.5 0.7:0.2 0.8:0.9",
    "0:0 0.001:0.02 0.004:0.06 0.02:0.15 0.1:0.4 0.4:0.75 1:1",
    /* Long enough for a table, with a spike that is narrower than any table's cell. */
    "0:0 .05:.1 .1:.15 .15:.18 .2:.2 .3:.3 .4:.35 .45:.37 .47:.38 .5:.4 .50002:.41 .50004:.4 .8:.7 1:1",
};

void make_test_curve(const char *module, int index, struct test_curve *curve) {
    curve->count = 0;
    if (index < RD_COUNT(by_hand)) {
        char *end;
        for (const char *next = by_hand[index]; *next; next = end, curve->count++) {
            curve->points[2 * curve->count] = strtod(next, &end);
            curve->points[2 * curve->count + 1] = strtod(end + 1, &end);
        }
    } else {
        uint64_t seed = index;
        curve->count = index == TEST_CURVES - 1 ? RD_MAX_CURVE_POINTS : index - RD_COUNT(by_hand) + 2;
        for (int i = 0; i < curve->count; i++) {
            const bool is_end = i == 0 || i == curve->count - 1;
            const double x = (i + (is_end ? 0 : random_between(&seed, -0.3, 0.3))) / (curve->count - 1);
            curve->points[2 * i] = x;
            curve->points[2 * i + 1] = index % 2 ? pow(x, 0.7) : random_between(&seed, 0, 1);
        }
    }
    int length = snprintf(curve->setting, sizeof curve->setting, "%s.points=", module);
    for (int i = 0; i < curve->count; i++)
        length += snprintf(curve->setting + length, sizeof curve->setting - length, "%.17g:%.17g ",
                           curve->points[2 * i], curve->points[2 * i + 1]);
}
