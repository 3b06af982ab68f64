/* The inside of a context. */
#pragma once

#include <pthread.h>

#include "pipe/cache.h"

struct rawdev_context {
    char selector[8];
    size_t max_memory, cache_bytes;
    struct rd_logger logger;
    struct rd_style style; /* zero, unless a test asks for another device's */

    pthread_mutex_t lock; /* for the rest */
    struct rd_device *device;
    struct rd_cache *cache; /* or NULL */
    struct rd_error error;
};

/* Starts the context if need be. */
rawdev_status rd_context_device(rawdev_context *context, struct rd_device **device, struct rd_error *error);
