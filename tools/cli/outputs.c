#include "outputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "formats.h"

static const char NAME[] = "{name}", DIR[] = "{dir}";

static bool is_pattern(const char *output) {
    return strstr(output, NAME) || strstr(output, DIR);
}

static bool names_folder(const char *output) {
    return !is_standard_stream(output) && (!*base_name(output) || is_folder(output));
}

bool outputs_make_folders(const struct options *options) {
    return options->output && (is_pattern(options->output) || names_folder(options->output));
}

static char *stem_of(const char *path) {
    if (is_standard_stream(path))
        return formatted("stdin");
    const char *name = base_name(path), *ending = extension(path);
    return formatted("%.*s", (int)(*ending ? (size_t)(ending - name - 1) : strlen(name)), name);
}

static char *expanded(const char *pattern, const char *path) {
    char *text = NULL, *stem = stem_of(path), *folder = folder_of(path);
    size_t length;
    FILE *out = checked(open_memstream(&text, &length));
    while (*pattern) {
        if (strncmp(pattern, NAME, strlen(NAME)) == 0) {
            fputs(stem, out);
            pattern += strlen(NAME);
        } else if (strncmp(pattern, DIR, strlen(DIR)) == 0) {
            fputs(folder, out);
            pattern += strlen(DIR);
        } else {
            fputc(*pattern++, out);
        }
    }
    fclose(out);
    free(stem);
    free(folder);
    return checked(text);
}

static char *file_in(const char *folder, const char *path, rawdev_format format) {
    char *stem = stem_of(path), *name = formatted("%s.%s", stem, format_extension(format));
    char *file = joined(folder, name);
    free(stem);
    free(name);
    return file;
}

static char *output_of(const struct options *options, const struct input *input) {
    const char *output = options->output;
    const rawdev_format format = options->export.format;
    if (output && !outputs_make_folders(options))
        return formatted("%s", output);
    char *start, *file;
    if (!output) {
        start = formatted("%.*s", (int)(base_name(input->path) - input->path), input->path);
        file = file_in(start, input->path, format);
    } else if (!is_pattern(output)) {
        start = joined(output, input->subfolder);
        file = file_in(start, input->path, format);
    } else {
        start = expanded(output, input->path);
        if (!*base_name(output) || strcmp(base_name(output), DIR) == 0)
            file = file_in(start, input->path, format);
        else
            file = *extension(output) ? formatted("%s", start) : formatted("%s.%s", start, format_extension(format));
    }
    free(start);
    return file;
}

/* One spelling for each folder, whether or not it exists yet. */
static char *canonical_folder(const char *folder) {
    char *resolved = realpath(folder, NULL);
    if (resolved || strcmp(folder, ".") == 0 || strcmp(folder, "/") == 0)
        return resolved ? resolved : formatted("%s", folder);
    char *parent = folder_of(folder), *above = canonical_folder(parent);
    const char *name = base_name(folder);
    if (strcmp(name, "..") == 0)
        resolved = folder_of(above);
    else
        resolved = !*name || strcmp(name, ".") == 0 ? formatted("%s", above) : joined(above, name);
    free(parent);
    free(above);
    return resolved;
}

struct place {
    char *path;
    const struct input *input;
};

static int by_path(const void *left, const void *right) {
    const struct place *a = left, *b = right;
    const int order = strcmp(a->path, b->path);
    return order ? order : (a->input > b->input) - (a->input < b->input);
}

_Noreturn static void refuse_collision(const struct input *a, const struct input *b) {
    if (strcmp(a->path, b->path) == 0)
        refuse("'%s' is among the inputs twice, so both would be written to '%s'", a->path, a->output);
    refuse("'%s' and '%s' would both be written to '%s'; tell them apart with a folder or a pattern such as -o "
           "'out/{dir}/{name}.tif', or develop them separately",
           a->path, b->path, a->output);
}

static void check_collisions(const struct inputs *inputs) {
    struct place *places = checked(calloc(inputs->count + 1, sizeof *places));
    size_t count = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        if (input->problem)
            continue;
        char *folder = folder_of(input->output), *canonical = canonical_folder(folder);
        places[count++] = (struct place){joined(canonical, base_name(input->output)), input};
        free(folder);
        free(canonical);
    }
    qsort(places, count, sizeof *places, by_path);
    for (size_t i = 1; i < count; i++)
        if (strcmp(places[i - 1].path, places[i].path) == 0)
            refuse_collision(places[i - 1].input, places[i].input);
    for (size_t i = 0; i < count; i++)
        free(places[i].path);
    free(places);
}

/* The file itself, by whatever name or link it is reached. */
struct identity {
    dev_t device;
    ino_t inode;
};

static bool identify(const char *path, int stream, struct identity *identity) {
    struct stat facts;
    if ((is_standard_stream(path) ? fstat(stream, &facts) : stat(path, &facts)) != 0 || !S_ISREG(facts.st_mode))
        return false;
    *identity = (struct identity){facts.st_dev, facts.st_ino};
    return true;
}

static int by_identity(const void *left, const void *right) {
    const struct identity *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

/* Through the canonical folder, because "new/../photo.tif" leads somewhere only once "new" has been made. */
static bool identify_output(const char *output, struct identity *identity) {
    if (is_standard_stream(output))
        return identify(output, STDOUT_FILENO, identity);
    char *path = canonical_folder(output);
    const bool exists = identify(path, -1, identity);
    free(path);
    return exists;
}

static void protect_inputs(const struct options *options, struct inputs *inputs) {
    struct identity *known = checked(calloc(inputs->count + 1, sizeof *known)), output;
    size_t count = 0;
    for (size_t i = 0; i < inputs->count; i++)
        count += identify(inputs->items[i].path, STDIN_FILENO, &known[count]);
    qsort(known, count, sizeof *known, by_identity);
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        if (input->problem || !identify_output(input->output, &output) ||
            !bsearch(&output, known, count, sizeof *known, by_identity))
            continue;
        input->problem =
            formatted("the output '%s' is an input, which is never overwritten; choose another with -o", input->output);
        if (options->output && !outputs_make_folders(options))
            refuse("%s", input->problem);
    }
    free(known);
}

static void check_pattern(const char *pattern) {
    for (const char *brace = strchr(base_name(pattern), '{'); brace; brace = strchr(brace + 1, '{'))
        if (strncmp(brace, NAME, strlen(NAME)) != 0 && strncmp(brace, DIR, strlen(DIR)) != 0)
            refuse("the pattern '%s' may hold only {name} and {dir}", pattern);
}

static void check_standard_output(const struct options *options, const struct inputs *inputs) {
    if (inputs->count > 1)
        refuse("standard output takes one picture, but there are %zu inputs", inputs->count);
    if (options->given[OPTION_JSON])
        refuse("--json and -o - both want standard output; give one");
    if (isatty(STDOUT_FILENO))
        refuse("standard output is a terminal; redirect it, or name a file with -o");
}

void name_outputs(const struct options *options, struct inputs *inputs) {
    if (options->output && is_pattern(options->output))
        check_pattern(options->output);
    if (options->output && is_standard_stream(options->output))
        check_standard_output(options, inputs);
    for (size_t i = 0; i < inputs->count; i++) {
        if (!options->output && is_standard_stream(inputs->items[i].path))
            refuse("standard input needs -o: a file, or - for standard output");
        inputs->items[i].output = output_of(options, &inputs->items[i]);
    }
    protect_inputs(options, inputs);
    check_collisions(inputs);
}
