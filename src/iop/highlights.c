#include <math.h>

#include "color/matrix.h"
#include "kernels/highlights.cl"
#include "pipe/builder.h"

enum { MODE, THRESHOLD, BLEND_L, BLEND_C, BLEND_H };

static const struct rd_param params[] = {
    [MODE] = {"mode", RAWDEV_PARAM_CHOICE, "clip", .choices = RD_CHOICES("clip", "lch"),
              .help = "What becomes of pixels where the sensor saturated."},
    [THRESHOLD] = {"threshold", RAWDEV_PARAM_NUMBER, "1", 0.01, 100, 0.5, 1.5,
                   .help = "The level that counts as clipped, as a share of the sensor's saturation."},
    [BLEND_L] = {"blend_l", RAWDEV_PARAM_NUMBER, "1", 0, 1,
                 .help = "lch: how much of the unclipped lightness is kept."},
    [BLEND_C] = {"blend_c", RAWDEV_PARAM_NUMBER, "0", 0, 1, .help = "lch: how much of the unclipped chroma is kept."},
    [BLEND_H] = {"blend_h", RAWDEV_PARAM_NUMBER, "0", 0, 1, .help = "lch: how much of the unclipped hue is kept."},
};

static rawdev_status plan(struct rd_builder *builder, const struct rd_value *values) {
    const float *saturation = builder->stage.saturation;
    struct highlights_uniforms uniforms = {.mode = values[MODE].choice,
                                           .clip_level = (float)values[THRESHOLD].number *
                                                         fminf(fminf(saturation[0], saturation[1]), saturation[2]),
                                           .blend_l = (float)values[BLEND_L].number,
                                           .blend_c = (float)values[BLEND_C].number,
                                           .blend_h = (float)values[BLEND_H].number};
    const struct rd_vector per_white = rd_vector_divide(RD_ONES, rd_xy_to_xyz(rd_srgb_primaries.white));
    const struct rd_matrix to_xyz =
        rd_matrix_multiply(rd_matrix_diagonal(per_white), rd_rgb_to_xyz(&rd_srgb_primaries));
    rd_matrix_store(to_xyz, uniforms.to_xyz);
    rd_matrix_store(rd_matrix_inverse(to_xyz), uniforms.from_xyz);
    rd_add_point(builder, &uniforms, sizeof uniforms);
    return RAWDEV_OK;
}

const struct rd_module rd_module_highlights = {
    .name = "highlights",
    .help = "Repairs areas where the sensor saturated.",
    .reads = RD_SPACE_CAMERA,
    .writes = RD_SPACE_CAMERA,
    RD_PARAMS(params),
    .has_point = true,
    .plan = plan,
};
