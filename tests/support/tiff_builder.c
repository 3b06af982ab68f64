#include "support/tiff_builder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const size_t type_sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8};

unsigned char *tag_encode(unsigned char *at, enum tag_type type, double value, bool big_endian) {
    if (type == TAG_RATIONAL || type == TAG_SRATIONAL) {
        double denominator = 1;
        while (denominator < 1e8 && fabs(value) * denominator < 2e8 &&
               fabs(value * denominator - round(value * denominator)) > 1e-9)
            denominator *= 10;
        at = tag_encode(at, TAG_LONG, round(value * denominator), big_endian);
        return tag_encode(at, TAG_LONG, denominator, big_endian);
    }
    uint64_t bits;
    if (type == TAG_DOUBLE) {
        memcpy(&bits, &value, sizeof bits);
    } else if (type == TAG_FLOAT) {
        uint32_t narrow;
        memcpy(&narrow, &(float){(float)value}, sizeof narrow);
        bits = narrow;
    } else {
        bits = (uint64_t)(int64_t)value;
    }
    const size_t size = type_sizes[type];
    for (size_t i = 0; i < size; i++)
        at[big_endian ? size - 1 - i : i] = (unsigned char)(bits >> 8 * i);
    return at + size;
}

/* Entries stay sorted by tag. The bytes are padded to a multiple of 4. */
static unsigned char *add_entry(struct tag_directory *directory, int tag, enum tag_type type, size_t count) {
    int index = 0;
    while (index < directory->count && directory->entries[index].tag < tag)
        index++;
    struct tag_entry *entry = &directory->entries[index];
    if (index < directory->count && entry->tag == tag)
        free(entry->bytes);
    else
        memmove(entry + 1, entry, (size_t)(directory->count++ - index) * sizeof *entry);
    const size_t length = (count * type_sizes[type] + 3) / 4 * 4;
    *entry = (struct tag_entry){tag, type, count, length, calloc(length, 1)};
    if (!entry->bytes)
        abort();
    return entry->bytes;
}

void tag_numbers(struct tag_directory *directory, int tag, enum tag_type type, const double *values, size_t count) {
    unsigned char *at = count ? add_entry(directory, tag, type, count) : NULL;
    for (size_t i = 0; i < count; i++)
        at = tag_encode(at, type, values[i], directory->big_endian);
}

void tag_bytes(struct tag_directory *directory, int tag, enum tag_type type, const void *bytes, size_t length) {
    if (length)
        memcpy(add_entry(directory, tag, type, length), bytes, length);
}

void tag_text(struct tag_directory *directory, int tag, const char *text) {
    if (text)
        tag_bytes(directory, tag, TAG_ASCII, text, strlen(text) + 1);
}

bool tag_remove(struct tag_directory *directory, int tag) {
    for (int i = 0; i < directory->count; i++)
        if (directory->entries[i].tag == tag) {
            struct tag_entry *entry = &directory->entries[i];
            free(entry->bytes);
            memmove(entry, entry + 1, (size_t)(--directory->count - i) * sizeof *entry);
            return true;
        }
    return false;
}

/* With two bytes of padding, which keep the values aligned. */
static size_t table_length(const struct tag_directory *directory) {
    return 8 + 12 * (size_t)directory->count;
}

size_t tag_directory_length(const struct tag_directory *directory) {
    size_t length = directory->count ? table_length(directory) : 0;
    for (int i = 0; i < directory->count; i++)
        if (directory->entries[i].length > 4)
            length += directory->entries[i].length;
    return length;
}

void tag_directory_write(struct tag_directory *directory, size_t offset, FILE *out) {
    if (!directory->count)
        return;
    const bool big = directory->big_endian;
    unsigned char table[8 + 12 * sizeof directory->entries / sizeof directory->entries[0]] = {0};
    unsigned char *at = tag_encode(table, TAG_SHORT, directory->count, big);
    offset += table_length(directory);
    for (int i = 0; i < directory->count; i++, at += 4) {
        const struct tag_entry *entry = &directory->entries[i];
        at = tag_encode(at, TAG_SHORT, entry->tag, big);
        at = tag_encode(at, TAG_SHORT, entry->type, big);
        at = tag_encode(at, TAG_LONG, (double)entry->count, big);
        if (entry->length > 4) {
            tag_encode(at, TAG_LONG, (double)offset, big);
            offset += entry->length;
        } else {
            memcpy(at, entry->bytes, 4);
        }
    }
    fwrite(table, 1, table_length(directory), out);
    for (int i = 0; i < directory->count; i++) {
        if (directory->entries[i].length > 4)
            fwrite(directory->entries[i].bytes, 1, directory->entries[i].length, out);
        free(directory->entries[i].bytes);
    }
    directory->count = 0;
}
