/* Where each input's picture goes. */
#pragma once

#include "inputs.h"

/* Exits with a message if two inputs would share an output. An input whose output is itself an input gets a problem. */
void name_outputs(const struct options *options, struct inputs *inputs);
/* Whether -o is a folder or a pattern, whose folders are made as needed. */
bool outputs_make_folders(const struct options *options);
