/* Copies too large for the processor's cache. */
#pragma once

#include <stddef.h>

/* `count` rows of `bytes` each. The stores go past the cache where the processor can do that, which spares reading the
 * target first and is about twice as fast as memcpy. */
void rd_stream_rows(void *to, size_t to_stride, const void *from, size_t from_stride, size_t bytes, int count);
