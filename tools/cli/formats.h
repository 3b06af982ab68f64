/* File formats by their extensions, in any letter case. */
#pragma once

#include <stdbool.h>

#include "rawdev.h"

bool format_by_extension(const char *extension, rawdev_format *format);
const char *format_extension(rawdev_format format);
const char *format_name(rawdev_format format);
bool is_raw_extension(const char *extension);
