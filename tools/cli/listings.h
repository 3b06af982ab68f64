/* Listings that need no input. Those that can fail return the exit status. */
#pragma once

#include <stdbool.h>

void print_help(void);
void print_version(bool json);
void list_modules(bool json);
int list_devices(bool json);
