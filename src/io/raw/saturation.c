/* Clipping shows as a pile of samples at the top of a colour's histogram, narrower than photon noise would leave any
 * real surface. A flat patch in a drawn chart looks the same, so a pile counts only if the picture's tones run right up
 * to it, or if all colours pile up at one level that white balance would make coloured. */
#include "io/raw/saturation.h"

#include <math.h>
#include <stdlib.h>

#include "color/camera.h"

enum { RUN = 64, ROW_STEP = 16, ENOUGH_SAMPLES = 200000, MIN_PILE = 16, SHOULDER_PARTS = 8 };

/* As fractions of the range from black to white. */
#define LOWEST_SATURATION 0.7
#define PILE_WIDTH 0.004
#define SHOULDER_PART_WIDTH 0.008
#define SAME_LEVEL 0.02

/* Of the samples from `low` to `high`, which also takes those above it. */
struct histogram {
    int low, high;
    double range;
    uint32_t *counts; /* for each colour in turn */
    size_t total;
};

static uint32_t *count_at(const struct histogram *histogram, int color, int level) {
    return &histogram->counts[color * (histogram->high - histogram->low + 1) + level - histogram->low];
}

static double count_between(const struct histogram *histogram, int color, int first, int last) {
    double count = 0;
    for (int level = rd_max(first, histogram->low); level <= rd_min(last, histogram->high); level++)
        count += *count_at(histogram, color, level);
    return count;
}

static void count_row(const struct rd_source *source, int y, struct histogram *histogram) {
    const uint16_t *row = (const void *)((const char *)source->samples + (size_t)y * source->stride);
    const struct rd_pattern *pattern = &source->pattern;
    const uint8_t *colors = pattern->width ? pattern->color[y % pattern->height] : (const uint8_t[]){0, 1, 2, 3};
    const int period = pattern->width ? pattern->width : source->channels, length = source->width * source->channels;
    const uint16_t low = (uint16_t)histogram->low;
    for (int start = 0; start < length; start += RUN) {
        const int end = rd_min(start + RUN, length);
        uint16_t bright = 0;
        for (int i = start; i < end; i++)
            bright |= row[i] >= low;
        for (int i = start, phase = start % period; bright && i < end; i++, phase = phase + 1 < period ? phase + 1 : 0)
            if (row[i] >= low) {
                ++*count_at(histogram, colors[phase], rd_min(row[i], histogram->high));
                histogram->total++;
            }
    }
}

/* Pairs of rows, ever closer together until enough bright samples were seen. Of a small picture, all rows. */
static void count_samples(const struct rd_source *source, struct histogram *histogram) {
    static const int first_rows[] = {0, 8, 4, 12, 2, 10, 6, 14};
    const int passes = source->width * source->height > 4000000 ? 4 : RD_COUNT(first_rows);
    for (int pass = 0; pass < passes && histogram->total < ENOUGH_SAMPLES; pass++)
        for (int y = first_rows[pass]; y < source->height; y += ROW_STEP) {
            count_row(source, y, histogram);
            if (y + 1 < source->height)
                count_row(source, y + 1, histogram);
        }
}

struct top {
    int highest; /* but for a few hot sites; 0 if the colour is nowhere bright */
    int pile;    /* its lower edge; 0 if there is none */
    bool has_shoulder;
};

static struct top examine_top(const struct histogram *histogram, int color, double stated_limit) {
    const int width = (int)ceil(PILE_WIDTH * histogram->range),
              part = (int)ceil(SHOULDER_PART_WIDTH * histogram->range);
    const double outliers = fmax(MIN_PILE / 2.0, 1e-4 * count_between(histogram, color, 0, histogram->high));
    struct top top = {.highest = histogram->high};
    double above = 0;
    while (top.highest >= histogram->low && (above += *count_at(histogram, color, top.highest)) <= outliers)
        top.highest--;
    if (top.highest < histogram->low)
        return (struct top){0};
    int edge = rd_max(top.highest - width, histogram->low);
    const double pile = count_between(histogram, color, edge, top.highest);
    const double density =
        count_between(histogram, color, edge - SHOULDER_PARTS * part, edge - 1) / (SHOULDER_PARTS * part);
    int parts_filled = 0;
    for (int i = 0; i < SHOULDER_PARTS; i++)
        parts_filled += count_between(histogram, color, edge - (i + 1) * part, edge - i * part - 1) > 0;
    top.has_shoulder = parts_filled > SHOULDER_PARTS / 2;
    if (pile >= MIN_PILE && pile > 10 * density * (width + 1)) {
        while (edge < top.highest && *count_at(histogram, color, edge) <= 4 * density + 1e-3 * pile)
            edge++;
        top.pile = edge;
    } else if (stated_limit > histogram->low && stated_limit < top.highest) { /* a soft limit, with a wide pile */
        const double beyond = count_between(histogram, color, (int)stated_limit, top.highest);
        const double before =
            count_between(histogram, color, 2 * (int)stated_limit - top.highest - 1, (int)stated_limit - 1);
        if (beyond >= MIN_PILE && beyond > 3 * before && before > 0) {
            top.pile = (int)stated_limit;
            top.has_shoulder = true;
        }
    }
    return top;
}

static bool all_pile_up_alike(const struct rd_source *source, const struct top tops[4], double tolerance) {
    double gains[4], largest = 1;
    rd_as_shot_gains(source, gains);
    for (int c = 0; c < source->colors; c++) {
        if (!tops[c].pile || abs(tops[c].pile - tops[0].pile) > tolerance)
            return false;
        largest = fmax(largest, gains[c]);
    }
    return largest > 1.2;
}

rawdev_status rd_find_saturation(struct rd_source *source, const double stated_limit[4], struct rd_error *error) {
    if (source->is_float || source->colors == 1)
        return RAWDEV_OK;
    const double black = rd_source_mean_black(source, 0), white = fmin(source->white[0], UINT16_MAX);
    if (black < 0 || white - black < 100)
        return RAWDEV_OK;
    struct histogram histogram = {(int)(black + LOWEST_SATURATION * (white - black)), (int)white, white - black, NULL,
                                  0};
    histogram.counts = calloc(4 * (size_t)(histogram.high - histogram.low + 1), sizeof *histogram.counts);
    if (!histogram.counts)
        return rd_fail_memory(error);
    count_samples(source, &histogram);
    struct top tops[4] = {0};
    for (int c = 0; c < source->colors; c++)
        tops[c] = examine_top(&histogram, c, stated_limit[c]);
    free(histogram.counts);

    const bool alike = all_pile_up_alike(source, tops, SAME_LEVEL * histogram.range);
    for (int c = 0; c < source->colors; c++)
        if (tops[c].pile && tops[c].highest < histogram.high && (alike || tops[c].has_shoulder))
            source->saturation[c] = fminf(source->saturation[c], (float)tops[c].pile);
    return RAWDEV_OK;
}
