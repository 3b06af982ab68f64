/* The plan: a graph with its outputs, whose point functions and moves are fused into passes. */
#pragma once

#include "pipe/graph/graph.h"

/* What one output should be. The instances are in the pipe's order, those that are off included. */
struct rd_request {
    const struct rd_instance *instances;
    int count;
    const rawdev_view *view;
    struct rd_pixel_format format;
    const struct rd_instance *map_from; /* for a gain map, the first that works at the map's size; else NULL */
    bool is_full_map;                   /* that size is the picture's */
};

struct rd_output {
    struct rd_image image; /* its node is the output's own */
    struct rd_rect region;
    struct rd_pixel_format format;
};

struct rd_plan {
    struct rd_graph graph;
    struct rd_output *outputs;
    int output_count;
};

/* A plan is made in three steps, and needs rd_plan_free whatever their outcome. */
rawdev_status rd_plan_begin(const struct rd_source *source, int output_count, struct rd_warnings *warnings,
                            struct rd_error *error, struct rd_plan **plan);
/* Once for each output. `image` is what the first instance receives, usually rd_sensor_image. */
rawdev_status rd_plan_add_output(struct rd_plan *plan, struct rd_image image, const struct rd_request *request);
rawdev_status rd_plan_finish(struct rd_plan *plan);
/* For a finished plan, which may yet move to a device that cannot take them. */
void rd_plan_take_shortcuts(struct rd_plan *plan, bool take);
void rd_plan_free(struct rd_plan *plan);

/* The source as the sensor delivered it. */
struct rd_image rd_sensor_image(struct rd_graph *graph);

/* The steps of the above. */
rawdev_status rd_develop(struct rd_graph *graph, const struct rd_request *request, struct rd_image *image);
rawdev_status rd_view_region(const rawdev_view *view, const struct rd_image *image, struct rd_rect *region,
                             struct rd_error *error);
rawdev_status rd_plan_deliver(struct rd_plan *plan, struct rd_image image, struct rd_rect region,
                              struct rd_pixel_format format);
rawdev_status rd_fuse(struct rd_graph *graph);
