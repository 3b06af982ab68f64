/* From lcms2's pipeline between a profile and XYZ to the kernels' steps. */
#pragma once

#include <lcms2.h>

#include "color/icc.h"

/* Appends an rd_icc_conversion to the empty `storage`; false if the pipeline has a stage that kernels cannot apply.
 * `decoders` is NULL, or the three curves whose inverses end the pipeline. */
bool rd_icc_steps(const cmsPipeline *pipeline, bool is_output, const cmsToneCurve *const *decoders,
                  struct rd_text *storage);
