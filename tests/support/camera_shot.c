#include "support/camera_shot.h"

#include <lcms2.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include "reference/ciede2000.h"
#include "reference/lab.h"
#include "support/scene.h"

static const double srgb_to_adobe[3][3] = {{0.715126, 0.284874, 0}, {0, 1, 0}, {0, 0.041162, 0.958838}};
static const double adobe_gamma = 563.0 / 256;

/* Each patch is the ground nearest to a point that was thrown into a cell of a grid. */
static void landscape(const struct shot_scene *scene, double x, double y, double rgb[3]) {
    const double across = 12 * x, down = 8 * y;
    double nearest = INFINITY;
    uint64_t seed = 0;
    for (int i = 0; i < 9; i++) {
        const int column = (int)across + i % 3 - 1, row = (int)down + i / 3 - 1;
        uint64_t cell = (scene->seed * 64 + row + 1) * 64 + column + 1;
        const double dx = column + random_between(&cell, 0, 1) - across, dy = row + random_between(&cell, 0, 1) - down;
        if (dx * dx + dy * dy < nearest) {
            nearest = dx * dx + dy * dy;
            seed = cell;
        }
    }
    const double level = exp2(random_between(&seed, -6, -1) - nearest), vividness = random_between(&seed, -0.3, 1.3);
    const bool is_sky = y < 0.2 + 0.06 * sin(7 * x + scene->seed);
    static const double zenith[3] = {0.07, 0.14, 0.33};
    for (int c = 0; c < 3; c++)
        rgb[c] =
            is_sky ? zenith[c] + 0.6 * y + 0.05 * x : level * exp2(fmax(vividness, 0) * random_between(&seed, -2, 0.6));
}

void shot_scene_color(const struct shot_scene *scene, double x, double y, double rgb[3]) {
    (scene->color ? scene->color : landscape)(scene, x, y, rgb);
    for (int c = 0; c < 3; c++)
        rgb[c] *= exp2(scene->ev);
}

/* As a camera does it, and unlike cameralook: a hue twist and an S-curve in sRGB, then saturation on encoded values. */
static void stylize(const struct shot_style *style, double rgb[3]) {
    static const double twist[3][3] = {{1.08, -0.1, 0.02}, {0.03, 1.02, -0.05}, {-0.02, -0.08, 1.1}};
    reference_transform(twist, rgb, rgb);
    for (int c = 0; c < 3; c++) {
        const double light = fmax(rgb[c], 0) * exp2(style->ev + style->warmth * (1 - c));
        const double raised = pow(light / 0.22, 1.5 + style->contrast);
        rgb[c] = reference_srgb_encode(fmin(1.12 * raised / (1 + raised), 1));
    }
    const double luma =
        (0.3 * rgb[0] + 0.59 * rgb[1] + 0.11 * rgb[2]) * (1 - style->red_filter) + style->red_filter * rgb[0];
    for (int c = 0; c < 3; c++) {
        const double toning = style->is_sepia ? 0.35 * (1 - c) * luma * (1 - luma) : 0;
        rgb[c] = reference_srgb_decode(fmin(fmax(luma + (rgb[c] - luma) * (1 + style->saturation) + toning, 0), 1));
    }
}

/* From a point of the JPEG to the scene, both in -1..1. False in a bar. */
static bool trace(const struct shot_framing *framing, double point[2]) {
    static const bool mirrors[9][2] = {
        [2] = {1, 0}, [3] = {1, 1}, [4] = {0, 1}, [6] = {1, 0}, [7] = {1, 1}, [8] = {0, 1}};
    double upright[2];
    for (int i = 0; i < 2; i++)
        upright[framing->turn >= 5 ? 1 - i : i] = (point[i] - framing->shift[i]) /
                                                  (framing->zoom[i] != 0 ? framing->zoom[i] : 1) *
                                                  (mirrors[framing->turn][i] ? -1 : 1);
    const double squared_radius = (9 * upright[0] * upright[0] + 4 * upright[1] * upright[1]) / 13;
    for (int i = 0; i < 2; i++)
        point[i] = upright[i] * (1 + framing->distortion * squared_radius);
    return fabs(point[0]) <= 1 && fabs(point[1]) <= 1;
}

static bool is_adobe(const struct shot *shot) {
    return shot->encoding >= SHOT_ADOBE_BY_ICC && shot->encoding <= SHOT_ADOBE_BY_DNG_TAG;
}

static unsigned char *draw_preview(const struct shot *shot, int width, int height) {
    unsigned char *pixels = allocate((size_t)width * height, 3);
    for (int i = 0; i < width * height; i++) {
        const int x = i % width, y = i / width;
        double point[2] = {(2.0 * x + 1) / width - 1, (2.0 * y + 1) / height - 1}, rgb[3];
        if (!trace(&shot->framing, point))
            continue;
        shot_scene_color(shot->jpeg_scene ? shot->jpeg_scene : &shot->scene, (point[0] + 1) / 2, (point[1] + 1) / 2,
                         rgb);
        const double gain = exp2(shot->framing.corner_ev * (point[0] * point[0] + point[1] * point[1]) / 2);
        for (int c = 0; c < 3; c++)
            rgb[c] *= gain;
        stylize(&shot->style, rgb);
        if (is_adobe(shot))
            reference_transform(srgb_to_adobe, rgb, rgb);
        for (int c = 0; c < 3; c++)
            pixels[3 * i + c] = (unsigned char)lround(
                255 * (is_adobe(shot) ? pow(rgb[c], 1 / adobe_gamma) : reference_srgb_encode(rgb[c])));
    }
    return pixels;
}

static void write_adobe_profile(struct jpeg_compress_struct *codec) {
    cmsToneCurve *gamma = cmsBuildGamma(NULL, adobe_gamma);
    cmsHPROFILE profile = cmsCreateRGBProfile(&(cmsCIExyY){0.3127, 0.329, 1},
                                              &(cmsCIExyYTRIPLE){{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}},
                                              (cmsToneCurve *[]){gamma, gamma, gamma});
    unsigned char bytes[4096];
    cmsUInt32Number length = sizeof bytes;
    assert_true(cmsSaveProfileToMem(profile, bytes, &length));
    jpeg_write_icc_profile(codec, bytes, length);
    cmsCloseProfile(profile);
    cmsFreeToneCurve(gamma);
}

/* Three directories of one entry: the first leads to EXIF's, and that to the interoperability index. */
static void write_adobe_exif(struct jpeg_compress_struct *codec) {
    static const unsigned char exif[] = "Exif\0\0II*\0\10\0\0\0"
                                        "\1\0\x69\x87\4\0\1\0\0\0\32\0\0\0\0\0\0\0"
                                        "\1\0\x05\xa0\4\0\1\0\0\0\54\0\0\0\0\0\0\0"
                                        "\1\0\1\0\2\0\4\0\0\0R03\0\0\0\0";
    jpeg_write_marker(codec, JPEG_APP0 + 1, exif, sizeof exif);
}

static unsigned char *compress(unsigned char *pixels, int width, int height, enum shot_encoding encoding,
                               size_t *length) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&codec);
    unsigned char *bytes = NULL;
    unsigned long size = 0;
    jpeg_mem_dest(&codec, &bytes, &size);
    codec.image_width = width;
    codec.image_height = height;
    codec.input_components = 3;
    codec.in_color_space = JCS_RGB;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, 85, TRUE);
    if (encoding == SHOT_GREY)
        jpeg_set_colorspace(&codec, JCS_GRAYSCALE);
    if (encoding == SHOT_PROGRESSIVE)
        jpeg_simple_progression(&codec);
    jpeg_start_compress(&codec, TRUE);
    if (encoding == SHOT_ADOBE_BY_ICC)
        write_adobe_profile(&codec);
    if (encoding == SHOT_ADOBE_BY_EXIF)
        write_adobe_exif(&codec);
    for (int y = 0; y < height; y++)
        jpeg_write_scanlines(&codec, &(JSAMPROW){pixels + (size_t)3 * width * y}, 1);
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    *length = encoding == SHOT_TRUNCATED ? size * 2 / 3 : size;
    return bytes;
}

static double sample(const void *user, int x, int y, int color) {
    const struct shot *shot = user;
    double rgb[3];
    const int times = rd_max(shot->enlargement, 1);
    shot_scene_color(&shot->scene, (x + 0.5) / (times * SHOT_WIDTH), (y + 0.5) / (times * SHOT_HEIGHT), rgb);
    uint64_t site = y * 65536 + x, speck = y / 2 * 65536 + x / 2 + 32768;
    const double light = (1 + (random_bits(&speck) % 4 ? -1 : 3) * shot->grain) * exp2(-shot->baseline_exposure);
    return 512 + scene_response(rgb, color) * light * (16000 - 512) + random_between(&site, -6, 6);
}

void write_shot(const struct shot *shot, const char *path) {
    enum { ADOBE_RGB = 3 };
    struct dng dng;
    const int times = rd_max(shot->enlargement, 1);
    scene_dng(&dng, times * SHOT_WIDTH, times * SHOT_HEIGHT);
    dng.sample = sample;
    dng.user = shot;
    dng.pattern = shot->pattern;
    dng.orientation = shot->orientation;
    dng.baseline_exposure = shot->baseline_exposure;
    const struct dng_change adobe = {DNG_PREVIEW_COLOR_SPACE, TAG_LONG, DNG_LIST(ADOBE_RGB)};
    if (shot->encoding == SHOT_ADOBE_BY_DNG_TAG)
        dng.changes[0] = adobe;
    dng.says_adobe_rgb = shot->encoding == SHOT_ADOBE_BY_RAW_EXIF;
    const int width = dng.preview_width = shot->framing.width ? shot->framing.width : 480;
    const int height = dng.preview_height = shot->framing.height ? shot->framing.height : 320;
    unsigned char *pixels = NULL, *jpeg = NULL;
    if (shot->encoding != SHOT_NO_PREVIEW) {
        dng.preview = pixels = draw_preview(shot, width, height);
        dng.preview_length = (size_t)3 * width * height;
        dng.preview_is_bitmap = shot->encoding == SHOT_BITMAP;
        if (!dng.preview_is_bitmap)
            dng.preview = jpeg = compress(pixels, width, height, shot->encoding, &dng.preview_length);
    }
    assert_true(dng_write(&dng, path));
    free(pixels);
    free(jpeg);
}

rawdev_image *open_shot(const struct shot *shot) {
    const struct path path = scratch_path("shot.dng");
    remove(path.text); /* an earlier image may still read the old file */
    write_shot(shot, path.text);
    return open_file(path.text);
}

/* False near an edge. */
static bool styled_lab(const struct shot *shot, int x, int y, double lab[3]) {
    double rgb[3], beside[3];
    shot_scene_color(&shot->scene, (x + 0.5) / SHOT_WIDTH, (y + 0.5) / SHOT_HEIGHT, rgb);
    for (int i = 0; i < 4; i++) {
        shot_scene_color(&shot->scene, (x + (i & 1 ? 3.5 : -2.5)) / SHOT_WIDTH,
                         (y + (i & 2 ? 3.5 : -2.5)) / SHOT_HEIGHT, beside);
        for (int c = 0; c < 3; c++)
            if (fabs(beside[c] - rgb[c]) > 0.25 * rgb[c])
                return false;
    }
    stylize(&shot->style, rgb);
    reference_srgb_to_lab(rgb, lab);
    return true;
}

double distance_to_style(const rawdev_image *image, const struct shot *shot, const char *const *settings) {
    rawdev_recipe *recipe = recipe_with(settings);
    apply_settings(recipe, SETTINGS("orientation.mode=none", "sharpen=off", "colorout.profile=linear-srgb"));
    const struct picture out = render_picture(test_renderer(NATIVE_STYLE), image, recipe, NULL);
    double sum = 0;
    int count = 0;
    for (int y = 3; y < SHOT_HEIGHT - 3; y += 4)
        for (int x = 3; x < SHOT_WIDTH - 3; x += 4) {
            double wanted[3], got[3] = {0};
            if (!styled_lab(shot, x, y, wanted))
                continue;
            for (int i = 0; i < 9; i++) /* so that the sensor's noise does not count */
                for (int c = 0; c < 3; c++)
                    got[c] += fmin(fmax(picture_at(out, x - 1 + i % 3, y - 1 + i / 3)[c], 0), 1) / 9;
            reference_srgb_to_lab(got, got);
            sum += ciede2000(wanted, got);
            count++;
        }
    picture_free(out);
    rawdev_recipe_free(recipe);
    assert_true(count > 100);
    return sum / count;
}
