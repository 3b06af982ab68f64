#include "support/testing.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void check_near(double actual, double expected, double tolerance, const char *what, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not %.9g within %g\n", what, actual, expected, tolerance);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" lacks \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

/* SplitMix64. */
uint64_t random_bits(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

double random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * (double)(random_bits(state) >> 11) * 0x1p-53;
}

double random_gaussian(uint64_t *state) {
    const double radius = sqrt(-2 * log(1 - random_between(state, 0, 1)));
    return radius * cos(random_between(state, 0, 2 * M_PI));
}

static char scratch_folder[512];
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void) {
    if (getpid() == scratch_owner)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

struct path scratch_path(const char *name) {
    if (!scratch_folder[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch_folder, sizeof scratch_folder, "%s/rawdev-test-XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(scratch_folder));
        scratch_owner = getpid();
        atexit(remove_scratch_folder);
    }
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", scratch_folder, name);
    return path;
}

struct path sample_path(const char *name) {
    const char *folder = getenv("RAWDEV_SAMPLES");
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder ? folder : "../shared", name);
    if (access(path.text, R_OK) != 0)
        skip();
    return path;
}

void write_file(const char *path, const void *bytes, size_t length) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}
