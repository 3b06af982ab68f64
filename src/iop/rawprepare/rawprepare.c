#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "image/frames.h"
#include "iop/rawprepare/calibration.h"
#include "kernels/iop/rawprepare.cl"
#include "pipe/graph/graph.h"

enum { BLACK, WHITE, CROP, GAINMAP, DARK, FLAT };
enum { CROP_CAMERA, CROP_SENSOR, CROP_USER };
enum { MAX_GAINS = 1 << 24 };

_Static_assert((int)RD_MAX_COEFFICIENTS <= (int)RAWPREPARE_COEFFICIENTS, "a step must hold any polynomial");

static const struct rd_param params[] = {
    [BLACK] = {"black", RAWDEV_PARAM_NUMBER, "auto", 0, 65535, 0, 4096, .optional = true, .unit = "counts",
               .help = "The level of black, in place of all of the file's."},
    [WHITE] = {"white", RAWDEV_PARAM_NUMBER, "auto", 0.001, 65535, 255, 65535, .optional = true, .unit = "counts",
               .help = "The level that becomes 1, in place of the file's."},
    [CROP] = {"crop", RAWDEV_PARAM_CHOICE, "camera", .choices = RD_CHOICES("camera", "sensor", "user"),
              .help =
                  "Keep the maker's frame, all that the sensor exposed, or the crop that was chosen in the camera."},
    [GAINMAP] = {"gainmap", RAWDEV_PARAM_BOOL, "true", .help = "Correct shading with a DNG's gain maps."},
    [DARK] = {"dark", RAWDEV_PARAM_FILE, "", .help = "A dark frame to subtract: a raw file, or a folder to average."},
    [FLAT] = {"flat", RAWDEV_PARAM_FILE, "", .help = "A flat field to divide by: a raw file, or a folder to average."},
};

/* The file's levels under the recipe's overrides. */
struct levels {
    struct rd_black black;
    float one_black[4];
    double largest_black[4], white[4];
    bool white_is_stated; /* by a user, who knows better where the sensor clips */
};

static bool choose_levels(const struct rd_graph *graph, const struct rd_image *image, const struct rd_value *black,
                          const struct rd_value *white, struct levels *levels) {
    const struct rd_source *source = graph->source;
    levels->black = black->is_auto ? source->black : (struct rd_black){1, 1, levels->one_black, NULL, NULL};
    levels->white_is_stated = !white->is_auto;
    bool usable = true;
    for (int c = 0; c < image->planes; c++) {
        levels->one_black[c] = (float)black->number;
        levels->largest_black[c] = black->is_auto ? rd_source_max_black(source, c) : levels->one_black[c];
        levels->white[c] = white->is_auto ? source->white[c] : (float)white->number;
        usable = usable && levels->white[c] > levels->largest_black[c] + 1e-15;
    }
    return usable;
}

static float black_at(const struct levels *levels, int plane, int x, int y) {
    const struct rd_black *black = &levels->black;
    return black->cell[(y % black->height * black->width + x % black->width) * 4 + plane];
}

static float factor_at(const struct levels *levels, int plane, int x, int y) {
    const bool has_offsets = levels->black.rows || levels->black.columns;
    return (float)(1 / (levels->white[plane] -
                        (has_offsets ? levels->largest_black[plane] : black_at(levels, plane, x, y))));
}

static rawdev_status add_levels(struct rd_graph *graph, const struct levels *levels,
                                struct rawprepare_uniforms *uniforms) {
    const struct rd_black *black = &levels->black;
    uniforms->width = black->width;
    uniforms->height = black->height;
    uniforms->run = black->width + VECTOR_SPAN;
    const size_t size = (size_t)black->height * uniforms->planes * 2 * uniforms->run * sizeof(float);
    float *table = malloc(size), *at = table;
    if (!table)
        return rd_fail_memory(graph->error);
    for (int y = 0; y < black->height; y++)
        for (int plane = 0; plane < uniforms->planes; plane++, at += 2 * uniforms->run)
            for (int x = 0; x < uniforms->run; x++) {
                at[x] = black_at(levels, plane, x, y);
                at[uniforms->run + x] = factor_at(levels, plane, x, y);
            }
    uniforms->levels = rd_add_data(graph, table, size);
    free(table);
    if (black->rows)
        uniforms->row_black = rd_add_data(graph, black->rows, graph->source->height * sizeof(float));
    if (black->columns)
        uniforms->column_black = rd_add_data(graph, black->columns, graph->source->width * sizeof(float));
    return RAWDEV_OK;
}

/* The least that a saturated site of each colour becomes, by the kernel's own arithmetic. */
static void set_saturation(const struct rd_graph *graph, struct rd_image *image, const struct levels *levels) {
    const struct rd_source *source = graph->source;
    const bool has_offsets = levels->black.rows || levels->black.columns;
    for (int c = 0; c < source->colors; c++) {
        const int plane = source->pattern.width ? 0 : c;
        const bool detected =
            source->saturation[c] < source->white[plane] && source->saturation[c] > levels->largest_black[plane];
        const bool has_headroom = source->saturation[c] > source->white[plane];
        const float level = has_headroom
                                ? source->saturation[c]
                                : (float)fmin(detected ? source->saturation[c] : INFINITY, levels->white[plane]);
        image->levels.saturation[c] = has_headroom ? INFINITY : image->levels.saturation[c];
        if (levels->white_is_stated && !has_headroom)
            image->levels.clip_counts[c] =
                fminf((float)levels->white[plane],
                      source->saturation[c] < source->white[plane] ? source->saturation[c] : INFINITY);
        for (int y = 0; y < levels->black.height; y++)
            for (int x = 0; x < levels->black.width; x++) {
                const float black = has_offsets ? (float)levels->largest_black[plane] : black_at(levels, plane, x, y);
                image->levels.saturation[c] =
                    fminf(image->levels.saturation[c], (level - black) * factor_at(levels, plane, x, y));
            }
    }
}

static bool covers(const struct rd_correction *correction, int axis, int at) {
    const struct rd_rect area = correction->area;
    const int from = at - (axis ? area.y : area.x);
    return from >= 0 && from < (axis ? area.height : area.width) && from % correction->pitch[axis] == 0;
}

static bool covers_plane(const struct rd_correction *correction, int plane) {
    return plane >= correction->plane && plane - correction->plane < correction->planes;
}

/* Of a pixel's centre, among the map's points. */
static double map_position(const struct rd_correction *map, int axis, int at, int size) {
    return fmin(fmax(((at + 0.5) / size - map->origin[axis]) / map->spacing[axis], 0), map->map_size[axis] - 1);
}

/* One row of the map, stretched to the picture's width, for the rows of the picture that are like `y`. */
static void stretch_row(const struct rd_source *source, const struct rd_correction *map, int plane, int map_row, int y,
                        float *out) {
    const int columns = map->map_size[0], planes = map->map_size[2];
    for (int x = 0; x < source->width; x++) {
        const int own_plane = map->planes_are_colors ? rd_pattern_color(&source->pattern, x, y) : plane;
        const bool covered = covers(map, 0, x) && covers_plane(map, own_plane);
        if (map->is_polynomial || !covered) {
            out[x] = map->is_polynomial ? (float)covered : 1;
            continue;
        }
        const float *gains = map->values + map_row * columns * planes + rd_min(own_plane - map->plane, planes - 1);
        const double position = map_position(map, 0, x, source->width);
        const int left = (int)position, right = rd_min(left + 1, columns - 1);
        out[x] = (float)(gains[left * planes] + (position - left) * (gains[right * planes] - gains[left * planes]));
    }
}

/* Stretching the map sideways here leaves the kernel two loads and a mix, where it would need four gathers. */
static rawdev_status add_step(struct rd_graph *graph, const struct rd_correction *map, size_t *gains_left,
                              struct rawprepare_step *step) {
    const struct rd_source *source = graph->source;
    const int map_rows = map->is_polynomial ? 1 : map->map_size[1];
    const int phases = map->planes_are_colors ? source->pattern.height : 1;
    const size_t count = (size_t)phases * map_rows * source->width;
    if (count > *gains_left)
        return rd_fail(graph->error, RAWDEV_ERROR_LIMIT,
                       "the DNG's gain maps are too large to apply; set rawprepare.gainmap=false");
    *gains_left -= count;
    float *gains = malloc(count * sizeof *gains);
    struct rawprepare_row *rows = calloc((size_t)source->height, sizeof *rows);
    if (gains && rows) {
        for (int i = 0; i < phases * map_rows; i++)
            stretch_row(source, map, step->plane, i % map_rows, i / map_rows, gains + (size_t)i * source->width);
        const int first = rd_add_data(graph, gains, count * sizeof *gains);
        for (int y = 0; y < source->height; y++) {
            const double position = map->is_polynomial ? 0 : map_position(map, 1, y, source->height);
            const int above = rd_min((int)position, rd_max(map_rows - 2, 0));
            if (covers(map, 1, y))
                rows[y] = (struct rawprepare_row){first + (y % phases * map_rows + above) * source->width,
                                                  (float)(position - above)};
        }
        step->rows = rd_add_data(graph, rows, source->height * sizeof *rows);
        step->next_row = map_rows > 1 ? source->width : 0;
        step->coefficient_count = map->is_polynomial ? map->count : 0;
        memcpy(step->coefficients, map->values, step->coefficient_count * sizeof(float));
    }
    const bool starved = !gains || !rows;
    free(gains);
    free(rows);
    return starved ? rd_fail_memory(graph->error) : RAWDEV_OK;
}

static rawdev_status add_corrections(struct rd_graph *graph, bool gain_maps, struct rawprepare_uniforms *uniforms) {
    const struct rd_source *source = graph->source;
    struct rawprepare_step steps[RD_MAX_CORRECTIONS * 4];
    size_t gains_left = MAX_GAINS;
    for (int i = 0; i < source->correction_count; i++) {
        const struct rd_correction *correction = &source->corrections[i];
        if (!correction->is_polynomial && !gain_maps)
            continue;
        for (int plane = 0; plane < uniforms->planes; plane++)
            if (correction->planes_are_colors || covers_plane(correction, plane)) {
                steps[uniforms->step_count] = (struct rawprepare_step){.plane = plane};
                RD_TRY(add_step(graph, correction, &gains_left, &steps[uniforms->step_count++]));
            }
    }
    if (uniforms->step_count)
        uniforms->steps = rd_add_data(graph, steps, uniforms->step_count * sizeof steps[0]);
    return RAWDEV_OK;
}

static void note_plain_levels(const struct rd_source *source, struct rd_image *image, const struct levels *levels,
                              const struct rawprepare_uniforms *uniforms) {
    struct rd_site_levels *noted = &image->sites;
    const bool are_plain = uniforms->width <= 2 && uniforms->height <= 2 && !uniforms->row_black &&
                           !uniforms->column_black && !uniforms->step_count;
    const bool are_counts = source->pattern.width && !source->is_float && source->channels == 1;
    noted->node = are_plain && are_counts ? image->node : 0;
    for (int site = 0; site < 4; site++) {
        noted->black[site] = black_at(levels, 0, site % 2, site / 2);
        noted->factor[site] = factor_at(levels, 0, site % 2, site / 2);
    }
}

/* Adds the master frame of the setting's file or folder as a source. */
static rawdev_status add_master(struct rd_graph *graph, enum rd_calibration_kind kind, const struct rd_value *values,
                                const struct rd_master_frame **master, struct rd_input *input) {
    const struct rd_source *source = graph->source;
    const struct rd_text *shared;
    RD_TRY(rd_master_frame_load(kind, values[kind == RD_DARK ? DARK : FLAT].text,
                                values[BLACK].is_auto ? NAN : values[BLACK].number, &shared, graph->error));
    if (!rd_keep_shared(graph, shared))
        return RAWDEV_ERROR_MEMORY;
    *master = (const void *)shared->bytes;
    RD_TRY(rd_master_frame_check(kind, *master, source, graph->warnings, graph->error));
    const int planes = rd_source_planes(source);
    const struct rd_samples samples = {(*master)->values, sizeof(float) * source->width * planes, true, planes};
    *input = (struct rd_input){rd_add_source(graph, samples, source->width, source->height, planes, (*master)->key)};
    return RAWDEV_OK;
}

/* Lowers the image's saturation to what a clipped site becomes where the frame takes most from it. */
static rawdev_status calibrate(struct rd_graph *graph, enum rd_calibration_kind kind, const struct rd_value *values,
                               const struct levels *levels, struct rd_image *image) {
    const struct rd_master_frame *master;
    struct rd_input input;
    RD_TRY(add_master(graph, kind, values, &master, &input));
    struct calibrate_uniforms uniforms = {.planes = image->planes, .is_flat = kind == RD_FLAT, .clipped = INFINITY};
    for (int c = 0; c < graph->source->colors; c++) {
        const int plane = image->pattern.width ? 0 : c;
        float *saturation = &image->levels.saturation[c];
        uniforms.per_count[plane] = (float)(1 / (levels->white[plane] - levels->largest_black[plane]));
        uniforms.clipped = fminf(uniforms.clipped, *saturation);
        *saturation = kind == RD_FLAT ? *saturation * master->typical[c]
                                      : *saturation - fmaxf(master->typical[c], 0) * uniforms.per_count[plane];
        uniforms.saturation = fmaxf(uniforms.saturation, *saturation);
    }
    rd_add_positional_point(graph, image, "calibrate", &uniforms, sizeof uniforms, &input);
    return RAWDEV_OK;
}

static rawdev_status announce(struct rd_graph *graph, const struct rd_value *values, struct rd_outline *outline) {
    (void)graph;
    outline->is_evenly_lit = values[FLAT].text[0];
    return RAWDEV_OK;
}

static struct rd_rect choose_frame(struct rd_graph *graph, int crop) {
    const struct rd_source *source = graph->source;
    const bool has_user_crop = !rd_rect_empty(source->user_frame);
    if (crop == CROP_CAMERA && has_user_crop)
        rd_warn(graph->warnings, "the DNG tag DefaultUserCrop is not applied; set rawprepare.crop=user");
    return crop == CROP_SENSOR                  ? (struct rd_rect){0}
           : crop == CROP_USER && has_user_crop ? source->user_frame
                                                : source->frame;
}

static rawdev_status plan(struct rd_graph *graph, const struct rd_value *values, struct rd_image *image) {
    const struct rd_value from_file = {.is_auto = true};
    struct levels levels = {0};
    if (!choose_levels(graph, image, &values[BLACK], &values[WHITE], &levels)) {
        if (!values[BLACK].is_auto && !values[WHITE].is_auto)
            return rd_fail(graph->error, RAWDEV_ERROR_RECIPE, "rawprepare.white must be above rawprepare.black");
        choose_levels(graph, image, &from_file, &from_file, &levels);
        rd_warn(graph->warnings,
                "rawprepare.%s is ignored: it leaves no range in this file, with black %g and white %g",
                values[BLACK].is_auto ? "white" : "black", levels.largest_black[0], levels.white[0]);
    }
    struct rawprepare_uniforms uniforms = {.planes = image->planes};
    RD_TRY(add_levels(graph, &levels, &uniforms));
    set_saturation(graph, image, &levels);
    const double file_range = graph->source->white[0] - rd_source_max_black(graph->source, 0);
    if (file_range > 0)
        image->levels.range *= file_range / (levels.white[0] - levels.largest_black[0]);
    const bool gain_maps = values[GAINMAP].number != 0 && !values[FLAT].text[0]; /* a flat holds the same shading */
    RD_TRY(add_corrections(graph, gain_maps, &uniforms));
    rd_add_positional_point(graph, image, "rawprepare", &uniforms, sizeof uniforms, NULL);
    note_plain_levels(graph->source, image, &levels, &uniforms);
    image->noise.is_shaded = gain_maps;
    /* An image that is not decoded is only being measured. */
    if (values[DARK].text[0] && graph->source->samples)
        RD_TRY(calibrate(graph, RD_DARK, values, &levels, image));
    if (values[FLAT].text[0] && graph->source->samples)
        RD_TRY(calibrate(graph, RD_FLAT, values, &levels, image));
    image->place.frame = choose_frame(graph, values[CROP].choice);
    return RAWDEV_OK;
}

const struct rd_module rd_module_rawprepare = {
    .name = "rawprepare",
    .help = "Scales the sensor's counts so that black is 0 and white is 1.",
    .reads = RD_SPACE_SENSOR,
    .required = true,
    RD_PARAMS(params),
    .plan = plan,
    .announce = announce,
};
