/* Messages for the caller's log callback. */
#pragma once

#include "base/error.h"

struct rd_logger {
    rawdev_log_fn write; /* or NULL */
    void *user;
};

RD_PRINTF(3) void rd_log(const struct rd_logger *logger, rawdev_log_level level, const char *format, ...);
