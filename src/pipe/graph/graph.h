/* The graph that modules add their work to. It is plain data, built without a device.
 *
 * The functions here do not report failure. It sticks to the graph, which is checked after each module, and what they
 * return meanwhile is safe to pass on. Adding the same work twice gives the same node, so outputs share what they have
 * in common. */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "pipe/graph/image.h"
#include "pipe/graph/module.h"
#include "pipe/graph/node.h"

struct rd_graph {
    /* For modules to read: */
    const struct rd_source *source;
    const struct rd_outline *outline;
    const struct rd_instance *instance; /* the one being planned */
    const struct rd_image *thumbnail;   /* if its module wants that */
    struct rd_error *error;
    struct rd_warnings *warnings;
    bool is_unfused; /* point functions get a launch each, and the demosaic takes on none of them */

    struct rd_node *nodes; /* from 1 to `last` */
    int last;
    struct rd_text data, tables;
    struct rd_text blocks;    /* where each distinct part of those two lies */
    struct rd_hash step_data; /* of all that the present module has added to them */
    struct rd_arena arena;
    struct rd_shared_list *shared;
    rawdev_status failure;
};

/* Applies the POINT function of that name to the image. It must not read its position. */
void rd_add_point(struct rd_graph *graph, struct rd_image *image, const char *function, const void *uniforms,
                  size_t size);
/* The same for one that reads its position, and `aux` if that is not NULL. */
void rd_add_positional_point(struct rd_graph *graph, struct rd_image *image, const char *function, const void *uniforms,
                             size_t size, const struct rd_input *aux);

/* Returns the pass's node. Where the pass leaves its size open, it has that of `like`. Beyond its border a mosaic keeps
 * its pattern, and anything else repeats its edge. */
int rd_add_pass(struct rd_graph *graph, const struct rd_image *like, const struct rd_pass *pass);
/* Makes `node` the image's pixels, with its size and planes. Clear the pattern first if it is no longer a mosaic. */
void rd_continue_from(struct rd_graph *graph, struct rd_image *image, int node);
/* Says that a whole pass and the strips both need all of a costly node. It is then kept, if memory is plentiful. */
void rd_read_twice(struct rd_graph *graph, int node);

/* Returns a node with the samples as floats. `key` stands for their content. */
int rd_add_source(struct rd_graph *graph, struct rd_samples samples, int width, int height, int planes,
                  struct rd_hash key);

/* These two copy pixels exactly, and mostly cost nothing. `orientation` is 1..8, as in EXIF. */
void rd_crop(struct rd_graph *graph, struct rd_image *image, struct rd_rect keep);
void rd_orient(struct rd_graph *graph, struct rd_image *image, int orientation);
/* Whatever resamples an image says where a point of the result lies in its input. */
void rd_add_mapping(struct rd_graph *graph, struct rd_image *image,
                    void (*to_input)(const void *context, double point[2]), const void *context);

/* Arrays that this module's kernels read in order, at `data + offset`; returns the offset, which is never 0. A vector
 * may reach beyond their end. */
int rd_add_data(struct rd_graph *graph, const void *bytes, size_t size);
/* A look-up table of `count` floats, for table_pair or table_quad. */
int rd_add_table(struct rd_graph *graph, const float *values, size_t count);
/* Host memory that lasts as long as the graph: a copy of `bytes`, or zeros if that is NULL. NULL on failure. */
void *rd_keep(struct rd_graph *graph, const void *bytes, size_t size);
/* Takes over a result of rd_memo_share, until the graph is freed. False on failure, when it is released at once. */
bool rd_keep_shared(struct rd_graph *graph, const struct rd_text *shared);

/* For src/pipe. `extra` are bytes beyond the node's fields that its pixels depend on. */
int rd_add_node(struct rd_graph *graph, const struct rd_image *like, struct rd_node node, const void *extra,
                size_t size);
void rd_graph_free(struct rd_graph *graph);
