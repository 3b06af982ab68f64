#include "support/dng_reading.h"

#include <stdlib.h>
#include <string.h>

static struct reading decode(struct reading reading) {
    if (reading.status == RAWDEV_OK)
        reading.status = rawdev_image_decode(reading.image);
    reading.source = rd_image_source(reading.image);
    assert_int_equal(reading.source != NULL, reading.status == RAWDEV_OK);
    return reading;
}

struct reading read_bytes(unsigned char *bytes, size_t length) {
    struct reading reading = {.bytes = bytes};
    assert_int_equal(rawdev_image_new(&reading.image), RAWDEV_OK);
    reading.status = rawdev_image_open_memory(reading.image, bytes, length);
    return decode(reading);
}

struct reading read_path(const char *path) {
    struct reading reading = {0};
    assert_int_equal(rawdev_image_new(&reading.image), RAWDEV_OK);
    reading.status = rawdev_image_open_file(reading.image, path);
    return decode(reading);
}

struct reading try_dng(const struct dng *dng) {
    size_t length;
    unsigned char *bytes = dng_bytes(dng, &length);
    return read_bytes(bytes, length);
}

struct reading read_dng(const struct dng *dng) {
    const struct reading reading = try_dng(dng);
    if (!reading.source) {
        fail_msg("%s", rawdev_image_error(reading.image));
        abort();
    }
    return reading;
}

void reading_free(struct reading reading) {
    rawdev_image_free(reading.image);
    free(reading.bytes);
}

void assert_refused(struct reading reading, rawdev_status status, const char *part) {
    assert_contains(rawdev_image_error(reading.image), part);
    assert_int_equal(reading.status, status);
    reading_free(reading);
}

bool image_warns_of(const rawdev_image *image, const char *part) {
    for (int i = 0; rawdev_image_warning(image, i); i++)
        if (strstr(rawdev_image_warning(image, i), part))
            return true;
    return false;
}

double source_sample(const struct rd_source *source, int x, int y, int channel) {
    const void *row = (const char *)source->samples + (size_t)y * source->stride;
    const int index = x * source->channels + channel;
    return source->is_float ? (double)((const float *)row)[index] : ((const uint16_t *)row)[index];
}

double scattered_sample(const void *user, int x, int y, int color) {
    (void)user;
    uint64_t state = ((uint64_t)y << 32) + ((uint64_t)x << 8) + (uint64_t)color;
    return (double)(1000 + random_bits(&state) % 8000);
}
