#include "base/stream_copy.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

enum { LINE = 64, AHEAD = 2048 };

static void stream(char *to, const char *from, size_t bytes) {
    const size_t head = -(uintptr_t)to % LINE;
    size_t done = head < bytes ? head : bytes;
    memcpy(to, from, done);
    for (; done + LINE <= bytes; done += LINE) {
        if (done + AHEAD < bytes)
            __builtin_prefetch(from + done + AHEAD, 0, 1);
        for (size_t i = done; i < done + LINE; i += sizeof(__m128i))
            _mm_stream_si128((void *)(to + i), _mm_loadu_si128((const void *)(from + i)));
    }
    memcpy(to + done, from + done, bytes - done);
}

#define FENCE() _mm_sfence()
#else
#define stream memcpy
#define FENCE() ((void)0)
#endif

void rd_stream_rows(void *to, size_t to_stride, const void *from, size_t from_stride, size_t bytes, int count) {
    if (to_stride == bytes && from_stride == bytes)
        stream(to, from, bytes * count);
    else
        for (int row = 0; row < count; row++)
            stream((char *)to + row * to_stride, (const char *)from + row * from_stride, bytes);
    FENCE();
}
