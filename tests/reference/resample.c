#include "reference/resample.h"

#include <math.h>

/* Keys's kernel with a = -1/2. */
static double cubic(double distance) {
    const double t = fabs(distance);
    if (t < 1)
        return 1.5 * t * t * t - 2.5 * t * t + 1;
    return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

static double tent(double distance) {
    return fmax(1 - fabs(distance), 0);
}

double reference_sample(struct picture in, int plane, double x, double y, bool bilinear) {
    double (*const kernel)(double) = bilinear ? tent : cubic;
    double sum = 0;
    for (int row = (int)floor(y) - 2; row <= (int)floor(y) + 2; row++)
        for (int column = (int)floor(x) - 2; column <= (int)floor(x) + 2; column++)
            sum += kernel(column + 0.5 - x) * kernel(row + 0.5 - y) * picture_at(in, column, row)[plane];
    return sum;
}

static double cubic_mean(struct picture in, int x, int plane, double centre, double step) {
    const double width = fmax(step, 1);
    double sum = 0, total = 0, low = INFINITY, high = -INFINITY;
    for (int y = (int)floor(centre - 2 * width); y < centre + 2 * width; y++) {
        const double distance = (y + 0.5 - centre) / width, value = picture_at(in, x, y)[plane];
        sum += cubic(distance) * value;
        total += cubic(distance);
        if (fabs(distance) < 1 - 1e-9) {
            low = fmin(low, value);
            high = fmax(high, value);
        }
    }
    return fmin(fmax(sum / total, low), high);
}

static double box_mean(struct picture in, int x, int plane, double centre, double step) {
    const double top = centre - step / 2, bottom = centre + step / 2;
    double sum = 0;
    for (int y = (int)top; y < bottom; y++)
        sum += ((y + 1 < bottom ? y + 1 : bottom) - (y > top ? y : top)) * picture_at(in, x, y)[plane];
    return sum / step;
}

typedef double column_mean(struct picture in, int x, int plane, double centre, double step);

/* The result is transposed, so that two calls resize both ways. */
static struct picture resize_columns(struct picture in, int height, column_mean *mean) {
    const struct picture out = picture_new(height, in.width, in.planes);
    const double step = (double)in.height / height;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < in.width; x++)
            for (int c = 0; c < in.planes; c++)
                picture_at(out, y, x)[c] = (float)mean(in, x, c, (y + 0.5) * step, step);
    return out;
}

static struct picture resize_by(struct picture in, int width, int height, column_mean *mean) {
    const struct picture half = resize_columns(in, height, mean), out = resize_columns(half, width, mean);
    picture_free(half);
    return out;
}

struct picture reference_resize(struct picture in, int width, int height) {
    return resize_by(in, width, height, cubic_mean);
}

struct picture reference_area_mean(struct picture in, int width, int height) {
    return resize_by(in, width, height, box_mean);
}
