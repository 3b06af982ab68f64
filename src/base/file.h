/* Reading small files whole. */
#pragma once

#include "base/text.h"

/* Appends the file to `content`. `what` names its kind in messages, as "profile". */
rawdev_status rd_read_file(const char *path, const char *what, size_t limit_mib, struct rd_text *content,
                           struct rd_error *error);
