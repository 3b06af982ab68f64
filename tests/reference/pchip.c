#include "reference/pchip.h"

#include <math.h>

static double width(const double *points, int segment) {
    return points[2 * segment + 2] - points[2 * segment];
}

static double chord(const double *points, int segment) {
    return (points[2 * segment + 3] - points[2 * segment + 1]) / width(points, segment);
}

static double slope(const double *points, int count, int at) {
    if (count == 2)
        return chord(points, 0);
    if (at > 0 && at < count - 1) {
        const double before = chord(points, at - 1), after = chord(points, at);
        const double share = (1 + width(points, at) / (width(points, at - 1) + width(points, at))) / 3;
        return before * after > 0 ? before * after / (share * after + (1 - share) * before) : 0;
    }
    const int outer = at ? count - 2 : 0, inner = at ? count - 3 : 1;
    const double near = chord(points, outer), far = chord(points, inner);
    const double parabola = near + (near - far) * width(points, outer) / (width(points, outer) + width(points, inner));
    return near == 0 ? 0 : near * fmin(fmax(parabola / near, 0), 3);
}

double reference_pchip(const double *points, int count, double x) {
    if (x <= points[0] || x >= points[2 * count - 2]) {
        const int end = x <= points[0] ? 0 : count - 1;
        return points[2 * end + 1] + slope(points, count, end) * (x - points[2 * end]);
    }
    int k = 0;
    while (x > points[2 * k + 2])
        k++;
    const double h = width(points, k), t = (x - points[2 * k]) / h, s = 1 - t;
    return s * s * ((1 + 2 * t) * points[2 * k + 1] + t * h * slope(points, count, k)) +
           t * t * ((1 + 2 * s) * points[2 * k + 3] - s * h * slope(points, count, k + 1));
}
