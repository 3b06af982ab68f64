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
#include "tables.cl"

INLINE vfloat curve_at(global const struct curve *curve, global const float *data, TABLES, vfloat x) {
    const vfloat along = x - curve->x0;
    vfloat y = curve->y0 + curve->end_slope * vmax(along - curve->span, 0.0f);
    if (curve->segment_count == 0) {
        const vfloat inside = vmin(along, curve->span), position = vmax(inside, 0.0f) * curve->cells_per_x;
        const vint cell = to_vint(position);
        vfloat slope, change;
        table_pair(tables, curve->table, cell, &slope, &change);
        return y + inside * (slope + change * (position - to_vfloat(cell)));
    }
    y += curve->start_slope * vmin(along, 0.0f);
    global const struct curve_segment *segment = (global const struct curve_segment *)(data + curve->segments);
    ROLLED for (int i = 0; i < curve->segment_count; i++, segment++) {
        const vfloat t = vclamp(x - segment->start, 0.0f, segment->width);
        y += t * (segment->b + t * (segment->c + t * segment->d));
    }
    return y;
}
#endif
#endif
