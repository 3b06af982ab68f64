#include <stdlib.h>
#include <string.h>

#include "rawdev.h"
#include "seeds.h"
#include "support/testing.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static const uint16_t sample;
    char *pattern = memcpy(allocate(length + 1, 1), bytes, length);
    const rawdev_mosaic mosaic = {
        sizeof mosaic, &sample, sizeof sample, .width = 1, .height = 1, .pattern = pattern, .black = {1, 2, 3, 4}};
    rawdev_image *image;
    if (rawdev_image_new(&image) == RAWDEV_OK)
        rawdev_image_open_mosaic(image, &mosaic);
    rawdev_image_free(image);
    free(pattern);
    return 0;
}

void make_seeds(void) {
    add_text_seed("RGGB");
    add_text_seed("CM/YG");
    add_text_seed(DNG_XTRANS);
}
