/* A pass: one kernel that computes one planar float image from others. Nodes are numbered from 1; 0 is none. */
#pragma once

#include <stddef.h>

#include "base/numbers.h"
#include "kernels/lib/launch.cl"

/* An image that a pass reads, and its footprint: the rectangle that a rectangle of the output needs. The output's
 * rectangle is scaled by `times / per`, or mapped by `footprint`, and then grows by the halo. */
struct rd_input {
    int node;
    int halo_x, halo_y;
    int times, per; /* input pixels per output pixels; 0 is 1 */
    struct rd_rect (*footprint)(const void *context, struct rd_rect output);
    const void *context; /* from rd_keep. With a footprint function, read through gather() or stay inside it. */
};

/* A GROUP_KERNEL that gives a pass's very result from earlier nodes, and takes its uniforms. */
struct rd_shortcut {
    const char *kernel;
    struct rd_input inputs[MAX_INPUTS];
};

struct rd_pass {
    const char *kernel; /* a PASS in data/kernels */
    struct rd_input inputs[MAX_INPUTS];
    int width, height, planes; /* of the output; 0 leaves it to rd_add_pass */
    /* Output pixels that one lane computes; 0 is 1. The kernel's (x, y) counts these cells. */
    int cell_width, cell_height;
    /* A reader that reaches beyond the image gets the edge pixel repeated, or, with this, has the pass computed there.
     */
    bool unbounded;
    /* Computed in full before the strips that read it, and kept: for statistics and reduced images. It costs a run of
     * everything that it depends on. */
    bool whole;
    bool is_worth_caching; /* a module's result is by itself; see rd_continue_from */
    double effort;         /* for rawdev_estimate: a CPU core's nanoseconds a pixel, beyond those of storing it */
    const void *uniforms;  /* copied; a struct of ints and floats */
    size_t uniforms_size;
    struct rd_shortcut shortcut; /* if it has one, for the devices that run those */
};

#define RD_UNIFORMS(value) .uniforms = &(value), .uniforms_size = sizeof(value)

static inline struct rd_rect rd_input_footprint(const struct rd_input *input, struct rd_rect r) {
    const int times = rd_max(input->times, 1), per = rd_max(input->per, 1);
    if (input->footprint)
        r = input->footprint(input->context, r);
    else
        r = rd_rect_between(rd_floor_div(r.x * times, per), rd_floor_div(r.y * times, per),
                            rd_ceil_div((r.x + r.width) * times, per), rd_ceil_div((r.y + r.height) * times, per));
    return (struct rd_rect){r.x - input->halo_x, r.y - input->halo_y, r.width + 2 * input->halo_x,
                            r.height + 2 * input->halo_y};
}

/* Narrows begin..end to the image, and widens it to the pixels that stand in for the rest. */
static inline void rd_inside_span(int *begin, int *end, int size, int period) {
    int low = rd_clamp(*begin, 0, size - 1), high = rd_clamp(*end - 1, 0, size - 1);
    if (period > 1 && *begin < 0)
        high = rd_max(high, period == 2 ? -*begin : period - 1);
    if (period > 1 && *end > size)
        low = rd_min(low, period == 2 ? 2 * size - 1 - *end : size - period);
    /* A mirror image that is longer than the image turns round at its far end too. */
    *begin = high >= size ? 0 : rd_max(low, 0);
    *end = low < 0 ? size : rd_min(high + 1, size);
}
