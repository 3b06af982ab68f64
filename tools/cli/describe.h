/* Parameters in words, for --list-modules and the manual. */
#pragma once

#include "rawdev.h"

const char *param_type_name(rawdev_param_type type);
/* What the parameter takes, as "-10 to 10 EV" or "fast | best"; to free. */
char *param_values(const rawdev_param_info *param);
