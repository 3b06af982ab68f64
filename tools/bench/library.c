/* The library with a warm context: from a mosaic in memory to pixels in memory. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "bench.h"
#include "support/harness.h"

enum { WIDTH = 6000, HEIGHT = 4000 };

struct studio {
    rawdev_context *context;
    rawdev_renderer *renderer;
    rawdev_image *image;
    rawdev_recipe *recipe;
    rawdev_pixels pixels;
};

static struct studio open_studio(const char *raw, size_t cache_bytes) {
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
    const rawdev_context_options options = {sizeof options, getenv("RAWDEV_DEVICE"), .cache_bytes = cache_bytes};
    const size_t length = (size_t)WIDTH * HEIGHT * 7;
    struct studio studio = {.image = open_file(raw),
                            .recipe = recipe_with(same_work),
                            .pixels = {sizeof(rawdev_pixels), allocate(length, 1), length}};
    if (rawdev_context_new(&options, &studio.context) || rawdev_renderer_new(studio.context, &studio.renderer))
        die("cannot make a context; check RAWDEV_DEVICE");
    return studio;
}

static void close_studio(struct studio *studio) {
    free(studio->pixels.data);
    rawdev_recipe_free(studio->recipe);
    rawdev_image_free(studio->image);
    rawdev_renderer_free(studio->renderer);
    rawdev_context_free(studio->context);
}

static double render_ms(const struct studio *studio, const rawdev_recipe *recipe, rawdev_view view) {
    view.size = sizeof view;
    const double start = rd_now_ms();
    if (rawdev_render(studio->renderer, studio->image, recipe, &view, &studio->pixels) != RAWDEV_OK)
        die("%s", rawdev_renderer_error(studio->renderer));
    return rd_now_ms() - start;
}

static double median_pipe_ms(const struct studio *studio) {
    double ms[RUNS + 1];
    for (int run = 0; run <= RUNS; run++)
        ms[run] = render_ms(studio, studio->recipe, (rawdev_view){0});
    return median(ms + 1, RUNS);
}

double pipe_ms(const char *raw) {
    struct studio studio = open_studio(raw, 0);
    const double ms = median_pipe_ms(&studio);
    close_studio(&studio);
    return ms;
}

static void print_kernels(const struct studio *studio) {
    enum { MOST = 64 };
    static double ms[MOST][RUNS];
    rawdev_kernel_time times[MOST];
    int count = 0;
    for (int run = 0; run < RUNS; run++) {
        render_ms(studio, studio->recipe, (rawdev_view){.time_kernels = 1});
        for (count = 0; count < MOST; count++) {
            times[count].size = sizeof times[count];
            if (rawdev_renderer_kernel_time(studio->renderer, count, &times[count]) != RAWDEV_OK)
                break;
            ms[count][run] = times[count].ms;
        }
    }
    double best_rate = 0, total = 0;
    for (int i = 0; i < count; i++) {
        times[i].ms = median(ms[i], RUNS);
        total += times[i].ms;
        best_rate = fmax(best_rate, (double)times[i].bytes / times[i].ms);
    }
    printf("  %8s %8s %8s %8s  kernel\n", "ms", "floor", "MB", "launches");
    for (int i = 0; i < count; i++)
        printf("  %8.2f %8.2f %8.0f %8d  %s\n", times[i].ms, (double)times[i].bytes / best_rate,
               (double)times[i].bytes * 1e-6, times[i].launches, times[i].name);
    printf("  %8.2f in all. The floor is a kernel's traffic at the best rate of any, %.0f GB/s.\n", total,
           best_rate * 1e-6);
}

void bench_pipe(void) {
    struct studio studio = open_studio(mirrored_raw(WIDTH, HEIGHT).text, 0);
    const double ms = median_pipe_ms(&studio);
    rawdev_device_info device = RAWDEV_INIT(rawdev_device_info);
    rawdev_context_device(studio.context, &device);
    printf("24 MP on %s, %d compute units: %.1f ms\n", device.name, device.compute_units, ms);
    print_kernels(&studio);
    close_studio(&studio);
}

static struct path write_cube(void) {
    enum { SIDE = 33 };
    const struct path path = scratch_path("look.cube");
    FILE *file = fopen(path.text, "w");
    if (!file)
        die("cannot write %s", path.text);
    fprintf(file, "LUT_3D_SIZE %d\n", SIDE);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int r = i % SIDE, g = i / SIDE % SIDE, b = i / (SIDE * SIDE);
        fprintf(file, "%f %f %f\n", sqrt(r / (SIDE - 1.0)), g / (SIDE - 1.0), (b + g) / (2 * SIDE - 2.0));
    }
    fclose(file);
    return path;
}

/* Times the two recipes in turn, so that their ratio holds on a noisy machine. */
static void print_addition(const struct studio *studio, const char *label, const char *const *settings) {
    rawdev_recipe *recipe = recipe_with(same_work);
    apply_settings(recipe, settings);
    double base[RUNS + 1], changed[RUNS + 1];
    for (int run = 0; run <= RUNS; run++) {
        base[run] = render_ms(studio, studio->recipe, (rawdev_view){0});
        changed[run] = render_ms(studio, recipe, (rawdev_view){0});
    }
    const double before = median(base + 1, RUNS), after = median(changed + 1, RUNS);
    printf("  %8.1f ms %+6.0f%%  %s\n", after, 100 * (after / before - 1), label ? label : settings[0]);
    rawdev_recipe_free(recipe);
}

void bench_modules(void) {
    static const char *const settings[] = {"highlights.mode=reconstruct",
                                           "highlights.mode=lch",
                                           "demosaic.method=fast",
                                           "demosaic.method=best",
                                           "hotpixels=on",
                                           "denoise=on",
                                           "orientation.mode=6",
                                           "clipping.crop=0.25 0.25 0.75 0.75",
                                           "clipping.angle=3",
                                           "resize.width=2048",
                                           "macc.saturation=1 1.1 1.2 1.3 1.2 1.1 1 1 1 0.9 0.8 0.9 1 1 1 1",
                                           "bilateral.sigma_s=2",
                                           "bilateral.sigma_s=32",
                                           "retinex=on",
                                           "retinex.scales=15 80 250",
                                           "colorcorrection.saturation=1.2",
                                           "sobel=on"};
    struct studio studio = open_studio(mirrored_raw(WIDTH, HEIGHT).text, 0);
    printf("24 MP\n");
    for (int i = 0; i < RD_COUNT(settings); i++)
        print_addition(&studio, NULL, SETTINGS(settings[i]));
    char cube[sizeof(struct path) + 16];
    snprintf(cube, sizeof cube, "lut3d.file=%s", write_cube().text);
    print_addition(&studio, "lut3d, 33 points a side", SETTINGS(cube));
    print_addition(&studio, "standard as it comes",
                   SETTINGS("exposure.ev=0", "highlights.mode=reconstruct", "tonecurve=off"));
    close_studio(&studio);
    if (!sample_file("raws/nikon_d5000.dng").text[0])
        return;
    studio = open_studio(camera_raw().text, 0);
    printf("nikon_d5000.dng\n");
    print_addition(&studio, NULL, SETTINGS("cameralook=on"));
    print_addition(&studio, NULL, SETTINGS("lens=on"));
    close_studio(&studio);
}

static void print_share(const char *label, double *ms, double pipe) {
    const double middle = median(ms, RUNS);
    printf("  %7.2f ms  1/%-5.1f %s\n", middle, pipe / middle, label);
}

/* Opening the image again gives it a new identity, of which the cache holds nothing. */
static void print_first_render(struct studio *studio, const char *raw, const char *label, rawdev_view view,
                               double pipe) {
    double ms[RUNS + 1];
    for (int run = 0; run <= RUNS; run++) {
        rawdev_image_free(studio->image);
        studio->image = open_file(raw);
        ms[run] = render_ms(studio, studio->recipe, view);
    }
    print_share(label, ms + 1, pipe);
}

static void print_sliders(const struct studio *studio, rawdev_view view, double pipe) {
    static const char *const sliders[][3] = {{"exposure", "exposure.ev=0.", "1"},
                                             {"a curve", "tonecurve.points=0:0 0.5:0.4", " 1:1"},
                                             {"white balance", "whitebalance.temperature=5", "00"}};
    for (int i = 0; i < RD_COUNT(sliders); i++) {
        double ms[RUNS];
        for (int run = 0; run < RUNS; run++) {
            char setting[80];
            snprintf(setting, sizeof setting, "%s%d%s", sliders[i][1], run, sliders[i][2]);
            apply_settings(studio->recipe, SETTINGS(setting));
            ms[run] = render_ms(studio, studio->recipe, view);
        }
        print_share(sliders[i][0], ms, pipe);
    }
}

void bench_previews(void) {
    const struct path raw = mirrored_raw(WIDTH, HEIGHT);
    const double pipe = pipe_ms(raw.text);
    struct studio studio = open_studio(raw.text, (size_t)1 << 30);
    studio.pixels.depth = RAWDEV_DEPTH_8;
    studio.pixels.layout = RAWDEV_LAYOUT_BGRA;
    printf("8-bit BGRA views of 24 MP, and their share of the pipe's %.1f ms\n", pipe);
    for (int width = 1920; width <= 3840; width *= 2) {
        const rawdev_view view = {.scale = (double)width / WIDTH};
        printf("the whole picture at %dx%d\n", width, width * 2 / 3);
        print_first_render(&studio, raw.text, "first render", view, pipe);
        print_sliders(&studio, view, pipe);
    }
    rawdev_view region = {.x = 2000, .y = 1300, .width = 1920, .height = 1280};
    printf("1920x1280 at 100%%\n");
    print_first_render(&studio, raw.text, "first render", region, pipe);
    double ms[RUNS];
    for (int run = 0; run < RUNS; run++) {
        region.x += 64;
        ms[run] = render_ms(&studio, studio.recipe, region);
    }
    print_share("a pan of 64 px", ms, pipe);
    close_studio(&studio);
}
