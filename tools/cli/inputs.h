/* The files to work on. */
#pragma once

#include "options.h"

struct input {
    char *path;      /* "-" is standard input */
    char *subfolder; /* where it lies within a folder that was named; "" at the top */
    char *output;    /* "-" is standard output */
    char *problem;   /* why it fails, where that is known before any work */
};

struct inputs {
    struct input *items;
    size_t count, capacity;
};

/* In the order given, and by name within a folder. */
void gather_inputs(const struct options *options, struct inputs *inputs);
void keep_shard(const struct options *options, struct inputs *inputs);
bool is_standard_stream(const char *path);

struct opened {
    rawdev_image *image;
    char *bytes; /* of a pipe */
};

/* Opens and decodes. On failure `error` is a message to free. Close it either way. */
rawdev_status open_input(const struct input *input, struct opened *opened, char **error);
void close_input(struct opened *opened);
