#include "delivery.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "outputs.h"
#include "util.h"

/* A pipe or a device is written to, not replaced. */
static bool is_stream(const char *path) {
    struct stat facts;
    return is_standard_stream(path) || (stat(path, &facts) == 0 && (S_ISFIFO(facts.st_mode) || S_ISCHR(facts.st_mode)));
}

/* The library writes to a nameless file where the file system has them. */
bool delivery_leaves_no_trace(const struct input *input) {
    if (is_stream(input->output))
        return true;
    char *target = realpath(input->output, NULL), *folder = folder_of(target ? target : input->output);
    const int fd = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    free(target);
    free(folder);
    return fd >= 0 && is_folder("/proc/self/fd");
}

static void fail(struct outcome *outcome, rawdev_status status, char *error) {
    outcome->status = status;
    outcome->error = error;
}

static void found_existing(const struct options *options, struct outcome *outcome) {
    outcome->skipped = options->given[OPTION_SKIP_EXISTING];
    if (!outcome->skipped)
        fail(outcome, RAWDEV_ERROR_EXISTS,
             formatted("the output '%s' exists; replace it with --force, or keep it with --skip-existing",
                       outcome->input->output));
}

bool output_is_wanted(const struct options *options, struct outcome *outcome) {
    const char *output = outcome->input->output;
    struct stat facts;
    if (outcome->input->problem)
        fail(outcome, RAWDEV_ERROR_IO, formatted("%s", outcome->input->problem));
    else if (is_stream(output) || lstat(output, &facts) != 0)
        return true;
    else if (is_folder(output))
        fail(outcome, RAWDEV_ERROR_IO, formatted("the output '%s' is a folder; choose another with -o", output));
    else if (!options->export.overwrite)
        found_existing(options, outcome);
    return outcome->status == RAWDEV_OK && !outcome->skipped;
}

struct stream {
    int fd, failure;
};

static int write_to_stream(void *user, const void *bytes, size_t length) {
    struct stream *stream = user;
    for (size_t done = 0; done < length && !stream->failure;) {
        const ssize_t written = write(stream->fd, (const char *)bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            stream->failure = errno;
    }
    return stream->failure;
}

static void deliver_to_stream(const struct options *options, rawdev_renderer *renderer, const rawdev_image *image,
                              const rawdev_recipe *recipe, struct outcome *outcome) {
    const char *output = outcome->input->output;
    const bool standard = is_standard_stream(output);
    struct stream stream = {standard ? STDOUT_FILENO : open(output, O_WRONLY | O_CLOEXEC), 0};
    if (stream.fd < 0) {
        stream.failure = errno;
    } else {
        outcome->renderer = renderer;
        outcome->status =
            rawdev_export_stream(renderer, image, recipe, &options->view, &options->export, write_to_stream, &stream);
        if (!standard)
            close(stream.fd);
    }
    if (stream.failure)
        fail(outcome, RAWDEV_ERROR_IO,
             formatted("cannot write to %s: %s", standard ? "standard output" : output, strerror(stream.failure)));
}

static void deliver_to_file(const struct options *options, rawdev_renderer *renderer, const rawdev_image *image,
                            const rawdev_recipe *recipe, struct outcome *outcome) {
    const char *output = outcome->input->output;
    char *folder = folder_of(output);
    const int failure = outputs_make_folders(options) ? make_folders(folder, 0777) : 0;
    if (failure) {
        fail(outcome, RAWDEV_ERROR_IO, formatted("cannot make the folder '%s': %s", folder, strerror(failure)));
    } else {
        outcome->renderer = renderer;
        outcome->status = rawdev_export_file(renderer, image, recipe, &options->view, &options->export, output);
    }
    free(folder);
    if (outcome->status == RAWDEV_ERROR_EXISTS) { /* another process got there first */
        *outcome = (struct outcome){.input = outcome->input, .decode_ms = outcome->decode_ms};
        found_existing(options, outcome);
    }
}

void deliver(const struct options *options, rawdev_renderer *renderer, const rawdev_image *image,
             const rawdev_recipe *recipe, struct outcome *outcome) {
    if (is_stream(outcome->input->output))
        deliver_to_stream(options, renderer, image, recipe, outcome);
    else
        deliver_to_file(options, renderer, image, recipe, outcome);
    if (outcome->status != RAWDEV_OK && !outcome->error)
        outcome->error = formatted("%s", rawdev_renderer_error(renderer));
}
