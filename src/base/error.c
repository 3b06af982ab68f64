#include "base/error.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

void rd_error_set(struct rd_error *error, rawdev_status status, const char *format, ...) {
    char message[sizeof error->message]; /* the old message may be among the arguments */
    va_list arguments;
    va_start(arguments, format);
    rd_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    error->status = status;
    memcpy(error->message, message, strlen(message) + 1);
}

void rd_warn(struct rd_warnings *warnings, const char *format, ...) {
    if (warnings->count == RD_MAX_WARNINGS)
        return;
    char *text = warnings->text[warnings->count];
    va_list arguments;
    va_start(arguments, format);
    rd_vformat(text, sizeof warnings->text[0], format, arguments);
    va_end(arguments);
    for (int i = 0; i < warnings->count; i++)
        if (strcmp(warnings->text[i], text) == 0)
            return;
    warnings->count++;
}
