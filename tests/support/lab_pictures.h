/* Lab pictures on which an approximate filter is measured against the exact one. */
#pragma once

#include "support/picture.h"

/* The test scene, with a little noise. */
struct picture lab_scene(int width, int height);
/* Flat blocks, thin lines and single pixels, with steps of every height from 0 to the whole range. */
struct picture lab_edges(int width, int height);
/* A part of a developed sample, at full size. Skips the test without it. */
struct picture lab_sample(const char *name, struct rd_rect part);

struct lab_error {
    double squares[3];
    int count;
};

void add_lab_error(struct lab_error *error, const float actual[3], const double expected[3]);
/* The worst channel's PSNR, for a peak of 100. */
double lab_decibels(struct lab_error error);
