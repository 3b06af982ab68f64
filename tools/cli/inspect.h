/* Listings about each input: --info, --print-recipe and --print-plan. */
#pragma once

#include "inputs.h"
#include "layers.h"

/* Returns the exit status. */
int inspect_inputs(const struct layers *layers, const struct inputs *inputs, rawdev_context *context);
