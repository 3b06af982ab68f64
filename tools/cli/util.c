#include "util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void finish(int status) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("rawdev: error: cannot write to standard output\n", stderr);
        status = status == EXIT_DONE ? EXIT_SOME_FAILED : status;
    }
    _exit(status);
}

void *checked(void *allocated) {
    if (!allocated) {
        fputs("rawdev: error: out of memory\n", stderr);
        finish(EXIT_SOME_FAILED);
    }
    return allocated;
}

char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

int read_all(FILE *file, size_t limit, char **bytes, size_t *length) {
    *bytes = NULL;
    *length = 0;
    for (size_t capacity = 1 << 16;; capacity += capacity / 2) {
        char *larger = realloc(*bytes, capacity + 1);
        if (!larger)
            return ENOMEM;
        *bytes = larger;
        *length += fread(*bytes + *length, 1, capacity - *length, file);
        (*bytes)[*length] = '\0';
        if (ferror(file))
            return errno;
        if (*length > limit)
            return EFBIG;
        if (*length < capacity)
            return 0;
    }
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *extension(const char *path) {
    const char *name = base_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : "";
}

char *folder_of(const char *path) {
    const int length = (int)(base_name(path) - path);
    return length == 0 ? formatted(".") : formatted("%.*s", length > 1 ? length - 1 : 1, path);
}

char *joined(const char *folder, const char *name) {
    const size_t length = strlen(folder);
    return formatted("%s%s%s", folder, length == 0 || folder[length - 1] == '/' ? "" : "/", name);
}

bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

int make_folders(const char *path, unsigned mode) {
    if (is_folder(path))
        return 0;
    char *part = formatted("%s", path);
    int failure = 0;
    for (size_t end = 1; !failure && path[end - 1]; end++) {
        if (path[end] && path[end] != '/')
            continue;
        part[end] = '\0';
        const int cause = mkdir(part, mode) == 0 ? 0 : errno;
        if (cause && !is_folder(part))
            failure = cause == EEXIST ? ENOTDIR : cause;
        part[end] = path[end];
    }
    free(part);
    return failure;
}
