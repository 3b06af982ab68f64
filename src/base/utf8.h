/* Reading UTF-8 that may be malformed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rd_character {
    size_t length; /* 0 unless it is well formed, and a character that XML allows or a control character */
    uint32_t code; /* with a length of 0, the first byte */
};

/* The character at `text`. It reads no further than `available` bytes, which is at least 1, or than a NUL. */
struct rd_character rd_utf8_read(const void *text, size_t available);

static inline bool rd_is_control(uint32_t code) {
    return code < ' ' || (code >= 0x7f && code < 0xa0);
}

/* The length of the character that starts a string; 0 if it is malformed or a control character. */
static inline size_t rd_printable_length(const void *string) {
    const struct rd_character first = rd_utf8_read(string, SIZE_MAX);
    return rd_is_control(first.code) ? 0 : first.length;
}
