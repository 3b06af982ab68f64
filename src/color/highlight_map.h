/* The colour of the brightest unclipped light around each part of a three-colour picture, on a coarse grid. */
#pragma once

#include "io/source.h"

enum { RD_HIGHLIGHT_NODES = 20 };

/* Which channel is near clipping, and which are known to be unclipped with it. */
enum rd_highlight_case { RD_GREEN_BY_BOTH, RD_RED_BY_GREEN, RD_BLUE_BY_GREEN, RD_RED_BY_BLUE, RD_HIGHLIGHT_CASES };

/* Per case: the weighted sums of R, G and B, each from 0 at black to 1 at saturation, and then of the weights. A
 * reading just under the ceiling at the node itself weighs 1. */
struct rd_highlight_node {
    float sums[RD_HIGHLIGHT_CASES][4];
};

/* The outer nodes lie on the edges of the exposed area. White balance and exposure have no part in it. */
struct rd_highlight_map {
    int columns, rows;
    struct rd_highlight_node nodes[RD_HIGHLIGHT_NODES * RD_HIGHLIGHT_NODES];
};

/* Sites above `ceiling`, as a share of saturation, count as clipped. */
void rd_measure_highlights(const struct rd_source *source, float ceiling, struct rd_highlight_map *map);
