/* Parameter tables and their values. One table per module drives settings, recipes, help and the generic tests. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum { RD_MAX_CURVE_POINTS = 256, RD_MAX_PARAMS = 12 };

struct rd_value {
    bool is_auto;    /* an optional parameter that is left to the module */
    double number;   /* a number, an integer, or 0 or 1 */
    int choice;      /* index in `choices`; -1 for a file's path */
    int count;       /* numbers in a list, points in a curve */
    double *numbers; /* a curve is x0 y0 x1 y1 ... */
    char *text;      /* a path or free text; "" for none */
};

struct rd_param {
    const char *name;
    rawdev_param_type type;
    const char *initial; /* the default, as a user would write it */
    double min, max;
    double soft_min, soft_max; /* for sliders; both 0 is min..max */
    int min_count, max_count;  /* lists; a curve has 2..RD_MAX_CURVE_POINTS */
    const char *const *choices;
    bool optional;       /* also takes "auto" */
    const char *selects; /* a choice of the module's `mode` that setting this parameter implies */
    /* Rules beyond range and count, the contents of a file included. Runs when the value is set. */
    rawdev_status (*check)(const struct rd_value *value, struct rd_error *error);
    const char *unit, *help;
};

#define RD_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
