#include "support/lossless_jpeg.h"

#include <stdlib.h>

/* How many Huffman codes have each length, and the difference sizes that they stand for. Some codes are long, so that
 * a decoder's slow path runs too. */
static const uint8_t code_counts[16] = {0, 1, 4, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0};
static const uint8_t code_sizes[17] = {6, 5, 7, 4, 8, 3, 9, 2, 1, 0, 10, 11, 12, 13, 14, 15, 16};

struct bit_writer {
    FILE *out;
    uint64_t bits;
    int count;
    uint16_t code[17];
    int length[17];
};

static void put_bits(struct bit_writer *writer, unsigned bits, int count) {
    writer->bits = writer->bits << count | (bits & ((1U << count) - 1));
    for (writer->count += count; writer->count >= 8; writer->count -= 8) {
        const int byte = (int)(writer->bits >> (writer->count - 8) & 255);
        putc_unlocked(byte, writer->out);
        if (byte == 255)
            putc_unlocked(0, writer->out);
    }
}

static void put_difference(struct bit_writer *writer, int difference) {
    const int size = difference ? 32 - __builtin_clz((unsigned)abs(difference)) : 0;
    put_bits(writer, writer->code[size], writer->length[size]);
    if (size < 16)
        put_bits(writer, (unsigned)(difference < 0 ? difference - 1 : difference), size);
}

static void put_word(FILE *out, int word) {
    putc(word >> 8, out);
    putc(word & 255, out);
}

static void put_headers(FILE *out, int width, int height, int components, int bits, int predictor) {
    put_word(out, 0xffd8);
    put_word(out, 0xffc3);
    put_word(out, 8 + 3 * components);
    putc(bits, out);
    put_word(out, height);
    put_word(out, width);
    putc(components, out);
    for (int i = 0; i < components; i++)
        fwrite((const uint8_t[]){(uint8_t)i, 0x11, 0}, 1, 3, out);
    put_word(out, 0xffc4);
    put_word(out, 3 + 16 + 17);
    putc(0, out);
    fwrite(code_counts, 1, sizeof code_counts, out);
    fwrite(code_sizes, 1, sizeof code_sizes, out);
    put_word(out, 0xffda);
    put_word(out, 6 + 2 * components);
    putc(components, out);
    for (int i = 0; i < components; i++)
        put_word(out, i << 8);
    putc(predictor, out);
    put_word(out, 0);
}

static int predict(int predictor, int left, int above, int corner) {
    const int predictions[] = {left,
                               above,
                               corner,
                               left + above - corner,
                               left + ((above - corner) >> 1),
                               above + ((left - corner) >> 1),
                               (left + above) >> 1};
    return predictions[predictor - 1];
}

void lossless_jpeg_write(FILE *out, const uint16_t *samples, int width, int height, int components, int bits,
                         int predictor) {
    struct bit_writer writer = {.out = out};
    for (int length = 1, code = 0, next = 0; length <= 16; length++, code *= 2)
        for (int i = 0; i < code_counts[length - 1]; i++, next++) {
            writer.code[code_sizes[next]] = (uint16_t)code++;
            writer.length[code_sizes[next]] = length;
        }
    put_headers(out, width, height, components, bits, predictor);
    const int row = width * components;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < row; x++) {
            const uint16_t *at = samples + (size_t)y * row + x;
            int prediction;
            if (x < components)
                prediction = y ? at[-row] : 1 << (bits - 1);
            else
                prediction = y ? predict(predictor, at[-components], at[-row], at[-row - components]) : at[-components];
            put_difference(&writer, (int16_t)(*at - prediction));
        }
    put_bits(&writer, 255, (8 - writer.count) % 8);
    put_word(out, 0xffd9);
}
