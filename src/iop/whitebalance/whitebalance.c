#include <math.h>
#include <string.h>

#include "image/balance.h"
#include "image/camera.h"
#include "kernels/iop/whitebalance.cl"
#include "pipe/graph/unused.h"

enum { MODE, TEMPERATURE, TINT, GAINS, SPOT };
enum { CAMERA, DAYLIGHT, AUTO, BY_TEMPERATURE, MANUAL, BY_SPOT };

static rawdev_status check_spot(const struct rd_value *value, struct rd_error *error) {
    const double *spot = value->numbers;
    if (spot[2] > 0 && spot[3] > 0 && fmax(spot[0] + spot[2], spot[1] + spot[3]) < 1 + 1e-9)
        return RAWDEV_OK;
    return rd_fail(error, RAWDEV_ERROR_RECIPE, "give the left, top, width and height of an area inside the picture");
}

static const struct rd_param params[] = {
    [MODE] = {"mode", RAWDEV_PARAM_CHOICE, "camera",
              .choices = RD_CHOICES("camera", "daylight", "auto", "temperature", "manual", "spot"),
              .help = "Where the gains come from."},
    [TEMPERATURE] = {"temperature", RAWDEV_PARAM_NUMBER, "auto", RD_MIN_KELVIN, RD_MAX_KELVIN, 2500, 10000,
                     .optional = true, .selects = "temperature", .unit = "K",
                     .help = "The light's colour temperature; higher warms the picture. auto is the camera's."},
    [TINT] = {"tint", RAWDEV_PARAM_NUMBER, "0", -150, 150, -50, 50, .optional = true, .selects = "temperature",
              .help = "How much greener the light is than daylight or tungsten; higher turns the picture magenta. auto "
                      "is the camera's."},
    [GAINS] = {"gains", RAWDEV_PARAM_LIST, "1 1 1", 0.001, 100000, 1, 4, .min_count = 3, .max_count = 4,
               .selects = "manual", .help = "Factors for R, G and B, at any scale. A four-colour sensor takes four."},
    [SPOT] =
        {"spot", RAWDEV_PARAM_LIST, "0.45 0.45 0.1 0.1", 0, 1, .min_count = 4, .max_count = 4,
         .selects = "spot", .check = check_spot,
         .help =
             "An area to make neutral: left, top, width and height, as fractions of the upright, uncropped picture."},
};

static void camera_gains(struct rd_graph *graph, double gains[4]) {
    if (!rd_as_shot_gains(graph->source, gains))
        rd_warn(graph->warnings, "the file has no as-shot white balance, so daylight is used%s",
                graph->outline->look_strength > 0 ? ", and the camera's look corrects the colours from there"
                                                  : "; try whitebalance.mode=auto");
}

/* A look is fitted to the picture as shot. Without an as-shot balance, that makes it correct for the light. */
static void warn_of_correcting_twice(struct rd_graph *graph, int mode) {
    if (graph->outline->look_strength > 0 && mode != CAMERA && mode != DAYLIGHT &&
        !rd_as_shot_gains(graph->source, (double[4]){0}))
        rd_warn(graph->warnings,
                "the file has no as-shot white balance, so the camera's look corrects for the light already; "
                "with whitebalance set too, it is corrected twice. Drop that setting, or set cameralook=off");
}

static void temperature_gains(struct rd_graph *graph, const struct rd_value *values, double gains[4]) {
    struct rd_temperature light = {values[TEMPERATURE].number, values[TINT].number};
    if (values[TEMPERATURE].is_auto || values[TINT].is_auto) {
        camera_gains(graph, gains);
        const struct rd_temperature as_shot = rd_gains_to_temperature(graph->source, gains);
        light.kelvin = values[TEMPERATURE].is_auto ? as_shot.kelvin : light.kelvin;
        light.tint = values[TINT].is_auto ? fmin(fmax(as_shot.tint, params[TINT].min), params[TINT].max) : light.tint;
    }
    rd_temperature_to_gains(graph->source, light, gains);
}

static void manual_gains(struct rd_graph *graph, const struct rd_value *given, double gains[4]) {
    const struct rd_source *source = graph->source;
    for (int c = 0; c < 4; c++)
        gains[c] = given->numbers[c < given->count ? c : 1];
    if (given->count < source->colors && strcmp(source->color_names, "RGBG") != 0)
        rd_warn(graph->warnings,
                "this sensor has four colours (%s) and whitebalance.gains has three; the fourth takes the second's",
                source->color_names);
    rd_normalize_gains(source, gains);
}

/* The sensor's rectangle through the middles of the spot's sides. */
static struct rd_rect on_sensor(const struct rd_geometry *geometry, const double spot[4]) {
    static const double middles[][2] = {{0, 0.5}, {1, 0.5}, {0.5, 0}, {0.5, 1}};
    const struct rd_matrix to_sensor =
        rd_matrix_multiply(geometry->to_sensor, rd_matrix_inverse(geometry->to_fractions));
    int low[2] = {RD_MAX_SIDE, RD_MAX_SIDE}, high[2] = {0, 0};
    for (int i = 0; i < RD_COUNT(middles); i++) {
        double at[2] = {spot[0] + middles[i][0] * spot[2], spot[1] + middles[i][1] * spot[3]};
        rd_project(&to_sensor, at);
        if (geometry->lens.planes)
            rd_lens_map_apply(&geometry->lens, 1, at);
        for (int axis = 0; axis < 2; axis++) {
            const int edge = (int)lround(fmin(fmax(at[axis], 0), RD_MAX_SIDE));
            low[axis] = rd_min(low[axis], edge);
            high[axis] = rd_max(high[axis], edge);
        }
    }
    return rd_rect_between(low[0], low[1], rd_max(high[0], low[0] + 1), rd_max(high[1], low[1] + 1));
}

static void spot_gains(struct rd_graph *graph, const double spot[4], double gains[4]) {
    if (rd_spot_gains(graph->source, on_sensor(graph->outline->whole_geometry, spot), gains))
        return;
    if (graph->source->samples)
        rd_warn(graph->warnings, "whitebalance.spot is clipped or black, so the camera's white balance is used");
    camera_gains(graph, gains);
}

static void choose_gains(struct rd_graph *graph, const struct rd_value *values, double gains[4]) {
    switch (values[MODE].choice) {
    case DAYLIGHT:
        rd_daylight_gains(graph->source, gains);
        break;
    case AUTO:
        if (rd_auto_gains(graph->source, gains))
            break;
        if (graph->source->samples)
            rd_warn(graph->warnings, "the picture is all clipped or black, so the camera's white balance is used");
        camera_gains(graph, gains);
        break;
    case BY_TEMPERATURE:
        temperature_gains(graph, values, gains);
        break;
    case MANUAL:
        manual_gains(graph, &values[GAINS], gains);
        break;
    case BY_SPOT:
        spot_gains(graph, values[SPOT].numbers, gains);
        break;
    default:
        camera_gains(graph, gains);
    }
}

static void balance(struct rd_graph *graph, struct rd_image *image, const double gains[4]) {
    const struct rd_pattern *pattern = &image->pattern;
    struct whitebalance_uniforms uniforms = {
        .planes = image->planes, .width = pattern->width, .height = pattern->height};
    for (int c = 0; c < 4; c++) {
        uniforms.gains[c] = (float)(gains[c] / image->levels.gains[c]);
        image->levels.gains[c] = gains[c];
        image->levels.saturation[c] *= uniforms.gains[c];
    }
    image->color.to_xyz = rd_sensor_to_xyz(graph->source, gains);
    if (!pattern->width) {
        rd_add_point(graph, image, "whitebalance", &uniforms, sizeof uniforms);
        return;
    }
    float sites[RD_MAX_PATTERN][RD_MAX_PATTERN + VECTOR_SPAN];
    uniforms.stride = RD_COUNT(sites[0]);
    for (int y = 0; y < pattern->height; y++)
        for (int x = 0; x < uniforms.stride; x++)
            sites[y][x] = uniforms.gains[rd_pattern_color(pattern, x, y)];
    uniforms.sites = rd_add_data(graph, sites, pattern->height * sizeof sites[0]);
    const bool was_plain = image->node == image->sites.node;
    rd_add_positional_point(graph, image, "whitebalance", &uniforms, sizeof uniforms, NULL);
    if (was_plain && pattern->width == 2 && pattern->height == 2) {
        image->sites.balanced = image->node;
        for (int site = 0; site < 4; site++)
            image->sites.gain[site] = sites[site / 2][site % 2];
    }
}

/* `plan` then applies only the difference. */
static void plan_as_shot(struct rd_graph *graph, struct rd_image *image) {
    double gains[4] = {1, 1, 1, 1};
    rd_as_shot_gains(graph->source, gains);
    balance(graph, image, gains);
}

static rawdev_status plan(struct rd_graph *graph, const struct rd_value *values, struct rd_image *image) {
    double gains[4] = {1, 1, 1, 1};
    if (graph->source->colors == 1) {
        rd_warn_unused(graph, MODE, "the sensor is monochrome");
        return RAWDEV_OK;
    }
    choose_gains(graph, values, gains);
    warn_of_correcting_twice(graph, values[MODE].choice);
    balance(graph, image, gains);
    return RAWDEV_OK;
}

static rawdev_status announce(struct rd_graph *graph, const struct rd_value *values, struct rd_outline *outline) {
    if (values[MODE].choice == BY_SPOT)
        outline->whole_geometry = rd_keep(graph, NULL, sizeof *outline->whole_geometry);
    return graph->failure;
}

const struct rd_module rd_module_whitebalance = {
    .name = "whitebalance",
    .help = "Scales the sensor's colours so that white things come out white.",
    .reads = RD_SPACE_SENSOR,
    RD_PARAMS(params),
    .plan = plan,
    .announce = announce,
    .plan_as_shot = plan_as_shot,
};
