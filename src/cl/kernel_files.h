/* The files of data/kernels, embedded at build time. */
#pragma once

struct rd_kernel_file {
    const char *name, *text;
};

/* Ends with a NULL name. */
extern const struct rd_kernel_file rd_kernel_files[];
