#include "io/strip_codec.h"

#include <string.h>

#include <libdeflate.h>

#include "io/quiet_tiff.h"

/* Sensor noise leaves the slower levels only a few percent to gain. */
enum { DEFLATE_LEVEL = 1 };

static void difference_bytes(uint8_t *restrict out, const uint8_t *restrict row, size_t count, size_t step) {
    memcpy(out, row, step);
    for (size_t i = step; i < count; i++)
        out[i] = (uint8_t)(row[i] - row[i - step]);
}

static void difference_words(uint16_t *restrict out, const uint16_t *restrict row, size_t count, size_t step) {
    memcpy(out, row, step * sizeof *row);
    for (size_t i = step; i < count; i++)
        out[i] = (uint16_t)(row[i] - row[i - step]);
}

/* The floating-point predictor works on planes of bytes, the most significant first. */
static void split_planes(uint8_t *restrict out, const uint8_t *restrict row, size_t count, size_t sample_bytes) {
    for (size_t plane = 0; plane < sample_bytes; plane++) {
        const size_t byte = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? sample_bytes - 1 - plane : plane;
        for (size_t i = 0; i < count; i++)
            out[plane * count + i] = row[i * sample_bytes + byte];
    }
}

/* Spoils `row`. */
static void predict_row(const struct rd_encoding *encoding, void *out, void *row) {
    const size_t count = encoding->row_bytes / encoding->sample_bytes, step = (size_t)encoding->picture.channels;
    if (encoding->picture.depth == RAWDEV_DEPTH_16) {
        difference_words(out, row, count, step);
        return;
    }
    if (encoding->picture.depth != RAWDEV_DEPTH_8) {
        split_planes(out, row, count, encoding->sample_bytes);
        memcpy(row, out, encoding->row_bytes);
    }
    difference_bytes(out, row, encoding->row_bytes, step);
}

static bool compress_deflate(struct rd_strip_codec *codec, struct rd_text *out) {
    if (!codec->deflater)
        codec->deflater = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!codec->deflater)
        return false;
    const struct rd_text *in = &codec->residuals;
    rd_text_append(out, NULL, libdeflate_zlib_compress_bound(codec->deflater, in->length));
    if (!out->failed)
        out->length = libdeflate_zlib_compress(codec->deflater, in->bytes, in->length, out->bytes, out->length);
    return !out->failed;
}

/* libtiff offers its LZW coder only as part of a file. So the strip becomes a one-row image, in a file that keeps
 * what is written while `*user` points to a buffer. */
static tmsize_t capture(thandle_t user, void *bytes, tmsize_t length) {
    struct rd_text *out = *(struct rd_text **)user;
    if (out)
        rd_text_append(out, bytes, (size_t)length);
    return length;
}

static toff_t pretend_size(thandle_t user) {
    (void)user;
    return sizeof(TIFFHeaderClassic);
}

static toff_t pretend_seek(thandle_t user, toff_t offset, int whence) {
    return whence == SEEK_SET ? offset : pretend_size(user);
}

static bool compress_lzw(const struct rd_text *in, struct rd_text *out) {
    struct rd_text *target = NULL;
    TIFF *tiff = rd_quiet_tiff("w", &target, capture, pretend_seek, pretend_size);
    if (!tiff)
        return false;
    target = out;
    const bool done = TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)in->length) &&
                      TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1) && TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8) &&
                      TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
                      TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW) &&
                      TIFFWriteEncodedStrip(tiff, 0, in->bytes, (tmsize_t)in->length) >= 0;
    target = NULL;
    TIFFClose(tiff);
    return done && !out->failed;
}

bool rd_strip_compress(struct rd_strip_codec *codec, struct rd_text *strip) {
    const struct rd_encoding *encoding = codec->encoding;
    struct rd_text *residuals = &codec->residuals;
    if (residuals->length != strip->length) {
        residuals->length = 0;
        rd_text_append(residuals, NULL, strip->length);
    }
    if (residuals->failed)
        return false;
    for (size_t at = 0; at < strip->length; at += encoding->row_bytes)
        predict_row(encoding, residuals->bytes + at, strip->bytes + at);
    strip->length = 0;
    return encoding->compression == RAWDEV_COMPRESSION_LZW ? compress_lzw(residuals, strip)
                                                           : compress_deflate(codec, strip);
}

void rd_strip_codec_free(struct rd_strip_codec *codec) {
    rd_text_free(&codec->residuals);
    libdeflate_free_compressor(codec->deflater);
    codec->deflater = NULL;
}
