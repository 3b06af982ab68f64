#include "seeds.h"

#include <stdlib.h>
#include <string.h>

#include "support/testing.h"

void add_seed(const void *bytes, size_t length) {
    static int count;
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/seed-%d", getenv("RAWDEV_FUZZ_SEEDS"), count++);
    write_file(path.text, bytes, length);
}

void add_text_seed(const char *text) {
    add_seed(text, strlen(text));
}

void add_dng_seed(const struct dng *dng) {
    size_t length = 0;
    unsigned char *bytes = dng_bytes(dng, &length);
    add_seed(bytes, length);
    free(bytes);
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    if (getenv("RAWDEV_FUZZ_SEEDS"))
        make_seeds();
    return 0;
}
