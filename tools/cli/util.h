/* What every part of the command needs: exit statuses, memory, time and paths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum { EXIT_DONE = 0, EXIT_SOME_FAILED = 1, EXIT_USAGE = 2, EXIT_NO_DEVICE = 3 };

/* Flushes standard output and ends the process without tearing anything down, which would only cost time. */
_Noreturn void finish(int status);
/* Ends the process if an allocation gave NULL. */
__attribute__((returns_nonnull)) void *checked(void *allocated);
PRINTF(1) __attribute__((returns_nonnull)) char *formatted(const char *format, ...);

double now_ms(void);

/* Reads to the end. Returns 0 or an errno, EFBIG beyond `limit`. The bytes end with a NUL, which is not counted. */
int read_all(FILE *file, size_t limit, char **bytes, size_t *length);

const char *base_name(const char *path);
/* What follows the last dot of the base name, or "". */
const char *extension(const char *path);
/* "." if the path names none. */
char *folder_of(const char *path);
char *joined(const char *folder, const char *name);
bool is_folder(const char *path);
/* As mkdir -p. Returns 0 or an errno. */
int make_folders(const char *path, unsigned mode);
