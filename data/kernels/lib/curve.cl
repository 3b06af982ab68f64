/* A curve through a user's points. Both C and OpenCL C include this. */
#ifndef CURVE_CL
#define CURVE_CL

/* The rise over a distance t from `start`, up to `width`, is t (b + t (c + t d)). */
struct curve_segment {
    float start, width, b, c, d;
};

/* Between its ends the curve is the sum of its segments' rises or, if that would be slower, read from a table. The
 * table holds the slope of the chord from the first point, so that its error shrinks toward black. */
struct curve {
    float x0, y0, span, start_slope, end_slope;
    int segments, segment_count; /* in data; a count of 0 means the table */
    int table;                   /* pairs: the chord's slope, and its change over the cell */
    float cells_per_x;
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/lab.cl"
#include "kernels/lib/tables.cl"

/* Steep curves one after another would otherwise overflow. */
INLINE vfloat curve_bounded(vfloat y) {
    return vclamp(y, -1e12f, 1e12f);
}

INLINE vfloat curve_from_table(global const struct curve *curve, TABLES, vfloat x) {
    const vfloat along = x - curve->x0, inside = vmin(along, curve->span);
    const vfloat position = vmax(inside, 0.0f) * curve->cells_per_x;
    const vint cell = to_vint(position);
    vfloat slope, change;
    table_pair(tables, curve->table, cell, &slope, &change);
    const vfloat beyond = curve->y0 + curve->end_slope * (along - inside);
    return beyond + inside * (slope + change * (position - to_vfloat(cell)));
}

/* On the first `count` planes; `count` is a constant. */
INLINE void curve_apply(global const struct curve *curve, global const float *data, TABLES, vfloat *p, int count) {
    if (curve->segment_count == 0) {
        FOR_CHANNELS(c) if (c < count) p[c] = curve_bounded(curve_from_table(curve, tables, p[c]));
        return;
    }
    vfloat x[3], y[3], t[3], rate[3];
    IN_STEP(x[c] = p[c < count ? c : 0]);
    IN_STEP(t[c] = x[c] - curve->x0);
    IN_STEP(y[c] = vmad(curve->start_slope, vmin(t[c], 0.0f), curve->y0));
    IN_STEP(y[c] = vmad(curve->end_slope, vmax(t[c] - curve->span, 0.0f), y[c]));
    global const struct curve_segment *segment = (global const struct curve_segment *)(data + curve->segments);
    const vfloat highest = vmax(vmax(x[0], x[1]), x[2]);
    /* Most of a picture lies on the first few. */
    ROLLED for (int i = 0; i < curve->segment_count && any_lane(highest > segment->start); i++, segment++) {
        /* Floats order as their bits do, and comparing integers leaves the multipliers free. */
        IN_STEP(t[c] = as_vfloat(vclamp_int(as_vint(x[c] - segment->start), 0, as_int(segment->width))));
        IN_STEP(rate[c] = vmad(t[c], segment->d, segment->c));
        IN_STEP(rate[c] = vmad(t[c], rate[c], segment->b));
        IN_STEP(y[c] = vmad(t[c], rate[c], y[c]));
    }
    IN_STEP(if (c < count) p[c] = curve_bounded(y[c]));
}
#endif
#endif
