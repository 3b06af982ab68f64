#include "base/log.h"

#include "base/text.h"

void rd_log(const struct rd_logger *logger, rawdev_log_level level, const char *format, ...) {
    if (!logger->write)
        return;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    rd_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    logger->write(logger->user, level, message);
}
