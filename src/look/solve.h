/* Fits a look to swatches, by robust least squares that lean toward the typical look where the picture is silent. */
#pragma once

#include "look/look.h"
#include "look/swatches.h"

/* `miss` is the mean colour difference that remains, in about the units of CIEDE2000. */
rawdev_status rd_solve_look(const struct rd_alignment *alignment, const struct rd_swatches *swatches,
                            struct rd_look *look, double *miss, struct rd_error *error);
