/* A full-colour image: its DNG, and how near a developed picture comes to it. */
#pragma once

#include <stdbool.h>

#include "support/dng.h"

struct sampling {
    const char *pattern;
    double noise, shot_noise; /* in 8-bit levels */
    bool clamps;              /* noisy values, to 0..255 */
};

struct truth {
    int width, height;
    unsigned char *rgb; /* the caller frees it */
    struct sampling sampling;
};

/* Linear RGB. Its centre is the DNG's, but some programs trim a few pixels all round. */
struct developed {
    int width, height;
    float *rgb; /* the caller frees it */
};

/* Prints the message and returns false. */
bool complain(const char *subject, const char *message);

bool read_truth(const char *path, struct truth *truth);
/* It points at `truth`. */
struct dng truth_dng(const struct truth *truth);
/* In dB. The picture is at least as large as the truth. */
double psnr(const struct truth *truth, const struct developed *developed);

/* Runs a shell command that develops the DNG "$1" into "$2", a 16-bit TIFF with the sRGB curve. */
bool develop_with_command(char *command, const struct truth *truth, struct developed *developed);
