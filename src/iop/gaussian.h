/* Weights for separable blurs. */
#pragma once

#include "pipe/builder.h"

/* Adds a normalised Gaussian to the plan's data: the centre's weight, then each distance's up to `reach`. */
int rd_add_gaussian(struct rd_builder *builder, double sigma, int reach);
