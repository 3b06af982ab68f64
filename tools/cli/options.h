/* The command line, checked. */
#pragma once

#include <stdbool.h>

#include "option_table.h"
#include "rawdev.h"

struct words {
    const char **items;
    int count;
};

struct options {
    bool given[OPTION_COUNT];
    enum option_id listing; /* OPTION_COUNT to develop */
    struct words inputs, lists, recipes, settings;
    const char *output; /* NULL is beside the input */
    int box_width, box_height;
    int jobs, shard, shard_count;
    rawdev_context_options context;
    rawdev_view view;
    rawdev_export_options export;
};

/* Exits with a message if the command line is wrong. */
void parse_options(int argc, char **argv, struct options *options);
