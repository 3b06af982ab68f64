#include "base/utf8.h"

struct rd_character rd_utf8_read(const void *text, size_t available) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = text;
    const struct rd_character malformed = {0, at[0]};
    const size_t length = at[0] < 0x80 ? 1 : at[0] < 0xc0 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    if (length == 0 || length > available || at[0] > 0xf4)
        return malformed;
    uint32_t code = length == 1 ? at[0] : at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return malformed;
        code = code << 6 | (at[i] & 0x3fU);
    }
    const bool is_character = code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) && (code | 1) != 0xffff;
    return code >= lowest[length] && is_character ? (struct rd_character){length, code} : malformed;
}
