/* Each of lcms2's stages becomes a step, so a profile's tables are read on their own grid and never resampled. */
#include "color/icc_steps.h"

#include <lcms2_plugin.h>
#include <math.h>
#include <string.h>

enum { MAX_GRID_NODES = 129 * 129 * 129 };

/* In a pipeline, 1 stands for this much XYZ. */
static const double xyz_unit = 1 + 32767.0 / 32768;
/* No sound profile holds a larger number. */
static const double largest_number = 1e9;

struct writer {
    struct rd_icc_conversion *head;
    struct rd_text *storage;
    bool is_output, refused;
    struct rd_matrix matrix; /* with `offset`: the run of matrices that is not yet written */
    struct rd_vector offset;
};

struct curve {
    double (*at)(const cmsToneCurve *tone, double x);
    const cmsToneCurve *tone;
};

static void add_matrix(struct writer *writer, struct rd_matrix matrix, struct rd_vector offset) {
    writer->matrix = rd_matrix_multiply(matrix, writer->matrix);
    writer->offset = rd_matrix_apply(matrix, writer->offset);
    for (int c = 0; c < 3; c++)
        writer->offset.v[c] += offset.v[c];
}

static void add_scale(struct writer *writer, struct rd_vector scale) {
    add_matrix(writer, rd_matrix_diagonal(scale), (struct rd_vector){0});
}

static void check_matrix(struct writer *writer) {
    for (int i = 0; i < 9; i++)
        writer->refused |= !(fabs(writer->matrix.m[i / 3][i % 3]) + fabs(writer->offset.v[i / 3]) < largest_number);
}

/* Every step starts with a matrix. The first one of an output profile is the module's to apply. */
static struct icc_step *add_step(struct writer *writer, int kind, size_t value_count) {
    struct rd_icc_conversion *head = writer->head;
    check_matrix(writer);
    if (writer->is_output && head->step_count == 0) {
        head->matrix = writer->matrix;
        head->offset = writer->offset;
        writer->matrix = rd_matrix_diagonal(RD_ONES);
        writer->offset = (struct rd_vector){0};
    }
    writer->refused |= head->step_count == RD_MAX_ICC_STEPS;
    head->step_count -= head->step_count == RD_MAX_ICC_STEPS;
    head->value_counts[head->step_count] = value_count;
    struct icc_step *step = &head->steps[head->step_count++];
    step->kind = kind;
    rd_matrix_store(writer->matrix, step->matrix);
    for (int c = 0; c < 3; c++)
        step->offset[c] = (float)writer->offset.v[c];
    writer->matrix = rd_matrix_diagonal(RD_ONES);
    writer->offset = (struct rd_vector){0};
    return step;
}

static float bounded(double value) {
    return (float)fmin(fmax(value, -largest_number), largest_number);
}

static void add_value(struct writer *writer, double value) {
    const float stored = bounded(value);
    rd_text_append(writer->storage, &stored, sizeof stored);
}

static bool is_table(const cmsToneCurve *tone) {
    return cmsGetToneCurveParametricType(tone) == 0 && !cmsIsToneCurveMultisegment(tone);
}

/* lcms2 would round a table's input and output to 16 bits. */
static double tone_at(const cmsToneCurve *tone, double x) {
    if (!is_table(tone))
        return cmsEvalToneCurveFloat(tone, (float)x);
    const cmsUInt16Number *table = cmsGetToneCurveEstimatedTable(tone);
    const int last = (int)cmsGetToneCurveEstimatedTableEntries(tone) - 1;
    const double position = fmin(fmax(x, 0), 1) * last;
    const int cell = (int)position;
    return (table[cell] + (position - cell) * (table[cell < last ? cell + 1 : last] - table[cell])) / 65535;
}

/* Of a rising table. lcms2's own inverse has 4096 even steps, which is coarse near black. */
static double inverse_tone_at(const cmsToneCurve *tone, double y) {
    const cmsUInt16Number *table = cmsGetToneCurveEstimatedTable(tone);
    const int last = (int)cmsGetToneCurveEstimatedTableEntries(tone) - 1;
    const double wanted = y * 65535;
    if (wanted <= table[0] || wanted >= table[last])
        return wanted > table[0];
    int low = 0, high = last;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        *(table[middle] < wanted ? &low : &high) = middle;
    }
    low = table[low] == table[0] ? 0 : low; /* no jump out of black where the table starts flat */
    return (low + (high - low) * (wanted - table[low]) / (table[high] - table[low])) / last;
}

static double lab_compress(const cmsToneCurve *unused, double t) {
    (void)unused;
    return t > 216.0 / 24389 ? cbrt(t) : t * 841 / 108 + 4.0 / 29;
}

static double lab_expand(const cmsToneCurve *unused, double f) {
    (void)unused;
    return f > 6.0 / 29 ? f * f * f : (f - 4.0 / 29) * 108 / 841;
}

static double cell_start(int cell) {
    return ldexp(1 + (double)(cell % ICC_OCTAVE_CELLS) / ICC_OCTAVE_CELLS, cell / ICC_OCTAVE_CELLS + ICC_LOWEST_OCTAVE);
}

/* Where lcms2 would clamp, a table goes on straight, and a pure gamma is mirrored below 0. */
static void add_curves(struct writer *writer, const struct curve curves[3]) {
    struct icc_step *step = add_step(writer, ICC_CURVES, (size_t)3 * 2 * ICC_CURVE_CELLS);
    for (int c = 0; c < 3; c++) {
        const struct curve curve = curves[c];
        const bool ends = curve.tone && is_table(curve.tone);
        const int type = curve.tone ? cmsGetToneCurveParametricType(curve.tone) : 0;
        const double zero = curve.at(curve.tone, 0), one = curve.at(curve.tone, 1);
        const double end_slope = 64 * (one - curve.at(curve.tone, 1 - 1.0 / 64));
        step->at_zero[c] = bounded(zero);
        step->mirrored[c] = type == 1 || type == -1;
        step->slope_below[c] =
            bounded(512 * (ends ? curve.at(curve.tone, 1.0 / 512) - zero : zero - curve.at(curve.tone, -1.0 / 512)));
        double left = cell_start(0), at_left = curve.at(curve.tone, left);
        for (int cell = 0; cell < ICC_CURVE_CELLS; cell++) {
            const double right = cell_start(cell + 1);
            const double at_right = ends && right > 1 ? one + (right - 1) * end_slope : curve.at(curve.tone, right);
            add_value(writer, at_left);
            add_value(writer, (at_right - at_left) / (right - left));
            left = right;
            at_left = at_right;
        }
    }
}

static bool is_identity(struct curve curve) {
    for (int i = 0; i <= 4096; i++)
        if (!(fabs(curve.at(curve.tone, i / 4096.0) - i / 4096.0) < 1e-5))
            return false;
    return true;
}

static void add_tone_curves(struct writer *writer, cmsToneCurve *const *tones, const cmsToneCurve *const *decoders) {
    struct curve curves[3];
    bool identity = true;
    for (int c = 0; c < 3; c++) {
        const bool invert = decoders && decoders[c] && is_table(decoders[c]) && !cmsIsToneCurveDescending(decoders[c]);
        curves[c] = invert ? (struct curve){inverse_tone_at, decoders[c]} : (struct curve){tone_at, tones[c]};
        identity = identity && is_identity(curves[c]);
    }
    if (!identity)
        add_curves(writer, curves);
}

static void add_grid(struct writer *writer, const _cmsStageCLutData *grid) {
    const cmsUInt32Number *size = grid->Params->nSamples;
    const size_t nodes = (size_t)size[0] * size[1] * size[2];
    if (nodes > MAX_GRID_NODES || size[0] < 2 || size[1] < 2 || size[2] < 2) {
        writer->refused = true;
        return;
    }
    const bool trilinear = grid->Params->dwFlags & CMS_LERP_FLAGS_TRILINEAR;
    struct icc_step *step = add_step(writer, trilinear ? ICC_TRILINEAR : ICC_TETRAHEDRAL, 4 * nodes);
    for (int c = 0; c < 3; c++)
        step->grid_size[c] = (int)size[c];
    for (size_t i = 0; i < 3 * nodes; i++) {
        add_value(writer, grid->HasFloatValues ? grid->Tab.TFloat[i] : grid->Tab.T[i] / 65535.0);
        if (i % 3 == 2)
            add_value(writer, 0);
    }
}

/* In a pipeline, Lab is L / 100, (a + 128) / 255 and (b + 128) / 255. */
static const struct rd_matrix roots_to_lab = {
    {{0, 1.16, 0}, {500.0 / 255, -500.0 / 255, 0}, {0, 200.0 / 255, -200.0 / 255}}};
static const struct rd_vector lab_offset = {{-0.16, 128.0 / 255, 128.0 / 255}};

static void add_xyz_to_lab(struct writer *writer) {
    const struct curve compress = {lab_compress, NULL};
    add_scale(writer, rd_vector_divide((struct rd_vector){{xyz_unit, xyz_unit, xyz_unit}}, RD_D50));
    add_curves(writer, (struct curve[]){compress, compress, compress});
    add_matrix(writer, roots_to_lab, lab_offset);
}

static void add_lab_to_xyz(struct writer *writer) {
    const struct curve expand = {lab_expand, NULL};
    add_matrix(writer, rd_matrix_diagonal(RD_ONES),
               (struct rd_vector){{-lab_offset.v[0], -lab_offset.v[1], -lab_offset.v[2]}});
    add_matrix(writer, rd_matrix_inverse(roots_to_lab), (struct rd_vector){0});
    add_curves(writer, (struct curve[]){expand, expand, expand});
    add_scale(writer, rd_vector_divide(RD_D50, (struct rd_vector){{xyz_unit, xyz_unit, xyz_unit}}));
}

static void add_matrix_stage(struct writer *writer, const _cmsStageMatrixData *data) {
    struct rd_matrix matrix;
    struct rd_vector offset = {0};
    memcpy(matrix.m, data->Double, sizeof matrix.m);
    if (data->Offset)
        memcpy(offset.v, data->Offset, sizeof offset.v);
    add_matrix(writer, matrix, offset);
}

static void add_stage(struct writer *writer, const cmsStage *stage, const cmsToneCurve *const *decoders) {
    const cmsStageSignature type = cmsStageType(stage);
    if (cmsStageInputChannels(stage) != 3 || cmsStageOutputChannels(stage) != 3)
        writer->refused = true;
    else if (type == cmsSigMatrixElemType)
        add_matrix_stage(writer, cmsStageData(stage));
    else if (type == cmsSigCurveSetElemType)
        add_tone_curves(writer, ((const _cmsStageToneCurvesData *)cmsStageData(stage))->TheCurves, decoders);
    else if (type == cmsSigCLutElemType)
        add_grid(writer, cmsStageData(stage));
    else if (type == cmsSigXYZ2LabElemType)
        add_xyz_to_lab(writer);
    else if (type == cmsSigLab2XYZElemType)
        add_lab_to_xyz(writer);
    else
        writer->refused |= type != cmsSigIdentityElemType;
}

static bool has_pending_matrix(const struct writer *writer) {
    for (int i = 0; i < 9; i++)
        if (writer->matrix.m[i / 3][i % 3] != (i % 4 == 0) || writer->offset.v[i / 3] != 0)
            return true;
    return false;
}

bool rd_icc_steps(const cmsPipeline *pipeline, bool is_output, const cmsToneCurve *const *decoders,
                  struct rd_text *storage) {
    struct rd_icc_conversion head = {0};
    const double first_scale = is_output ? 1 / xyz_unit : 1;
    struct writer writer = {&head, storage, is_output,
                            .matrix = rd_matrix_diagonal((struct rd_vector){{first_scale, first_scale, first_scale}})};
    rd_text_append(storage, NULL, offsetof(struct rd_icc_conversion, values));
    for (const cmsStage *stage = cmsPipelineGetPtrToFirstStage(pipeline); stage && !writer.refused;
         stage = cmsStageNext(stage))
        add_stage(&writer, stage, cmsStageNext(stage) ? NULL : decoders);

    if (!is_output)
        add_scale(&writer, (struct rd_vector){{xyz_unit, xyz_unit, xyz_unit}});
    if (!is_output || head.step_count == 0) {
        check_matrix(&writer);
        head.matrix = writer.matrix;
        head.offset = writer.offset;
    } else if (has_pending_matrix(&writer)) {
        add_step(&writer, ICC_MATRIX, 0);
    }
    if (!storage->failed)
        memcpy(storage->bytes, &head, offsetof(struct rd_icc_conversion, values));
    return !writer.refused;
}
