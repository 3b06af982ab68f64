/* How many threads are worth starting. */
#pragma once

#include <errno.h>
#include <sched.h>

/* Those that the process may use. The call fails with EINVAL on a machine with more than the set can hold. */
static inline int rd_usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : errno == EINVAL ? CPU_SETSIZE : 1;
}
