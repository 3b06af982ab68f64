/* Large zeroed buffers, in huge pages where the system has them: touching 4 KiB pages for the first time costs about as
 * much as a pass over the pixels. */
#pragma once

#include <stddef.h>

/* NULL on failure. */
void *rd_pages_new(size_t bytes);
void rd_pages_free(void *pages, size_t bytes);
