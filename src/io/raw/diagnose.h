/* Says in plain words why a file cannot be developed. */
#pragma once

#include "io/raw/reader.h"

/* For LibRaw's code from opening the file, and from unpacking it. */
rawdev_status rd_explain_open_failure(const struct rd_reader *reader, const struct rd_ifd *first, int code,
                                      struct rd_error *error);
rawdev_status rd_explain_unpack_failure(const struct rd_reader *reader, int code, struct rd_error *error);
/* Fails for a file that is shorter than its header says. Some of LibRaw's decoders would not notice. */
rawdev_status rd_check_complete(const struct rd_raw_file *file, const struct rd_ifd *first, struct rd_error *error);
