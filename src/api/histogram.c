/* Counts the caller's pixels. They are on the host already, so the device would only add a transfer. */
#include "api/pixels.h"
#include "api/sized.h"

enum { MAX_BINS = 65536 };

struct tally {
    uint64_t *bins;
    int bin_count;
    int color[3]; /* of each of a pixel's first three samples */
    rawdev_clip_counts clipped;
};

/* The depth of live previews, so it has its own loop: values are counted, and put in bins afterwards. */
static void count_bytes(const rawdev_pixels *pixels, int width, int height, struct tally *tally) {
    const int channels = rd_pixels_channels(pixels);
    uint64_t counts[3][256] = {0}, any_low = 0, any_high = 0;
    for (int y = 0; y < height; y++) {
        const uint8_t *at = (const uint8_t *)pixels->data + y * pixels->stride;
        for (int x = 0; x < width; x++, at += channels) {
            const unsigned a = at[0], b = at[1], c = at[2];
            counts[0][a]++;
            counts[1][b]++;
            counts[2][c]++;
            any_low += ((a - 1) | (b - 1) | (c - 1)) >> 31;
            any_high += ((a + 1) | (b + 1) | (c + 1)) >> 8;
        }
    }
    for (int i = 0; i < 3; i++) {
        const int color = tally->color[i];
        for (int value = 0; value < 256; value++)
            tally->bins[color * tally->bin_count + (value * tally->bin_count >> 8)] += counts[i][value];
        tally->clipped.low[color] = counts[i][0];
        tally->clipped.high[color] = counts[i][255];
    }
    tally->clipped.any_low = any_low;
    tally->clipped.any_high = any_high;
}

static float from_half(uint16_t half) {
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const float size = (float)(exponent ? fraction + 1024 : 2 * fraction) * (float)(1U << exponent) * 0x1p-25f;
    return half >> 15 ? -size : size;
}

/* Each 16-bit value takes an equal share of the range, as each 8-bit one does. */
static float sample_at(const void *row, size_t index, rawdev_depth depth) {
    if (depth == RAWDEV_DEPTH_FLOAT)
        return ((const float *)row)[index];
    const uint16_t bits = ((const uint16_t *)row)[index];
    return depth == RAWDEV_DEPTH_HALF ? from_half(bits) : (float)bits * 0x1p-16f;
}

static void count_samples(const rawdev_pixels *pixels, int width, int height, struct tally *tally) {
    const int channels = rd_pixels_channels(pixels), bin_count = tally->bin_count;
    const float top = pixels->depth == RAWDEV_DEPTH_16 ? 65535 * 0x1p-16f : 1;
    rawdev_clip_counts clipped = {0};
    for (int y = 0; y < height; y++) {
        const void *row = (const char *)pixels->data + y * pixels->stride;
        for (int x = 0; x < width; x++) {
            bool any_low = false, any_high = false;
            for (int i = 0; i < 3; i++) {
                const float value = sample_at(row, (size_t)x * channels + i, pixels->depth);
                const bool low = !(value > 0), high = value >= top;
                const int color = tally->color[i];
                tally->bins[color * bin_count + (low ? 0 : high ? bin_count - 1 : (int)((double)value * bin_count))]++;
                clipped.low[color] += low;
                clipped.high[color] += high;
                any_low |= low;
                any_high |= high;
            }
            clipped.any_low += any_low;
            clipped.any_high += any_high;
        }
    }
    tally->clipped = clipped;
}

rawdev_status rawdev_pixels_histogram(const rawdev_pixels *pixels, int width, int height, uint64_t *bins, int bin_count,
                                      rawdev_clip_counts *clipped) {
    if (width < 1 || height < 1 || !bins || bin_count < 1 || bin_count > MAX_BINS)
        return RAWDEV_ERROR_ARGUMENT;
    struct rd_error unread;
    rawdev_pixels given;
    RD_TRY(rd_pixels_read(pixels, RAWDEV_DEPTH_16, &given, &unread));
    RD_TRY(rd_pixels_fit(&given, width, height, &unread));
    const int first = given.layout == RAWDEV_LAYOUT_BGRA ? 2 : 0;
    struct tally tally = {bins, bin_count, {first, 1, 2 - first}};
    memset(bins, 0, 3 * sizeof *bins * bin_count);
    (given.depth == RAWDEV_DEPTH_8 ? count_bytes : count_samples)(&given, width, height, &tally);
    return !clipped || rd_sized_out(clipped, &tally.clipped, sizeof tally.clipped) ? RAWDEV_OK : RAWDEV_ERROR_ARGUMENT;
}
