/* Generated ICC profiles, and lcms2's own unoptimised float transform to compare with. */
#pragma once

#include <lcms2.h>
#include <stdbool.h>

#include "support/testing.h"

enum profile_kind {
    PROFILE_GAMMAS,        /* a matrix, and another gamma for each channel */
    PROFILE_TABLE_CURVES,  /* a matrix, and sampled curves that lift black */
    PROFILE_LAB_TABLES_V2, /* a printer's: grids to and from Lab that differ by intent, a lifted black, cream paper */
    PROFILE_LAB_TABLES_V4,
    PROFILE_XYZ_TABLES,      /* a display's: curves, a matrix and a grid */
    PROFILE_TABLE_AND_MATRIX /* grids, and a matrix that disagrees with them */
};
enum { PROFILE_KINDS = PROFILE_TABLE_AND_MATRIX + 1 };

struct path write_profile(enum profile_kind kind);
/* Saves and closes a profile. */
struct path save_profile(cmsHPROFILE profile, const char *name);

/* Interleaved triples; `in` and `out` may be the same. */
void lcms_to_lab(cmsHPROFILE profile, int intent, const float *in, float *out, int count);
void lcms_from_lab(cmsHPROFILE profile, int intent, bool black_point, const float *in, float *out, int count);
