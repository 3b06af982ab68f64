/* Whole commands: rawdev and its peers, doing the same work in turn. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench.h"
#include "process.h"

enum program { RAWDEV, DARKTABLE, DCRAW, RAWTHERAPEE, PROGRAMS };
enum { MAX_FILES = 128, EVERY_PROGRAM = (1 << PROGRAMS) - 1, OUR_PIPE = 1 << PROGRAMS };
static const char *const names[PROGRAMS] = {"rawdev", "darktable-cli", "dcraw_emu", "rawtherapee-cli"};

/* Links to one raw in a folder, and the paths that the programs need. */
struct work {
    int count;
    struct path folder, inputs[MAX_FILES], outputs, pattern, log, rawdev, config, xmp, pp3;
};

struct result {
    double seconds, megabytes, pipe_ms;
};

static void remove_matching(const char *name) {
    glob_t found;
    if (glob(scratch_path(name).text, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
}

static const struct work *lay_out(const char *raw, int count) {
    static struct work work;
    work = (struct work){count,
                         scratch_path("in"),
                         .outputs = scratch_path("out/"),
                         .pattern = scratch_path("out/$(FILE_NAME).tif"),
                         .log = scratch_path("log"),
                         .config = scratch_path("darktable"),
                         .xmp = sample_file("peers/same-work.xmp"),
                         .pp3 = sample_file("peers/same-work.pp3")};
    const ssize_t length = readlink("/proc/self/exe", work.rawdev.text, sizeof work.rawdev.text - 1);
    if (length < (ssize_t)strlen("rawdev-bench"))
        die("cannot find this program's folder");
    work.rawdev.text[length - strlen("-bench")] = '\0';
    mkdir(work.folder.text, 0700);
    mkdir(work.outputs.text, 0700);
    remove_matching("in/*");
    char *target = realpath(raw, NULL), name[32];
    for (int i = 0; i < count; i++) {
        snprintf(name, sizeof name, "in/%03d.dng", i);
        work.inputs[i] = scratch_path(name);
        if (!target || symlink(target, work.inputs[i].text) != 0)
            die("cannot link %s", raw);
    }
    free(target);
    return &work;
}

/* Returns how many processes share the work. */
static int make_commands(enum program program, const struct work *work, struct command commands[2]) {
    const char *input = work->count == 1 ? work->inputs[0].text : work->folder.text;
    if (program == RAWDEV) {
        add_words(commands, work->rawdev.text, input, "-o", work->outputs.text, NULL);
        for (const char *const *setting = same_work; *setting; setting++)
            add_words(commands, "-s", *setting, NULL);
    } else if (program == DARKTABLE) {
        add_words(commands, names[program], input, work->xmp.text, work->pattern.text, "--core", "--configdir",
                  work->config.text, "--library", ":memory:", "--disable-opencl", "-d", "perf", "--conf",
                  "plugins/imageio/format/tiff/bpp=16", "--conf", "plugins/imageio/format/tiff/compress=0", "--conf",
                  "write_sidecar_files=never", NULL);
    } else if (program == RAWTHERAPEE) {
        add_words(commands, names[program], "-o", work->outputs.text, "-p", work->pp3.text, "-t", "-b16", "-Y", "-q",
                  "-c", input, NULL);
    } else {
        for (int i = 0; i < work->count; i++) {
            if (i < 2)
                add_words(&commands[i], names[program], "-w", "-6", "-T", NULL);
            add_words(&commands[i % 2], work->inputs[i].text, NULL);
        }
        return rd_min(work->count, 2);
    }
    return 1;
}

static double darktable_pipe_ms(const char *log) {
    static const char label[] = "pixel pipeline processing took ";
    FILE *file = fopen(log, "r");
    double ms = 0;
    for (char line[1024]; file && fgets(line, sizeof line, file);)
        if (strstr(line, label))
            ms = 1e3 * strtod(strstr(line, label) + strlen(label), NULL);
    if (file)
        fclose(file);
    return ms;
}

static struct result run_once(enum program program, const struct work *work) {
    struct command commands[2] = {0};
    const struct outcome outcome = run_commands(commands, make_commands(program, work, commands), work->log.text);
    remove_matching("out/*");
    remove_matching("in/*.tiff");
    return (struct result){outcome.seconds, outcome.megabytes,
                           program == DARKTABLE ? darktable_pipe_ms(work->log.text) : 0};
}

static bool can_run(enum program program, const struct work *work) {
    const bool has_settings = program == DCRAW || (work->xmp.text[0] && work->pp3.text[0]);
    return program == RAWDEV || (has_settings && is_installed(names[program]));
}

/* The programs take turns, so that the machine's moods fall on all alike. The first round only warms the caches. */
static void compare(const char *title, const char *raw, int files, int programs, struct result results[PROGRAMS]) {
    const struct work *work = lay_out(raw, files);
    double seconds[PROGRAMS][RUNS + 1] = {0}, megabytes[PROGRAMS][RUNS + 1] = {0}, pipes[PROGRAMS][RUNS + 1] = {0};
    for (int run = 0; run <= RUNS; run++) {
        for (int p = 0; p < PROGRAMS; p++) {
            if (!(programs >> p & 1) || !can_run(p, work))
                continue;
            const struct result result = run_once(p, work);
            seconds[p][run] = result.seconds;
            megabytes[p][run] = result.megabytes;
            pipes[p][run] = p == RAWDEV && programs & OUR_PIPE ? pipe_ms(raw) : result.pipe_ms;
        }
    }
    printf("%s\n", title);
    for (int p = 0; p < PROGRAMS; p++) {
        results[p] =
            (struct result){median(seconds[p] + 1, RUNS), median(megabytes[p] + 1, RUNS), median(pipes[p] + 1, RUNS)};
        if (results[p].seconds > 0)
            printf("  %-16s %7.3f s %6.0f MB %7.1fx rawdev's time\n", names[p], results[p].seconds,
                   results[p].megabytes, results[p].seconds / results[RAWDEV].seconds);
        else if (programs >> p & 1)
            printf("  %-16s not run: it or its settings are missing\n", names[p]);
    }
}

void bench_commands(void) {
    struct result large[PROGRAMS], camera[PROGRAMS];
    const struct path raw = mirrored_raw(6000, 4000);
    compare("24 MP", raw.text, 1, EVERY_PROGRAM | OUR_PIPE, large);
    compare(strrchr(camera_raw().text, '/') + 1, camera_raw().text, 1, EVERY_PROGRAM, camera);
    const double ours = large[RAWDEV].pipe_ms, theirs = large[DARKTABLE].pipe_ms;
    if (theirs > 0)
        printf("24 MP pipe: rawdev %.0f ms, darktable %.0f ms, %.1fx rawdev's time\n", ours, theirs, theirs / ours);
}

void bench_batch(void) {
    struct result results[PROGRAMS];
    compare("8 files", camera_raw().text, 8, EVERY_PROGRAM & ~(1 << RAWTHERAPEE), results);
}

void bench_throughput(void) {
    struct result results[PROGRAMS];
    compare("128 files", camera_raw().text, MAX_FILES, 1 << RAWDEV, results);
    printf("  %.1f files a second\n", MAX_FILES / results[RAWDEV].seconds);
}

void bench_sensors(void) {
    struct result small[PROGRAMS], large[PROGRAMS];
    compare("X-Trans, 24 MP", xtrans_raw().text, 1, 1 << RAWDEV | 1 << DARKTABLE, small);
    compare("24 MP", mirrored_raw(6000, 4000).text, 1, 1 << RAWDEV, small);
    compare("240 MP, a raw of 480 MB", mirrored_raw(20000, 12000).text, 1, 1 << RAWDEV, large);
    printf("  %.1fx the time of 24 MP\n", large[RAWDEV].seconds / small[RAWDEV].seconds);
}

void bench_cold(void) {
    struct result warm[PROGRAMS];
    compare("warm", camera_raw().text, 1, 1 << RAWDEV | 1 << DARKTABLE, warm);
    const struct work *work = lay_out(camera_raw().text, 1);
    double seconds[RUNS];
    for (int run = 0; run < RUNS; run++) {
        char name[32];
        snprintf(name, sizeof name, "cache%d", run);
        setenv("POCL_CACHE_DIR", scratch_path(name).text, 1);
        seconds[run] = run_once(RAWDEV, work).seconds;
    }
    const double cold = median(seconds, RUNS);
    printf("with an empty kernel cache: %.2f s\n", cold);
    if (warm[DARKTABLE].seconds > 0)
        printf("  %.2fx darktable-cli's ordinary run\n", cold / warm[DARKTABLE].seconds);
}
