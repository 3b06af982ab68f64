/* What `--device auto` means for the job at hand. */
#pragma once

#include "inputs.h"
#include "layers.h"

/* Hides every OpenCL driver but PoCL if the CPU will finish first, since merely listing a GPU starts its driver. Call
 * it before any thread or OpenCL call. */
void narrow_drivers(const struct layers *layers, const struct inputs *inputs);
