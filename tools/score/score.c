/* Scores the demosaic, and the denoiser, on full-colour images: samples each through a mosaic into a DNG, develops that
 * with the `linear` recipe, and prints the PSNR against the original. */
#include <getopt.h>
#include <glob.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rawdev.h"
#include "support/dng.h"

/* A true 255 is half of the sensor's range, in whole counts, and the black level leaves room for negative noise. */
enum { COUNTS_PER_LEVEL = 100, WHITE = 65535, BLACK = WHITE - 2 * 255 * COUNTS_PER_LEVEL };
enum { PADDING = 24, BORDER = 10, MAX_SIDE = 16384 };

static const char usage[] =
    "Usage: rawdev-score [OPTION]... FOLDER...\n"
    "Prints the mean PSNR, in dB, of each folder's PNG images after sampling and developing them.\n\n"
    "  -s, --set MODULE.PARAM=VALUE  a setting on top of the linear recipe; repeatable\n"
    "  -p, --pattern PATTERN         bayer (the default), xtrans, or rows such as GR/BG\n"
    "      --noise SIGMA             add Gaussian noise, in 8-bit levels\n"
    "      --shot-noise SIGMA        add noise that grows with the signal's root, to SIGMA at white\n"
    "      --device DEVICE           auto, cpu, gpu or an index\n"
    "  -v, --verbose                 print each image's score too\n";

struct options {
    const char *pattern, *device;
    double noise, shot_noise;
    bool verbose;
};

struct truth {
    int width, height;
    unsigned char *rgb;
    const struct options *options;
};

struct session {
    rawdev_recipe *recipe;
    rawdev_renderer *renderer;
    rawdev_image *image;
    struct options options;
};

static bool complain(const char *subject, const char *message) {
    (void)fprintf(stderr, "rawdev-score: %s: %s\n", subject, message);
    return false;
}

static bool read_truth(const char *path, struct truth *truth) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path))
        return complain(path, png.message);
    if (png.width <= PADDING || png.height <= PADDING || png.width > MAX_SIDE || png.height > MAX_SIDE) {
        png_image_free(&png);
        return complain(path, "each side must be 25 to 16384 pixels");
    }
    png.format = PNG_FORMAT_RGB;
    truth->width = (int)png.width;
    truth->height = (int)png.height;
    truth->rgb = calloc((size_t)png.width * png.height, 3);
    if (!truth->rgb) {
        png_image_free(&png);
        return complain(path, "out of memory");
    }
    return png_image_finish_read(&png, NULL, truth->rgb, 0, NULL) || complain(path, png.message);
}

/* A standard normal number that depends on the site alone: SplitMix64, then Box-Muller. */
static double site_noise(int x, int y) {
    uint64_t bits = ((uint64_t)y << 32 | (uint64_t)x) * 0x9e3779b97f4a7c15U + 1;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    bits ^= bits >> 31;
    double radius = sqrt(-2 * log(((double)(bits >> 32) + 0.5) / 0x1p32));
    return radius * cos(2 * M_PI * (double)(bits & UINT32_MAX) / 0x1p32);
}

static int mirror(int at, int length) {
    return at < length ? abs(at) : 2 * (length - 1) - at;
}

static double sample_truth(const void *user, int x, int y, int color) {
    const struct truth *truth = user;
    size_t pixel = (size_t)mirror(y - PADDING, truth->height) * truth->width + mirror(x - PADDING, truth->width);
    double level = truth->rgb[pixel * 3 + color];
    double sigma = hypot(truth->options->noise, truth->options->shot_noise * sqrt(level / 255));
    return BLACK + COUNTS_PER_LEVEL * (sigma > 0 ? level + sigma * site_noise(x, y) : level);
}

static double psnr(const struct truth *truth, const float *developed) {
    size_t row_length = (size_t)(truth->width + 2 * PADDING) * 3;
    double sum = 0;
    for (int y = BORDER; y < truth->height - BORDER; y++) {
        for (int i = 3 * BORDER; i < 3 * (truth->width - BORDER); i++) {
            double value = 2.0 * developed[(y + PADDING) * row_length + (size_t)3 * PADDING + i];
            double error = fmin(fmax(value, 0), 1) - truth->rgb[(size_t)y * truth->width * 3 + i] / 255.0;
            sum += error * error;
        }
    }
    return -10 * log10(sum / (3.0 * (truth->width - 2 * BORDER) * (truth->height - 2 * BORDER)));
}

static bool score_truth(const struct session *session, const char *path, const struct truth *truth, double *score) {
    struct dng dng = {.width = truth->width + 2 * PADDING,
                      .height = truth->height + 2 * PADDING,
                      .pattern = session->options.pattern,
                      .sample = sample_truth,
                      .user = truth,
                      .white = WHITE,
                      .black = DNG_LIST(BLACK)};
    size_t length = 0;
    unsigned char *bytes = dng_bytes(&dng, &length);
    rawdev_pixels pixels = RAWDEV_INIT(rawdev_pixels);
    pixels.depth = RAWDEV_DEPTH_FLOAT;
    pixels.length = sizeof(float) * 3 * dng.width * dng.height;
    pixels.data = malloc(pixels.length);

    bool ok = (bytes && pixels.data) || complain(path, "could not make a DNG of this size and pattern");
    if (ok && (rawdev_image_open_memory(session->image, bytes, length) || rawdev_image_decode(session->image)))
        ok = complain(path, rawdev_image_error(session->image));
    if (ok && rawdev_render(session->renderer, session->image, session->recipe, NULL, &pixels))
        ok = complain(path, rawdev_renderer_error(session->renderer));
    if (ok)
        *score = psnr(truth, pixels.data);
    free(pixels.data);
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
        struct truth truth = {.options = &session->options};
        double score = 0;
        ok = read_truth(path, &truth) && score_truth(session, path, &truth, &score);
        if (ok && session->options.verbose)
            printf("%.2f  %s\n", score, path);
        sum += score;
        free(truth.rgb);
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
                                          {"device", required_argument, NULL, 'd'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {0}};
    struct options *options = &session->options;
    bool ok = true;
    for (int letter = 0; ok && (letter = getopt_long(argc, argv, "s:p:v", known, NULL)) != -1;) {
        if (letter == 's')
            ok = apply_setting(session->recipe, optarg);
        else if (letter == 'p')
            options->pattern = pattern_rows(optarg);
        else if (letter == 'n' || letter == 'N')
            ok = parse_sigma(optarg, letter == 'n' ? &options->noise : &options->shot_noise);
        else if (letter == 'd')
            options->device = optarg;
        else if (letter == 'v')
            options->verbose = true;
        else
            ok = false;
    }
    if (options->pattern && options->pattern[strspn(options->pattern, "RGB/")])
        return complain(options->pattern, "expected bayer, xtrans, or rows of R, G and B");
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
