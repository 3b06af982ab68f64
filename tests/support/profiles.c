#include "support/profiles.h"

#include <math.h>
#include <stdio.h>

#include "reference/lab.h"

static const double paper[3] = {0.86, 0.84, 0.74}, ink = 0.012;

struct path save_profile(cmsHPROFILE profile, const char *name) {
    const struct path path = scratch_path(name);
    assert_true(cmsSaveProfileToFile(profile, path.text));
    cmsCloseProfile(profile);
    return path;
}

static cmsHPROFILE matrix_profile(cmsToneCurve *curves[3]) {
    const cmsCIExyY white = {0.3127, 0.329, 1};
    const cmsCIExyYTRIPLE primaries = {{0.67, 0.32, 1}, {0.24, 0.68, 1}, {0.14, 0.07, 1}};
    cmsHPROFILE profile = cmsCreateRGBProfile(&white, &primaries, curves);
    cmsFreeToneCurveTriple(curves);
    return profile;
}

static cmsToneCurve *lifted_curve(double gamma) {
    cmsUInt16Number table[256];
    for (int i = 0; i < RD_COUNT(table); i++)
        table[i] = (cmsUInt16Number)lround(65535 * (0.004 + 0.996 * pow((i + 20) / 275.0, gamma)));
    return cmsBuildTabulatedToneCurve16(NULL, RD_COUNT(table), table);
}

static cmsUInt16Number to_word(double value) {
    return (cmsUInt16Number)lround(65535 * fmin(fmax(value, 0), 1));
}

/* The printer is sRGB with its channels rotated and its black lifted. `cargo` is the table's gamma. */
static cmsInt32Number printer_to_lab(const cmsUInt16Number in[], cmsUInt16Number out[], void *cargo) {
    double color[3];
    for (int c = 0; c < 3; c++)
        color[c] = ink + (1 - ink) * pow(in[(c + 1) % 3] / 65535.0, *(const double *)cargo);
    reference_srgb_to_lab(color, color);
    for (int c = 0; c < 3; c++)
        out[c] = to_word(c ? (color[c] + 128) / 255 : color[c] / 100);
    return true;
}

static cmsInt32Number lab_to_printer(const cmsUInt16Number in[], cmsUInt16Number out[], void *cargo) {
    double color[3] = {in[0] / 655.35, in[1] / 257.0 - 128, in[2] / 257.0 - 128};
    reference_lab_to_srgb(color, color);
    for (int c = 0; c < 3; c++)
        out[(c + 1) % 3] = to_word(pow(fmax(color[c] - ink, 0) / (1 - ink), 1 / *(const double *)cargo));
    return true;
}

static cmsInt32Number crosstalk(const cmsUInt16Number in[], cmsUInt16Number out[], void *cargo) {
    const double amount = *(const double *)cargo;
    for (int c = 0; c < 3; c++) {
        const double own = in[c] / 65535.0;
        out[c] = to_word(own + amount * own * (1 - own) * (in[(c + 1) % 3] - in[c]) / 65535);
    }
    return true;
}

static cmsStage *grid(const cmsUInt32Number size[3], cmsSAMPLER16 sampler, double cargo) {
    cmsStage *stage = cmsStageAllocCLut16bitGranular(NULL, size, 3, 3, NULL);
    assert_true(cmsStageSampleCLut16bit(stage, sampler, &cargo, 0));
    return stage;
}

static cmsStage *gammas(double gamma) {
    cmsToneCurve *curve = cmsBuildGamma(NULL, gamma);
    cmsStage *stage = cmsStageAllocToneCurves(NULL, 3, (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return stage;
}

/* `stages` ends with NULL. */
static void write_pipeline(cmsHPROFILE profile, cmsTagSignature tag, cmsStage *const *stages) {
    cmsPipeline *pipeline = cmsPipelineAlloc(NULL, 3, 3);
    for (; *stages; stages++)
        assert_true(cmsPipelineInsertStage(pipeline, cmsAT_END, *stages));
    assert_true(cmsWriteTag(profile, tag, pipeline));
    cmsPipelineFree(pipeline);
}

static cmsHPROFILE printer_profile(double version, int intents, bool keep_matrix) {
    static const cmsTagSignature forward[] = {cmsSigAToB0Tag, cmsSigAToB1Tag, cmsSigAToB2Tag};
    static const cmsTagSignature backward[] = {cmsSigBToA0Tag, cmsSigBToA1Tag, cmsSigBToA2Tag};
    static const cmsUInt32Number size[3] = {17, 17, 17};
    cmsHPROFILE profile = keep_matrix ? cmsCreate_sRGBProfile() : cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(profile, version);
    cmsSetDeviceClass(profile, keep_matrix ? cmsSigDisplayClass : cmsSigOutputClass);
    cmsSetColorSpace(profile, cmsSigRgbData);
    cmsSetPCS(profile, cmsSigLabData);
    assert_true(cmsWriteTag(profile, cmsSigMediaWhitePointTag, &(cmsCIEXYZ){paper[0], paper[1], paper[2]}));
    for (int i = 0; i < intents; i++) {
        const double gamma = 2.0 + 0.2 * i;
        write_pipeline(profile, forward[i],
                       (cmsStage *[]){gammas(1), grid(size, printer_to_lab, gamma), gammas(1), NULL});
        write_pipeline(profile, backward[i],
                       (cmsStage *[]){gammas(1), grid(size, lab_to_printer, gamma), gammas(1), NULL});
    }
    return profile;
}

static cmsHPROFILE display_profile(void) {
    static const cmsUInt32Number size[3] = {9, 7, 5};
    static const double to_xyz[9] = {0.218, 0.1926, 0.0715, 0.1112, 0.3585, 0.0303, 0.007, 0.0485, 0.357};
    static const double from_xyz[9] = {6.268, -3.235, -0.981, -1.958, 3.832, 0.067, 0.144, -0.458, 2.811};
    static const double offset[3] = {0.001, 0.001, 0.001};
    cmsHPROFILE profile = cmsCreateProfilePlaceholder(NULL);
    cmsSetProfileVersion(profile, 4.3);
    cmsSetDeviceClass(profile, cmsSigDisplayClass);
    cmsSetColorSpace(profile, cmsSigRgbData);
    cmsSetPCS(profile, cmsSigXYZData);
    write_pipeline(profile, cmsSigAToB0Tag,
                   (cmsStage *[]){gammas(1.1), grid(size, crosstalk, 0.3), gammas(2),
                                  cmsStageAllocMatrix(NULL, 3, 3, to_xyz, offset), gammas(1), NULL});
    write_pipeline(profile, cmsSigBToA0Tag,
                   (cmsStage *[]){gammas(1), cmsStageAllocMatrix(NULL, 3, 3, from_xyz, NULL), gammas(0.5),
                                  grid(size, crosstalk, -0.3), gammas(1 / 1.1), NULL});
    return profile;
}

static cmsHPROFILE make_profile(enum profile_kind kind) {
    switch (kind) {
    case PROFILE_GAMMAS:
        return matrix_profile(
            (cmsToneCurve *[]){cmsBuildGamma(NULL, 1.8), cmsBuildGamma(NULL, 2.2), cmsBuildGamma(NULL, 2.4)});
    case PROFILE_TABLE_CURVES:
        return matrix_profile((cmsToneCurve *[]){lifted_curve(2.2), lifted_curve(2.3), lifted_curve(2.4)});
    case PROFILE_LAB_TABLES_V2:
        return printer_profile(2.4, 3, false);
    case PROFILE_LAB_TABLES_V4:
        return printer_profile(4.3, 3, false);
    case PROFILE_XYZ_TABLES:
        return display_profile();
    default:
        return printer_profile(4.3, 1, true);
    }
}

struct path write_profile(enum profile_kind kind) {
    char name[32];
    snprintf(name, sizeof name, "generated-%d.icc", (int)kind);
    return save_profile(make_profile(kind), name);
}

static void transform(cmsHPROFILE profile, bool to_lab, int intent, int flags, const float *in, float *out, int count) {
    cmsHPROFILE lab = cmsCreateLab4Profile(NULL);
    flags |= cmsFLAGS_NOOPTIMIZE;
    cmsHTRANSFORM made = to_lab ? cmsCreateTransform(profile, TYPE_RGB_FLT, lab, TYPE_Lab_FLT, intent, flags)
                                : cmsCreateTransform(lab, TYPE_Lab_FLT, profile, TYPE_RGB_FLT, intent, flags);
    assert_non_null(made);
    cmsDoTransform(made, in, out, count);
    cmsDeleteTransform(made);
    cmsCloseProfile(lab);
}

void lcms_to_lab(cmsHPROFILE profile, int intent, const float *in, float *out, int count) {
    transform(profile, true, intent, 0, in, out, count);
}

void lcms_from_lab(cmsHPROFILE profile, int intent, bool black_point, const float *in, float *out, int count) {
    transform(profile, false, intent, black_point ? cmsFLAGS_BLACKPOINTCOMPENSATION : 0, in, out, count);
}
