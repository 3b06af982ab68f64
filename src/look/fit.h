/* The look of a source's embedded JPEG. It depends on the file alone, and is remembered. */
#pragma once

#include "io/source.h"
#include "look/look.h"

struct rd_look_fit {
    const char *problem; /* why there is no look; or NULL */
    struct rd_look look; /* rounded, so that it prints short */
};

rawdev_status rd_fit_look(const struct rd_source *source, struct rd_look_fit *fit, struct rd_error *error);
