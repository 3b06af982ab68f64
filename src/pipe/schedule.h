/* How a plan is cut into tiles and given buffers. Plain data too, made from a few numbers about the device. */
#pragma once

#include "pipe/needs.h"

enum { RD_MAX_WORKERS = 16, RD_MAX_SLOTS = 32 };

struct rd_machine {
    size_t budget;       /* for all buffers */
    size_t max_buffer;   /* for one */
    size_t working_set;  /* a worker is slower if its buffers are larger than this */
    double launch_bytes; /* a launch costs as much as writing this many bytes */
    double row_bytes;    /* and so does each row of it */
    int workers;         /* bands in flight */
    int tile;            /* if not 0, the side of a tile */
};

/* One sweep of tiles that computes an area of a node. A band is a row of tiles. */
struct rd_phase {
    int target;
    struct rd_need area;
    int tile_width, tile_height;
    int workers;
    unsigned char slot[RD_MAX_NODES]; /* which of a worker's buffers holds each node */
    size_t slot_bytes[RD_MAX_SLOTS];
    size_t band_bytes;
};

struct rd_schedule {
    bool resident[RD_MAX_NODES]; /* kept whole, between phases */
    struct rd_phase phases[RD_MAX_NODES];
    int phase_count; /* the last phase is the output's */
    size_t peak_bytes;
};

rawdev_status rd_schedule_plan(const struct rd_plan *plan, const struct rd_machine *machine,
                               struct rd_schedule *schedule, struct rd_error *error);

static inline int rd_phase_bands(const struct rd_phase *phase) {
    return rd_ceil_div(phase->area.computed.height, phase->tile_height);
}

static inline int rd_phase_columns(const struct rd_phase *phase) {
    return rd_ceil_div(phase->area.computed.width, phase->tile_width);
}

static inline struct rd_rect rd_phase_tile(const struct rd_phase *phase, int band, int column) {
    const struct rd_rect area = phase->area.computed;
    return rd_rect_intersect(area,
                             (struct rd_rect){area.x + column * phase->tile_width, area.y + band * phase->tile_height,
                                              phase->tile_width, phase->tile_height});
}

/* Appends the plan and its schedule, for people. */
void rd_explain_plan(const struct rd_plan *plan, const struct rd_schedule *schedule, struct rd_text *text);
