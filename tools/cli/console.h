/* Standard error: messages, under a status line that stays at the bottom of a terminal. Any thread may call these. */
#pragma once

#include "rawdev.h"
#include "util.h"

enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_INFO, LEVEL_DEBUG };

/* Messages beyond `level` are dropped. */
void console_set_level(enum level level);
PRINTF(2) void say(enum level level, const char *format, ...);
/* Names the file, unless the message already does. */
void say_about(enum level level, const char *path, const char *message);
/* Says it and exits with EXIT_USAGE. */
PRINTF(1) _Noreturn void refuse(const char *format, ...);
/* A rawdev_log_fn. */
void console_log(void *user, rawdev_log_level level, const char *message);

bool console_has_status_line(void);
/* "" removes it. */
void console_set_status_line(const char *text);
/* Keeps the status line out of the way, should standard output be the same terminal. */
void console_put_output(const char *text);
