/* Cuts rows into TIFF strips, compresses them on several threads, and writes them in order on the caller's. */
#pragma once

#include "io/encoder.h"

struct rd_strip_pool;

/* `lengths` gets the size of each strip as it is written. NULL if memory ran out. */
struct rd_strip_pool *rd_strip_pool_new(const struct rd_encoding *encoding, int strip_rows, uint64_t *lengths);
rawdev_status rd_strip_pool_rows(struct rd_strip_pool *pool, const uint8_t *rows, int count);
/* After the last row: writes every strip that is left. */
rawdev_status rd_strip_pool_drain(struct rd_strip_pool *pool);
void rd_strip_pool_free(struct rd_strip_pool *pool);
