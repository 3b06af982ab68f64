/* The settings behind each module's pair of pictures. */
#pragma once

/* What is wrong with the test scene's file, or special about it. */
enum subject { PLAIN, SHADED, STUCK_SITES, NOISY, OVEREXPOSED, DISTORTED, WITH_PREVIEW };

enum { MAX_SETTINGS = 4 };

struct example {
    const char *module;
    /* Over `standard`. The right picture has both lists, in this order. Each ends with NULL. */
    const char *after[MAX_SETTINGS], *before[MAX_SETTINGS];
    enum subject subject;
    int zoom, x, y; /* if not 0, the picture is enlarged from this corner on */
};

/* NULL if the module has none. */
const struct example *example_of(const char *module);
