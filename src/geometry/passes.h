/* The passes that move pixels. */
#pragma once

#include "pipe/builder.h"

/* Adds what leads from the stage to the picture that builder->geometry describes. */
void rd_apply_geometry(struct rd_builder *builder);

/* Resizes a window of the stage, with anti-aliasing. */
void rd_resample(struct rd_builder *builder, struct rd_window window, const int size[2]);
/* Samples the stage through builder->geometry, for a picture of this size. */
void rd_warp(struct rd_builder *builder, const int size[2]);

/* What a mosaic was reduced to. */
struct rd_reduction {
    int image;           /* 0 if there was none, or it did not set clipped sites apart */
    float saturation[3]; /* the stage's, at the time */
};

/* If `geometry` makes the picture small enough, turns a Bayer stage into full colour at about the final size. The mean
 * of clipped and other sites would escape the repair of highlights, and turn pink: `splits` keeps the two apart until
 * rd_mix_highlights. */
struct rd_reduction rd_reduce_mosaic(struct rd_builder *builder, const struct rd_geometry *geometry, bool splits);
void rd_mix_highlights(struct rd_builder *builder, const struct rd_reduction *reduction);
