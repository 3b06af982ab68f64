#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The C library hands out one static object for this locale, so there is nothing to fail or free. */
locale_t rd_c_locale(void) {
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

int rd_vformat(char *out, size_t size, const char *format, va_list arguments) {
    locale_t previous = uselocale(rd_c_locale());
    const int length = vsnprintf(out, size, format, arguments);
    uselocale(previous);
    return length;
}

int rd_format(char *out, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = rd_vformat(out, size, format, arguments);
    va_end(arguments);
    return length;
}

double rd_strtod(const char *text, char **end) {
    return strtod_l(text, end, rd_c_locale());
}

const char *rd_strerror(int number) {
    return strerror_l(number, rd_c_locale());
}

static bool reserve(struct rd_text *text, size_t more) {
    if (text->failed)
        return false;
    const size_t needed = text->length + more + 1;
    if (needed <= text->capacity)
        return true;
    const size_t capacity = needed + needed / 2 + 64;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes) {
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void rd_text_append(struct rd_text *text, const void *bytes, size_t length) {
    if (!reserve(text, length))
        return;
    if (bytes)
        memcpy(text->bytes + text->length, bytes, length);
    else
        memset(text->bytes + text->length, 0, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void rd_text_printf(struct rd_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = rd_vformat(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0 || !reserve(text, (size_t)length))
        return;
    va_start(arguments, format);
    rd_vformat(text->bytes + text->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

void rd_text_free(struct rd_text *text) {
    free(text->bytes);
    *text = (struct rd_text){0};
}
