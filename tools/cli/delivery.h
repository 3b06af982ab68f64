/* Getting a picture into its file, pipe or device. */
#pragma once

#include "outcome.h"

/* Whether the input still needs developing. If not, `outcome` says why: it is skipped, or its output is in the way. */
bool output_is_wanted(const struct options *options, struct outcome *outcome);
/* Whether the process could end in the middle of this delivery and leave no temporary file. */
bool delivery_leaves_no_trace(const struct input *input);
void deliver(const struct options *options, rawdev_renderer *renderer, const rawdev_image *image,
             const rawdev_recipe *recipe, struct outcome *outcome);
