/* A fuzz target is one file that defines the first two of these. */
#pragma once

#include "support/dng.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
/* Calls the functions below with sound inputs to start from. */
void make_seeds(void);

void add_seed(const void *bytes, size_t length);
void add_text_seed(const char *text);
void add_dng_seed(const struct dng *dng);

/* libFuzzer calls it. It writes the seeds into the folder that RAWDEV_FUZZ_SEEDS names. */
int LLVMFuzzerInitialize(int *count, char ***arguments);
