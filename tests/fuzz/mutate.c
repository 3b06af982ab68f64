/* Truncates raw files and changes their bytes, by a seed, and develops a part of each result.
 *
 *     rawdev-mutate COUNT SEED [RAW...]
 *
 * Without files it uses generated ones. Small files are picked more often. It fails on a crash, a hang, a failure
 * without a message or with an output, and a truncated file that gives other samples. Case N is the only case of
 * `rawdev-mutate 1 SEED+N`. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "support/dng_reading.h"

enum { MAX_FILES = 64, SECONDS_PER_CASE = 120, HEADER_BYTES = 2048, PART = 128 };

struct original {
    const char *name;
    unsigned char *bytes;
    size_t length;
};

static char current_case[256];

static void report_signal(int number) {
    const ssize_t written = write(STDERR_FILENO, current_case, strlen(current_case));
    (void)written;
    signal(number, SIG_DFL);
    raise(number);
}

static int generate(struct original *originals) {
    const struct dng kinds[] = {
        {.sample = scattered_sample,
         .active_area = {1, 1, 90, 120},
         .default_crop = {3, 3, 80, 80},
         .black = DNG_LIST(500),
         .opcodes = {DNG_GAIN_MAP(0, 0, 128, 96, 0, 1, 2, 2, 2, 2, 1, 1, 0, 0, 1, 1, 2, 3, 4)}},
        {.sample = scattered_sample, .bits = 14, .tile = 32, .lossless_jpeg = true, .orientation = 6},
        {.sample = scattered_sample, .pattern = DNG_LINEAR, .is_float = true, .deflate = true, .white = 9000},
        {.sample = scattered_sample, .changes = {{50706}}}};
    for (int i = 0; i < RD_COUNT(kinds); i++) {
        originals[i].name = "a generated file";
        originals[i].bytes = dng_bytes(&kinds[i], &originals[i].length);
    }
    return RD_COUNT(kinds);
}

static const struct original *pick(const struct original *originals, int count, uint64_t *seed) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += 1 / sqrt((double)originals[i].length);
    double left = random_between(seed, 0, total);
    for (; count > 1; count--, originals++) {
        left -= 1 / sqrt((double)originals->length);
        if (left < 0)
            break;
    }
    return originals;
}

/* Most changes go near the start or the end, where the headers are. */
static void change_bytes(unsigned char *bytes, size_t length, uint64_t *seed) {
    for (int changes = 1 + (int)(random_bits(seed) % 8); changes > 0; changes--) {
        const uint64_t where = random_bits(seed) % 4, what = random_bits(seed);
        const size_t offset = random_bits(seed) % (where == 0 || length < HEADER_BYTES ? length : HEADER_BYTES);
        bytes[where == 1 ? length - 1 - offset : offset] = (unsigned char)(what % 4 == 0   ? 0xff
                                                                           : what % 4 == 1 ? 0
                                                                                           : what >> 8);
    }
}

static bool has_original_samples(const struct rd_source *source, const struct original *original) {
    const struct reading whole =
        read_bytes(memcpy(allocate(original->length, 1), original->bytes, original->length), original->length);
    bool same = whole.source && whole.source->width == source->width && whole.source->height == source->height;
    for (int y = 0; same && y < source->height; y++)
        for (int x = 0; x < source->width; x++)
            same = same && source_sample(source, x, y, 0) == source_sample(whole.source, x, y, 0);
    reading_free(whole);
    return same;
}

/* Returns what went wrong, or NULL. */
static const char *develop(rawdev_renderer *renderer, const rawdev_recipe *recipe, rawdev_image *image,
                           int *developed) {
    rawdev_preview preview = RAWDEV_INIT(rawdev_preview);
    rawdev_image_preview(image, &preview);
    const struct path output = scratch_path("output.tif");
    int width = 0, height = 0;
    rawdev_status status = rawdev_measure(renderer, image, recipe, NULL, &width, &height);
    const rawdev_view corner = {sizeof corner, .x = rd_max(width - PART, 0), .y = rd_max(height - PART, 0),
                                .width = rd_min(width, PART), .height = rd_min(height, PART)};
    if (status == RAWDEV_OK)
        status = rawdev_export_file(renderer, image, recipe, &corner, NULL, output.text);
    *developed += status == RAWDEV_OK;
    if ((unlink(output.text) == 0) != (status == RAWDEV_OK))
        return "the output does not match the status";
    const bool is_about_the_file =
        status == RAWDEV_OK || status == RAWDEV_ERROR_LIMIT || status == RAWDEV_ERROR_UNSUPPORTED;
    return is_about_the_file ? NULL : rawdev_renderer_error(renderer);
}

static const char *run_case(rawdev_renderer *renderer, const rawdev_recipe *recipe, const struct original *original,
                            uint64_t *seed, int *developed) {
    const bool truncate = random_bits(seed) % 3 == 0;
    const size_t cut = 1 + (random_bits(seed) % (original->length - 1) >> random_bits(seed) % 16);
    const size_t length = !truncate ? original->length : random_bits(seed) % 2 ? cut : original->length - cut;
    unsigned char *bytes = memcpy(allocate(length, 1), original->bytes, length);
    if (!truncate)
        change_bytes(bytes, length, seed);
    const struct path input = scratch_path("input");
    const bool from_file = random_bits(seed) % 2;
    if (from_file) {
        write_file(input.text, bytes, length);
        free(bytes);
    }
    const struct reading reading = from_file ? read_path(input.text) : read_bytes(bytes, length);
    const char *fault;
    if (!reading.source)
        fault = rawdev_image_error(reading.image)[0] ? NULL : "there is no message";
    else if (truncate && !has_original_samples(reading.source, original))
        fault = "it is truncated, but was taken";
    else
        fault = develop(renderer, recipe, reading.image, developed);
    reading_free(reading);
    return fault;
}

static int run_cases(const struct original *originals, int files, long count, uint64_t first_seed) {
    rawdev_context *context = NULL;
    rawdev_renderer *renderer = NULL;
    rawdev_recipe *recipe = NULL;
    const rawdev_context_options options = {sizeof options, getenv("RAWDEV_DEVICE")};
    if (rawdev_context_new(&options, &context) || rawdev_renderer_new(context, &renderer) || rawdev_recipe_new(&recipe))
        abort();
    signal(SIGALRM, report_signal);
    signal(SIGSEGV, report_signal);
    signal(SIGABRT, report_signal);
    int faults = 0, developed = 0;
    for (long i = 0; i < count; i++) {
        uint64_t seed = first_seed + (uint64_t)i;
        const struct original *original = pick(originals, files, &seed);
        snprintf(current_case, sizeof current_case, "case %ld, from %.200s\n", i, original->name);
        alarm(SECONDS_PER_CASE);
        const char *fault = run_case(renderer, recipe, original, &seed, &developed);
        if (fault)
            fprintf(stderr, "%s: %s", fault, current_case);
        faults += fault != NULL;
    }
    printf("%ld cases: %d developed, %d faults, the rest refused\n", count, developed, faults);
    rawdev_recipe_free(recipe);
    rawdev_renderer_free(renderer);
    rawdev_context_free(context);
    return faults > 0;
}

int main(int count, char **arguments) {
    if (count < 3 || count - 3 > MAX_FILES) {
        fprintf(stderr, "usage: rawdev-mutate COUNT SEED [RAW...]\n");
        return 2;
    }
    static struct original originals[MAX_FILES];
    for (int i = 3; i < count; i++) {
        struct rd_text content = {0};
        struct rd_error error = {.message = "a file is too short"};
        if (rd_read_file(arguments[i], "raw", 1024, &content, &error) != RAWDEV_OK || content.length < 2) {
            fprintf(stderr, "rawdev-mutate: %s\n", error.message);
            rd_text_free(&content);
            return 2;
        }
        originals[i - 3] = (struct original){arguments[i], (unsigned char *)content.bytes, content.length};
    }
    const int files = count > 3 ? count - 3 : generate(originals);
    return run_cases(originals, files, strtol(arguments[1], NULL, 10), strtoull(arguments[2], NULL, 10));
}
