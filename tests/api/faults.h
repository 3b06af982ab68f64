/* Stands between the library and both the OpenCL driver and the allocator: counts what is held, and injects faults. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct faults {
    /* The call that brings one of these to zero fails: malloc and its kin, or an OpenCL call that makes or runs
     * something. */
    atomic_int host_countdown, device_countdown;

    atomic_bool hide_real_gpus;
    /* The CPU says that it is a GPU until it is next opened. The rest are that GPU's troubles. */
    atomic_bool offer_gpu;
    atomic_bool gpu_is_dead; /* nothing can be made or run on it */
    atomic_size_t
        gpu_capacity; /* if not 0: launches fail while buffers hold more, as with a driver that allocates late */
    atomic_bool refuses_shortcut; /* it cannot make the grouped demosaic */
    atomic_size_t group_limit;    /* if not 0, the most work-items in a group */
};
extern struct faults faults;

struct usage {
    atomic_int objects; /* contexts, programs, queues, kernels, buffers and images */
    atomic_int queues_made;
    atomic_size_t bytes, peak_bytes;
    atomic_size_t grid_rows, most_grid_rows; /* of the latest launch, and of any */
};
extern struct usage usage;

/* Call it first. False if OpenCL has no CPU to play the GPU. */
bool watch_opencl(void);
