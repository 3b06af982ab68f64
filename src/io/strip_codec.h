/* Predicts and compresses one TIFF strip at a time. For one thread. */
#pragma once

#include "base/text.h"
#include "io/encoder.h"

/* Starts zeroed but for `encoding`. */
struct rd_strip_codec {
    const struct rd_encoding *encoding;
    struct rd_text residuals;
    struct libdeflate_compressor *deflater;
};

/* Replaces the rows in `strip` with their compressed form. False if memory ran out. */
bool rd_strip_compress(struct rd_strip_codec *codec, struct rd_text *strip);
void rd_strip_codec_free(struct rd_strip_codec *codec);
