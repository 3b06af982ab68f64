/* Content keys and checksums. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rd_hash {
    uint64_t low, high;
};

/* The hash of `bytes` after whatever `previous` stands for. Start from zero. */
struct rd_hash rd_hash_more(struct rd_hash previous, const void *bytes, size_t length);

static inline bool rd_hash_equal(struct rd_hash a, struct rd_hash b) {
    return a.low == b.low && a.high == b.high;
}
