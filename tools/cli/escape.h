/* Text from users and files stays text, in JSON and on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* With its quotes; NULL is null. A byte that is not UTF-8 becomes U+FFFD. */
void put_json_string(FILE *out, const char *text);
/* Control characters, and bytes that are not UTF-8, become \xNN. */
void put_printable(FILE *out, const char *text, bool keep_newlines);

/* Each writes `,"key":value`. */
void put_json_text(FILE *out, const char *key, const char *text);
void put_json_number(FILE *out, const char *key, double number);
void put_json_bool(FILE *out, const char *key, bool value);
