#include "console.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "escape.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum level shown_level = LEVEL_INFO;
static char status_line[160];

void console_set_level(enum level level) {
    shown_level = level;
    /* One write a line, so that the lines of processes that share a log do not mix. */
    static char buffer[1 << 14];
    setvbuf(stderr, buffer, _IOLBF, sizeof buffer);
}

static void begin_writing(void) {
    pthread_mutex_lock(&lock);
    if (status_line[0])
        fputs("\r\033[K", stderr);
}

static void end_writing(void) {
    struct winsize window;
    if (status_line[0]) {
        const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
        fprintf(stderr, "%.*s", known ? window.ws_col - 1 : 79, status_line);
    }
    fflush(stderr);
    pthread_mutex_unlock(&lock);
}

__attribute__((format(printf, 2, 0))) static void vsay(enum level level, const char *format, va_list arguments) {
    static const char *const prefixes[] = {"rawdev: error: ", "rawdev: warning: ", "rawdev: ", "rawdev: "};
    if (level > shown_level)
        return;
    char message[12288];
    vsnprintf(message, sizeof message, format, arguments);
    begin_writing();
    fputs(prefixes[level], stderr);
    put_printable(stderr, message, false);
    fputc('\n', stderr);
    end_writing();
}

void say(enum level level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsay(level, format, arguments);
    va_end(arguments);
}

void say_about(enum level level, const char *path, const char *message) {
    char *quoted = formatted("'%s'", path);
    if (strstr(message, quoted) || (strstr(message, path) == message && message[strlen(path)] == ':'))
        say(level, "%s", message);
    else
        say(level, "%s: %s", path, message);
    free(quoted);
}

void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsay(LEVEL_ERROR, format, arguments);
    va_end(arguments);
    finish(EXIT_USAGE);
}

void console_log(void *user, rawdev_log_level level, const char *message) {
    (void)user;
    /* Warnings come again with each file's outcome, under its name. */
    if (level != RAWDEV_LOG_WARNING)
        say(level == RAWDEV_LOG_INFO ? LEVEL_INFO : LEVEL_DEBUG, "%s", message);
}

bool console_has_status_line(void) {
    const char *terminal = getenv("TERM");
    return shown_level >= LEVEL_INFO && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void console_set_status_line(const char *text) {
    begin_writing();
    snprintf(status_line, sizeof status_line, "%s", text);
    end_writing();
}

void console_put_output(const char *text) {
    begin_writing();
    fflush(stderr);
    fputs(text, stdout);
    fflush(stdout);
    end_writing();
}
