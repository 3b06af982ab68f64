#include "escape.h"

#include <math.h>

/* Reads one character and returns its length. `code` is -1 for a byte that is not UTF-8. */
static int next_character(const char *text, long *code) {
    static const long least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)text;
    const int length = at[0] >= 0xf8 ? 0 : at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : at[0] >= 0xc0 ? 2 : 0;
    *code = at[0] < 0x80 ? at[0] : -1;
    if (length == 0)
        return 1;
    long value = at[0] & (0x7f >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (at[i] & 0x3f);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 1;
    *code = value;
    return length;
}

static bool is_control(long code) {
    return code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
}

void put_json_string(FILE *out, const char *text) {
    if (!text) {
        fputs("null", out);
        return;
    }
    fputc('"', out);
    while (*text) {
        long code;
        const int length = next_character(text, &code);
        if (code == '"' || code == '\\' || code == '\n')
            fprintf(out, "\\%c", code == '\n' ? 'n' : *text);
        else if (is_control(code))
            fprintf(out, "\\u%04lx", code < 0 ? 0xfffd : code);
        else
            fwrite(text, 1, (size_t)length, out);
        text += length;
    }
    fputc('"', out);
}

void put_printable(FILE *out, const char *text, bool keep_newlines) {
    while (*text) {
        long code;
        const int length = next_character(text, &code);
        const bool plain = !is_control(code) || (keep_newlines && code == '\n');
        for (int i = 0; i < length; i++, text++) {
            if (plain)
                fputc(*text, out);
            else
                fprintf(out, "\\x%02x", (unsigned char)*text);
        }
    }
}

void put_json_text(FILE *out, const char *key, const char *text) {
    fprintf(out, ",\"%s\":", key);
    put_json_string(out, text);
}

void put_json_number(FILE *out, const char *key, double number) {
    if (isfinite(number))
        fprintf(out, ",\"%s\":%.12g", key, number);
    else
        put_json_text(out, key, NULL);
}

void put_json_bool(FILE *out, const char *key, bool value) {
    fprintf(out, ",\"%s\":%s", key, value ? "true" : "false");
}
