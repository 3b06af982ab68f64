/* Scores the demosaic, and the denoiser, on full-colour images: samples each through a mosaic into a DNG, develops that
 * with the `linear` recipe, and prints the PSNR against the original. */
#include <getopt.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rawdev.h"
#include "truth.h"

static const char usage[] =
    "Usage: rawdev-score [OPTION]... FOLDER...\n"
    "Prints the mean PSNR, in dB, of each folder's PNG images after sampling and developing them.\n\n"
    "  -s, --set MODULE.PARAM=VALUE  a setting on top of the linear recipe; repeatable\n"
    "  -p, --pattern PATTERN         bayer (the default), xtrans, or rows such as GR/BG\n"
    "      --noise SIGMA             add Gaussian noise, in 8-bit levels\n"
    "      --shot-noise SIGMA        add noise that grows with the signal's root, to SIGMA at white\n"
    "      --clamp                   hold noisy values to 0..255\n"
    "      --command COMMAND         score another program: it develops $1 into $2, a 16-bit sRGB TIFF\n"
    "      --device DEVICE           auto, cpu, gpu or an index\n"
    "  -v, --verbose                 print each image's score too\n";

struct options {
    struct sampling sampling;
    const char *device;
    char *command;
    bool verbose;
};

struct session {
    rawdev_recipe *recipe;
    rawdev_renderer *renderer;
    rawdev_image *image;
    struct options options;
};

static bool develop(const struct session *session, const char *path, const struct truth *truth,
                    struct developed *developed) {
    if (session->options.command)
        return develop_with_command(session->options.command, truth, developed);
    const struct dng dng = truth_dng(truth);
    size_t length = 0;
    unsigned char *bytes = dng_bytes(&dng, &length);
    rawdev_pixels pixels = RAWDEV_INIT(rawdev_pixels);
    pixels.depth = RAWDEV_DEPTH_FLOAT;
    pixels.length = sizeof(float) * 3 * dng.width * dng.height;
    pixels.data = malloc(pixels.length);
    *developed = (struct developed){dng.width, dng.height, pixels.data};

    bool ok = (bytes && pixels.data) || complain(path, "could not make a DNG of this size and pattern");
    if (ok && (rawdev_image_open_memory(session->image, bytes, length) || rawdev_image_decode(session->image)))
        ok = complain(path, rawdev_image_error(session->image));
    if (ok && rawdev_render(session->renderer, session->image, session->recipe, NULL, &pixels))
        ok = complain(path, rawdev_renderer_error(session->renderer));
    free(bytes);
    return ok;
}

static bool score_folder(const struct session *session, const char *folder) {
    char *pattern = NULL;
    if (asprintf(&pattern, "%s/*.png", folder) < 0)
        return complain(folder, "out of memory");
    glob_t files = {0};
    bool ok = glob(pattern, 0, NULL, &files) == 0 || complain(folder, "no PNG files here");
    double sum = 0;
    for (size_t i = 0; ok && i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        struct truth truth = {.sampling = session->options.sampling};
        struct developed developed = {0};
        ok = read_truth(path, &truth) && develop(session, path, &truth, &developed);
        const double score = ok ? psnr(&truth, &developed) : 0;
        if (ok && session->options.verbose)
            printf("%.2f  %s\n", score, path);
        sum += score;
        free(truth.rgb);
        free(developed.rgb);
    }
    if (ok)
        printf("%.2f  %s\n", sum / (double)files.gl_pathc, folder);
    globfree(&files);
    free(pattern);
    return ok;
}

static bool apply_setting(rawdev_recipe *recipe, char *setting) {
    char *equals = strchr(setting, '=');
    if (!equals)
        return complain(setting, "expected MODULE.PARAM=VALUE");
    *equals = '\0';
    return !rawdev_recipe_set(recipe, setting, equals + 1) || complain(setting, rawdev_recipe_error(recipe));
}

static bool parse_sigma(const char *text, double *sigma) {
    char *end = NULL;
    *sigma = strtod(text, &end);
    return (end != text && !*end && *sigma >= 0 && *sigma <= 255) || complain(text, "expected a number from 0 to 255");
}

static const char *pattern_rows(const char *name) {
    if (strcmp(name, "bayer") == 0)
        return NULL;
    return strcmp(name, "xtrans") == 0 ? DNG_XTRANS : name;
}

static bool parse_options(int argc, char **argv, struct session *session) {
    static const struct option known[] = {{"set", required_argument, NULL, 's'},
                                          {"pattern", required_argument, NULL, 'p'},
                                          {"noise", required_argument, NULL, 'n'},
                                          {"shot-noise", required_argument, NULL, 'N'},
                                          {"clamp", no_argument, NULL, 'C'},
                                          {"command", required_argument, NULL, 'c'},
                                          {"device", required_argument, NULL, 'd'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {0}};
    struct options *options = &session->options;
    struct sampling *sampling = &options->sampling;
    bool ok = true;
    for (int letter = 0; ok && (letter = getopt_long(argc, argv, "s:p:v", known, NULL)) != -1;) {
        if (letter == 's')
            ok = apply_setting(session->recipe, optarg);
        else if (letter == 'p')
            sampling->pattern = pattern_rows(optarg);
        else if (letter == 'n' || letter == 'N')
            ok = parse_sigma(optarg, letter == 'n' ? &sampling->noise : &sampling->shot_noise);
        else if (letter == 'C')
            sampling->clamps = true;
        else if (letter == 'c')
            options->command = optarg;
        else if (letter == 'd')
            options->device = optarg;
        else if (letter == 'v')
            options->verbose = true;
        else
            ok = false;
    }
    if (sampling->pattern && sampling->pattern[strspn(sampling->pattern, "RGB/")])
        return complain(sampling->pattern, "expected bayer, xtrans, or rows of R, G and B");
    return ok && optind < argc;
}

int main(int argc, char **argv) {
    struct session session = {.options.device = getenv("RAWDEV_DEVICE")};
    if (rawdev_recipe_new(&session.recipe) || rawdev_recipe_set_base(session.recipe, "linear") ||
        !parse_options(argc, argv, &session)) {
        (void)fputs(usage, stderr);
        rawdev_recipe_free(session.recipe);
        return 2;
    }
    rawdev_context_options options = RAWDEV_INIT(rawdev_context_options);
    options.device = session.options.device;
    rawdev_context *context = NULL;
    bool ok = true;
    if (rawdev_context_new(&options, &context) || rawdev_context_start(context) ||
        rawdev_renderer_new(context, &session.renderer) || rawdev_image_new(&session.image))
        ok = complain("cannot start", context ? rawdev_context_error(context) : "no context");
    for (int i = optind; ok && i < argc; i++)
        ok = score_folder(&session, argv[i]);
    rawdev_image_free(session.image);
    rawdev_renderer_free(session.renderer);
    rawdev_context_free(context);
    rawdev_recipe_free(session.recipe);
    return ok ? 0 : 1;
}
