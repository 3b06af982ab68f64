/* The benchmark's parts. */
#pragma once

#include "base/error.h"
#include "support/testing.h"

enum { RUNS = 5 };

/* The work that the peers are set up to match, as settings. */
extern const char *const same_work[];

RD_PRINTF(1) _Noreturn void die(const char *format, ...);
double median(double *values, int count);

/* In the sample folder; "" if it is absent. */
struct path sample_file(const char *name);
/* The benchmark's camera file, or without the samples a generated scene of its size. */
struct path camera_raw(void);
/* That file's mosaic mirrored out to a size and stored uncompressed. */
struct path mirrored_raw(int width, int height);
struct path xtrans_raw(void);

/* Whole commands. */
void bench_commands(void);
void bench_batch(void);
void bench_throughput(void);
void bench_sensors(void);
void bench_cold(void);

/* The library, with a warm context. */
double pipe_ms(const char *raw);
void bench_pipe(void);
void bench_modules(void);
void bench_previews(void);
