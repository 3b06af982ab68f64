/* What lies beyond an image's border. Both C and OpenCL C include this. */
#ifndef MIRROR_CL
#define MIRROR_CL

/* The pixel that stands in for position `at` on an axis of `size` pixels. A `period` of 1 repeats the edge, 2 mirrors
 * about it, and more steps back by whole periods: each keeps the colours of a mosaic with that period. */
static inline int border_source(int at, int size, int period) {
    if (at >= 0 && at < size)
        return at;
    if (period == 1 || size < period)
        return at < 0 ? 0 : size - 1;
    if (period == 2) {
        const int cycle = 2 * size - 2, folded = (at < 0 ? -at : at) % cycle;
        return folded < size ? folded : cycle - folded;
    }
    return at < 0 ? period - 1 - (-at - 1) % period : size - period + (at - size) % period;
}

#endif
