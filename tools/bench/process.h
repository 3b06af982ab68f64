/* Timing other programs. */
#pragma once

#include <stdbool.h>

struct command {
    const char *words[200];
    int count;
};

struct outcome {
    double seconds, megabytes;
};

/* The words end with NULL, and are not copied. */
__attribute__((sentinel)) void add_words(struct command *command, ...);
bool is_installed(const char *program);
/* Runs the commands at the same time, with their output in the file `log`. Ends the benchmark if one fails. */
struct outcome run_commands(const struct command *commands, int count, const char *log);
