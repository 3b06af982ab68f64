#include "base/hash.h"

#include <xxhash.h>

struct rd_hash rd_hash_more(struct rd_hash previous, const void *bytes, size_t length) {
    const XXH128_hash_t part = XXH3_128bits(bytes, length);
    const uint64_t both[] = {previous.low, previous.high, part.low64, part.high64};
    const XXH128_hash_t whole = XXH3_128bits(both, sizeof both);
    return (struct rd_hash){whole.low64, whole.high64};
}
