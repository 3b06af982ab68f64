#include "support/dng.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/lossless_jpeg.h"
#include "support/tiff_builder.h"

/* A DNG with its defaults filled in. */
struct plan {
    struct dng dng;
    int channels, colors;
    int pattern_width, pattern_height;
    unsigned char pattern[256];    /* colour numbers */
    unsigned char plane_colors[6]; /* TIFF/EP's code for each colour number */
    int block_width, block_height; /* a tile, or the one strip */
};

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

static void read_pattern(struct plan *plan) {
    static const char letters[] = "RGBCMY";
    const char *text = plan->dng.pattern;
    for (int code = 0; letters[code]; code++) {
        if (!strchr(text, letters[code]))
            continue;
        int site = 0;
        for (const char *at = text; *at; site += *at++ != '/')
            if (*at == letters[code])
                plan->pattern[site] = (unsigned char)plan->colors;
        plan->pattern_width = (int)strcspn(text, "/");
        plan->pattern_height = site / rd_max(1, plan->pattern_width);
        plan->plane_colors[plan->colors++] = (unsigned char)code;
    }
}

static struct plan make_plan(const struct dng *given) {
    struct plan plan = {.dng = *given, .channels = 1};
    struct dng *dng = &plan.dng;
    dng->width = dng->width ? dng->width : 96;
    dng->height = dng->height ? dng->height : 128;
    dng->pattern = dng->pattern ? dng->pattern : "RG/GB";
    dng->is_float |= dng->float_samples != NULL;
    dng->bits = dng->is_float ? 32 : dng->bits ? dng->bits : 16;
    if (dng->white == 0 && !dng->is_float)
        dng->white = 16000;
    if (strcmp(dng->pattern, DNG_LINEAR) == 0)
        plan.channels = plan.colors = 3;
    else if (strcmp(dng->pattern, DNG_MONO) == 0)
        plan.colors = 1;
    else
        read_pattern(&plan);
    plan.block_width = dng->tile ? dng->tile : dng->width;
    plan.block_height = dng->tile ? dng->tile : dng->height;
    return plan;
}

static int color_at(const struct plan *plan, int x, int y) {
    if (!plan->pattern_width)
        return 0;
    const int column = rd_modulo(x - plan->dng.active_area.x, plan->pattern_width);
    return plan->pattern[rd_modulo(y - plan->dng.active_area.y, plan->pattern_height) * plan->pattern_width + column];
}

int dng_color(const struct dng *dng, int x, int y) {
    const struct plan plan = make_plan(dng);
    return color_at(&plan, x, y);
}

static double sample_at(const struct plan *plan, int x, int y, int channel) {
    const struct dng *dng = &plan->dng;
    if (x >= dng->width || y >= dng->height)
        return 0;
    const size_t index = ((size_t)y * dng->width + x) * plan->channels + channel;
    if (dng->samples)
        return dng->samples[index];
    if (dng->float_samples)
        return dng->float_samples[index];
    const int color = color_at(plan, x, y) + channel;
    return dng->sample ? dng->sample(dng->user, x, y, color) : dng->flat[color];
}

static uint16_t whole_sample_at(const struct plan *plan, int x, int y, int channel) {
    const double value = sample_at(plan, x, y, channel) + 0.5;
    const int largest = (1 << plan->dng.bits) - 1;
    return (uint16_t)(value >= largest ? largest : value > 0 ? (int)value : 0);
}

static size_t row_length(const struct plan *plan) {
    return ((size_t)plan->block_width * plan->channels * plan->dng.bits + 7) / 8;
}

static void encode_row(const struct plan *plan, int left, int y, unsigned char *at) {
    const struct dng *dng = &plan->dng;
    uint32_t pending = 0;
    int pending_bits = 0;
    for (int x = left; x < left + plan->block_width; x++)
        for (int channel = 0; channel < plan->channels; channel++) {
            if (dng->is_float) {
                at = tag_encode(at, TAG_FLOAT, sample_at(plan, x, y, channel), dng->big_endian);
                continue;
            }
            const uint16_t value = whole_sample_at(plan, x, y, channel);
            const bool swapped = dng->bits == 16 && !dng->big_endian;
            pending = pending << dng->bits | (swapped ? __builtin_bswap16(value) : value);
            for (pending_bits += dng->bits; pending_bits >= 8; pending_bits -= 8)
                *at++ = (unsigned char)(pending >> (pending_bits - 8));
        }
    if (pending_bits)
        *at = (unsigned char)(pending << (8 - pending_bits));
}

/* A mosaic is compressed as two interleaved components, as cameras and converters do. */
static void write_jpeg_block(const struct plan *plan, int left, int top, FILE *out) {
    const int row = plan->block_width * plan->channels, components = plan->channels == 1 ? 2 : plan->channels;
    uint16_t *samples = zeroed((size_t)row * plan->block_height, sizeof *samples);
    for (int y = 0; y < plan->block_height; y++)
        for (int i = 0; i < row; i++)
            samples[(size_t)y * row + i] =
                whole_sample_at(plan, left + i / plan->channels, top + y, i % plan->channels);
    lossless_jpeg_write(out, samples, row / components, plan->block_height, components, plan->dng.bits,
                        rd_max(1, plan->dng.predictor));
    free(samples);
}

static int block_count(const struct plan *plan) {
    return rd_ceil_div(plan->dng.width, plan->block_width) * rd_ceil_div(plan->dng.height, plan->block_height);
}

static void write_block(const struct plan *plan, int block, FILE *out) {
    const int across = rd_ceil_div(plan->dng.width, plan->block_width);
    const int left = block % across * plan->block_width, top = block / across * plan->block_height;
    if (plan->dng.lossless_jpeg) {
        write_jpeg_block(plan, left, top, out);
        return;
    }
    unsigned char *row = zeroed(row_length(plan), 1);
    for (int y = top; y < top + plan->block_height; y++) {
        encode_row(plan, left, y, row);
        fwrite(row, 1, row_length(plan), out);
    }
    free(row);
}

static void tag_list(struct tag_directory *directory, int tag, enum tag_type type, struct dng_list list) {
    tag_numbers(directory, tag, type, list.values, (size_t)list.count);
}

static void add_opcode_list(const struct dng *dng, int list, int tag, struct tag_directory *raw) {
    size_t capacity = 4;
    for (int i = 0; i < DNG_MAX_OPCODES; i++)
        capacity += 16 + 8 * (size_t)dng->opcodes[i].values.count;
    unsigned char *bytes = zeroed(capacity, 1), *at = bytes + 4;
    int count = 0;
    for (int i = 0; i < DNG_MAX_OPCODES; i++) {
        const struct dng_opcode *opcode = &dng->opcodes[i];
        if (opcode->list != list)
            continue;
        at = tag_encode(at, TAG_LONG, opcode->id, true);
        at = tag_encode(at, TAG_LONG, 0x01030000, true);
        unsigned char *length = tag_encode(at, TAG_LONG, opcode->optional, true);
        at = length + 4;
        const char *letter = opcode->layout;
        for (int v = 0; v < opcode->values.count; v++, letter += letter[1] != '\0') {
            const enum tag_type type = *letter == 'i' ? TAG_LONG : *letter == 'f' ? TAG_FLOAT : TAG_DOUBLE;
            at = tag_encode(at, type, opcode->values.values[v], true);
        }
        tag_encode(length, TAG_LONG, (double)(at - length - 4), true);
        count++;
    }
    tag_encode(bytes, TAG_LONG, count, true);
    tag_bytes(raw, tag, TAG_UNDEFINED, bytes, count ? (size_t)(at - bytes) : 0);
    free(bytes);
}

static void add_layout_tags(const struct plan *plan, struct tag_directory *raw) {
    const struct dng *dng = &plan->dng;
    TAG(raw, 254, TAG_LONG, 0);
    TAG(raw, 256, TAG_LONG, dng->width);
    TAG(raw, 257, TAG_LONG, dng->height);
    tag_numbers(raw, 258, TAG_SHORT, (const double[]){dng->bits, dng->bits, dng->bits}, (size_t)plan->channels);
    TAG(raw, 259, TAG_SHORT, dng->lossless_jpeg ? 7 : 1);
    TAG(raw, 262, TAG_SHORT, plan->pattern_width ? 32803 : 34892);
    TAG(raw, 277, TAG_SHORT, plan->channels);
    TAG(raw, 284, TAG_SHORT, 1);
    TAG(raw, dng->tile ? 323 : 278, TAG_LONG, plan->block_height);
    if (dng->tile)
        TAG(raw, 322, TAG_LONG, plan->block_width);
    if (dng->is_float)
        tag_numbers(raw, 339, TAG_SHORT, (const double[]){3, 3, 3}, (size_t)plan->channels);
    if (plan->pattern_width) {
        unsigned char codes[sizeof plan->pattern];
        for (size_t i = 0; i < sizeof codes; i++)
            codes[i] = plan->plane_colors[plan->pattern[i]];
        TAG(raw, 33421, TAG_SHORT, plan->pattern_height, plan->pattern_width);
        tag_bytes(raw, 33422, TAG_BYTE, codes, (size_t)plan->pattern_width * plan->pattern_height);
        tag_bytes(raw, 50710, TAG_BYTE, plan->plane_colors, (size_t)plan->colors);
    }
}

static void add_raw_tags(const struct plan *plan, struct tag_directory *raw) {
    const struct dng *dng = &plan->dng;
    const struct rd_rect active = dng->active_area, crop = dng->default_crop;
    add_layout_tags(plan, raw);
    tag_list(raw, 50712, TAG_SHORT, dng->linearization);
    if (dng->black_width || dng->black_height)
        TAG(raw, 50713, TAG_SHORT, rd_max(1, dng->black_height), rd_max(1, dng->black_width));
    tag_list(raw, 50714, TAG_RATIONAL, dng->black);
    tag_list(raw, 50715, TAG_SRATIONAL, dng->black_columns);
    tag_list(raw, 50716, TAG_SRATIONAL, dng->black_rows);
    if (dng->white > 0)
        tag_numbers(raw, 50717, TAG_LONG, (const double[]){dng->white, dng->white, dng->white}, (size_t)plan->channels);
    tag_list(raw, 50718, TAG_RATIONAL, dng->default_scale);
    if (crop.width) {
        TAG(raw, 50719, TAG_LONG, crop.x, crop.y);
        TAG(raw, 50720, TAG_LONG, crop.width, crop.height);
    }
    if (active.width)
        TAG(raw, 50829, TAG_LONG, active.y, active.x, active.y + active.height, active.x + active.width);
    add_opcode_list(dng, 1, 51008, raw);
    add_opcode_list(dng, 2, 51009, raw);
    add_opcode_list(dng, 3, 51022, raw);
    tag_list(raw, 51041, TAG_DOUBLE, dng->noise_profile);
}

static void add_color_tags(const struct plan *plan, struct tag_directory *first) {
    /* XYZ to linear sRGB. A fourth colour sees what green does. */
    static const double srgb[] = {3.2404542, -1.5371385, -0.4985314, -0.9692660, 1.8760108, 0.0415560,
                                  0.0556434, -0.2040259, 1.0572252,  -0.9692660, 1.8760108, 0.0415560};
    const struct dng *dng = &plan->dng;
    for (int i = 0; i < 2 && plan->colors > 1 && !dng->no_matrix; i++) {
        const struct dng_calibration *calibration = &dng->calibration[i];
        if (i == 0)
            tag_numbers(first, 50721, TAG_SRATIONAL, srgb, 3 * (size_t)plan->colors);
        tag_list(first, 50721 + i, TAG_SRATIONAL, calibration->color_matrix);
        tag_list(first, 50723 + i, TAG_SRATIONAL, calibration->camera_calibration);
        tag_list(first, 50964 + i, TAG_SRATIONAL, calibration->forward_matrix);
        if (i == 0 || calibration->illuminant)
            TAG(first, 50778 + i, TAG_SHORT, calibration->illuminant ? calibration->illuminant : 21);
    }
    tag_list(first, 50727, TAG_RATIONAL, dng->analog_balance);
    if (plan->colors > 1 && !dng->no_white_balance && !dng->white_xy.count)
        tag_numbers(first, 50728, TAG_RATIONAL, (const double[]){1, 1, 1, 1}, (size_t)plan->colors);
    tag_list(first, 50728, TAG_RATIONAL, dng->neutral);
    tag_list(first, 50729, TAG_RATIONAL, dng->white_xy);
    if (dng->baseline_exposure != 0)
        TAG(first, 50730, TAG_SRATIONAL, dng->baseline_exposure);
}

static void add_angle(struct tag_directory *gps, int tag, double degrees, const char *positive, const char *negative) {
    const double minutes = fmod(fabs(degrees) * 60, 60);
    tag_text(gps, tag, degrees < 0 ? negative : positive);
    TAG(gps, tag + 1, TAG_RATIONAL, floor(fabs(degrees)), floor(minutes), fmod(minutes, 1) * 60);
}

enum { FIRST, RAW, EXIF, GPS, DIRECTORIES };

static void add_metadata(const struct dng *dng, struct tag_directory *directories) {
    struct tag_directory *first = &directories[FIRST], *exif = &directories[EXIF], *gps = &directories[GPS];
    tag_text(first, 271, dng->make ? dng->make : "Rawdev");
    tag_text(first, 272, dng->model ? dng->model : "Synthetic");
    TAG(first, 274, TAG_SHORT, dng->orientation ? dng->orientation : 1);
    tag_text(first, 315, dng->artist);
    tag_text(first, 33432, dng->copyright);
    TAG(first, 50706, TAG_BYTE, 1, 4, 0, 0);
    TAG(first, 50707, TAG_BYTE, 1, dng->is_float ? 4 : 3, 0, 0);
    tag_text(first, 50708, "Rawdev Synthetic");
    tag_numbers(exif, 33434, TAG_RATIONAL, &dng->exposure_time, dng->exposure_time != 0);
    tag_numbers(exif, 33437, TAG_RATIONAL, &dng->aperture, dng->aperture != 0);
    tag_numbers(exif, 34855, TAG_SHORT, &(double){dng->iso}, dng->iso != 0);
    tag_text(exif, 36867, dng->date);
    tag_numbers(exif, 37386, TAG_RATIONAL, &dng->focal_length, dng->focal_length != 0);
    tag_text(exif, 42036, dng->lens);
    if (dng->gps.count == 3) {
        TAG(gps, 0, TAG_BYTE, 2, 3, 0, 0);
        add_angle(gps, 1, dng->gps.values[0], "N", "S");
        add_angle(gps, 3, dng->gps.values[1], "E", "W");
        TAG(gps, 5, TAG_BYTE, dng->gps.values[2] < 0);
        TAG(gps, 6, TAG_RATIONAL, fabs(dng->gps.values[2]));
    }
}

static void add_preview_tags(const struct dng *dng, struct tag_directory *first) {
    TAG(first, 254, TAG_LONG, 1);
    TAG(first, 256, TAG_LONG, dng->preview_width);
    TAG(first, 257, TAG_LONG, dng->preview_height);
    TAG(first, 258, TAG_SHORT, 8, 8, 8);
    TAG(first, 259, TAG_SHORT, dng->preview_is_bitmap ? 1 : 7);
    TAG(first, 262, TAG_SHORT, dng->preview_is_bitmap ? 2 : 6);
    TAG(first, 277, TAG_SHORT, 3);
    TAG(first, 278, TAG_LONG, dng->preview_height);
    TAG(first, 279, TAG_LONG, (double)dng->preview_length);
    TAG(first, 284, TAG_SHORT, 1);
}

/* Sets the tags that point into the file: the header, the directories, the preview, then the samples. The first call
 * adds them and so moves things; a second gives them their final values. */
static void set_offsets(const struct plan *plan, struct tag_directory *directories, const double *block_lengths,
                        size_t offsets[DIRECTORIES + 1]) {
    static const int pointer_tags[DIRECTORIES] = {0, 330, 34665, 34853};
    const struct dng *dng = &plan->dng;
    offsets[FIRST] = 8;
    for (int i = FIRST; i < DIRECTORIES; i++) {
        offsets[i + 1] = offsets[i] + tag_directory_length(&directories[i]);
        if (i != FIRST && directories[i].count)
            TAG(&directories[FIRST], pointer_tags[i], TAG_LONG, (double)offsets[i]);
    }
    if (dng->preview)
        TAG(&directories[FIRST], 273, TAG_LONG, (double)offsets[DIRECTORIES]);
    const size_t blocks = (size_t)block_count(plan);
    double *block_offsets = zeroed(blocks, sizeof *block_offsets);
    block_offsets[0] = (double)(offsets[DIRECTORIES] + dng->preview_length + dng->preview_length % 2);
    for (size_t i = 1; i < blocks; i++)
        block_offsets[i] = block_offsets[i - 1] + block_lengths[i - 1];
    struct tag_directory *raw = &directories[dng->preview ? RAW : FIRST];
    tag_numbers(raw, dng->tile ? 324 : 273, TAG_LONG, block_offsets, blocks);
    tag_numbers(raw, dng->tile ? 325 : 279, TAG_LONG, block_lengths, blocks);
    free(block_offsets);
}

static void write_header(const struct plan *plan, const double *block_lengths, FILE *out) {
    const struct dng *dng = &plan->dng;
    struct tag_directory directories[DIRECTORIES] = {0};
    for (int i = 0; i < DIRECTORIES; i++)
        directories[i].big_endian = dng->big_endian;
    add_raw_tags(plan, &directories[dng->preview ? RAW : FIRST]);
    add_color_tags(plan, &directories[FIRST]);
    add_metadata(dng, directories);
    if (dng->preview)
        add_preview_tags(dng, &directories[FIRST]);
    size_t offsets[DIRECTORIES + 1];
    set_offsets(plan, directories, block_lengths, offsets);
    set_offsets(plan, directories, block_lengths, offsets);
    fwrite(dng->big_endian ? "MM\0*\0\0\0\10" : "II*\0\10\0\0\0", 1, 8, out);
    for (int i = 0; i < DIRECTORIES; i++)
        tag_directory_write(&directories[i], offsets[i], out);
    if (dng->preview) {
        fwrite(dng->preview, 1, dng->preview_length, out);
        fwrite("", 1, dng->preview_length % 2, out);
    }
}

/* Closes `out`. Compressed blocks are gathered first, because the header holds their lengths. */
static bool write_dng(const struct dng *dng, FILE *out) {
    if (!out)
        return false;
    const struct plan plan = make_plan(dng);
    const int blocks = block_count(&plan);
    double *block_lengths = zeroed((size_t)blocks, sizeof *block_lengths);
    char *compressed = NULL;
    size_t compressed_length = 0;
    FILE *gathered = open_memstream(&compressed, &compressed_length);
    if (!gathered)
        abort();
    for (int i = 0; i < blocks; i++) {
        const long start = ftell(gathered);
        if (dng->lossless_jpeg)
            write_block(&plan, i, gathered);
        block_lengths[i] =
            dng->lossless_jpeg ? (double)(ftell(gathered) - start) : (double)row_length(&plan) * plan.block_height;
    }
    fclose(gathered);
    write_header(&plan, block_lengths, out);
    fwrite(compressed, 1, compressed_length, out);
    for (int i = 0; i < blocks && !dng->lossless_jpeg; i++)
        write_block(&plan, i, out);
    free(compressed);
    free(block_lengths);
    const bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}

bool dng_write(const struct dng *dng, const char *path) {
    return write_dng(dng, fopen(path, "wb"));
}

unsigned char *dng_bytes(const struct dng *dng, size_t *length) {
    char *bytes = NULL;
    if (write_dng(dng, open_memstream(&bytes, length)))
        return (unsigned char *)bytes;
    free(bytes);
    return NULL;
}
