/* Formatting and parsing that ignore the host program's locale, and a growing buffer. */
#pragma once

#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* For uselocale, around code that would heed the host's. */
locale_t rd_c_locale(void);
/* As vsnprintf, snprintf and strtod, in the C locale. */
__attribute__((format(printf, 3, 0))) int rd_vformat(char *out, size_t size, const char *format, va_list arguments);
RD_PRINTF(3) int rd_format(char *out, size_t size, const char *format, ...);
double rd_strtod(const char *text, char **end);
/* As strerror, in English and thread-safe. */
const char *rd_strerror(int number);

/* Starts zeroed. After a failed allocation it stops growing and `failed` stays set, so one check at the end serves. */
struct rd_text {
    char *bytes; /* NUL-terminated once anything was added */
    size_t length, capacity;
    bool failed;
};

/* NULL `bytes` appends zeros. */
void rd_text_append(struct rd_text *text, const void *bytes, size_t length);
RD_PRINTF(2) void rd_text_printf(struct rd_text *text, const char *format, ...);
void rd_text_free(struct rd_text *text);
