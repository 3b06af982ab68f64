/* What every test needs: cmocka, tolerances, seeded random numbers, scratch files and the sample folder. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/numbers.h"

/* Fails on NaN too. */
#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *what, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* Zeroed memory; never NULL. */
__attribute__((malloc, returns_nonnull)) void *allocate(size_t count, size_t size);

/* `state` starts as any seed. */
uint64_t random_bits(uint64_t *state);
double random_between(uint64_t *state, double low, double high);
double random_gaussian(uint64_t *state);

struct path {
    char text[1024];
};

/* A path in a folder of this process's own, which is removed at exit. */
struct path scratch_path(const char *name);
/* A file in the sample folder, as "raws/nikon_d5000.dng". Skips the test if it is absent. */
struct path sample_path(const char *name);
void write_file(const char *path, const void *bytes, size_t length);
