#include "pipe/plan/plan.h"

#include <stdlib.h>
#include <string.h>

#include "image/camera.h"
#include "kernels/lib/border.cl"

rawdev_status rd_plan_begin(const struct rd_source *source, int output_count, struct rd_warnings *warnings,
                            struct rd_error *error, struct rd_plan **plan) {
    *plan = calloc(1, sizeof **plan);
    if (!*plan)
        return rd_fail_memory(error);
    struct rd_graph *graph = &(*plan)->graph;
    *graph = (struct rd_graph){source, .error = error, .warnings = warnings};
    (*plan)->outputs = rd_keep(graph, NULL, output_count * sizeof(struct rd_output));
    rd_sensor_image(graph); /* so that the graph is never empty */
    return graph->failure;
}

struct rd_image rd_sensor_image(struct rd_graph *graph) {
    const struct rd_source *source = graph->source;
    struct rd_image image = {
        .pattern = source->pattern,
        .color = {RD_SPACE_SENSOR, rd_sensor_to_xyz(source, (const double[]){1, 1, 1, 1})},
        .levels = {.saturation = {1, 1, 1, 1}, .range = 1, .gains = {1, 1, 1, 1}},
        .place = {.scale = 1,
                  .step = {1, 1},
                  .to_sensor = rd_matrix_diagonal(RD_ONES),
                  .to_fractions = rd_scale_and_shift(1.0 / source->width, 1.0 / source->height, 0, 0)}};
    for (int c = 0; c < 4; c++)
        image.levels.clip_counts[c] = source->saturation[c];
    const struct rd_samples samples = {source->samples, source->stride, source->is_float, source->channels};
    const int node = rd_add_source(graph, samples, source->width, source->height,
                                   source->pattern.width ? 1 : source->colors, (struct rd_hash){source->id});
    if (node) {
        image.sites.source = graph->nodes[node].pass.inputs[0].node;
        rd_continue_from(graph, &image, node);
    }
    return image;
}

rawdev_status rd_view_region(const rawdev_view *view, const struct rd_image *image, struct rd_rect *region,
                             struct rd_error *error) {
    struct rd_rect r = {view->x, view->y, view->width, view->height};
    if (rd_rect_equal(r, (struct rd_rect){0}))
        r = (struct rd_rect){0, 0, image->width, image->height};
    *region = r;
    if (rd_rect_empty(r) || r.x < 0 || r.y < 0 || r.x > image->width - r.width || r.y > image->height - r.height)
        return rd_fail(error, RAWDEV_ERROR_ARGUMENT, "the region %d,%d,%d,%d does not lie in the %dx%d picture", r.x,
                       r.y, r.width, r.height, image->width, image->height);
    return RAWDEV_OK;
}

rawdev_status rd_plan_deliver(struct rd_plan *plan, struct rd_image image, struct rd_rect region,
                              struct rd_pixel_format format) {
    struct rd_node output = {RD_NODE_OUTPUT, {"pack", {{image.node}}}, .format = format};
    if (!output.format.channels)
        output.format.channels = image.planes == 1 ? 1 : 3;
    image.node = rd_add_node(&plan->graph, &image, output, &plan->output_count, sizeof plan->output_count);
    plan->outputs[plan->output_count++] = (struct rd_output){image, region, output.format};
    return plan->graph.failure;
}

rawdev_status rd_plan_add_output(struct rd_plan *plan, struct rd_image image, const struct rd_request *request) {
    struct rd_rect region;
    RD_TRY(rd_develop(&plan->graph, request, &image));
    RD_TRY(rd_view_region(request->view, &image, &region, plan->graph.error));
    return rd_plan_deliver(plan, image, region, request->format);
}

/* Drops the nodes that no output depends on. `number` is scratch space, and ends up with each node's new number. */
static void drop_unused(struct rd_graph *graph, int *number) {
    for (int i = graph->last; i > 0; i--) {
        number[i] |= graph->nodes[i].kind == RD_NODE_OUTPUT;
        for (int k = 0; k < MAX_INPUTS && number[i]; k++)
            number[graph->nodes[i].pass.inputs[k].node] = 1;
    }
    int kept = number[0] = 0;
    for (int i = 1; i <= graph->last; i++) {
        if (!number[i])
            continue;
        number[i] = ++kept;
        graph->nodes[kept] = graph->nodes[i];
        struct rd_pass *pass = &graph->nodes[kept].pass;
        for (int k = 0; k < MAX_INPUTS; k++) {
            pass->inputs[k].node = number[pass->inputs[k].node];
            pass->shortcut.inputs[k].node = number[pass->shortcut.inputs[k].node];
        }
    }
    graph->last = kept;
}

static rawdev_status prune(struct rd_plan *plan) {
    int *number = rd_keep(&plan->graph, NULL, (plan->graph.last + 1) * sizeof *number);
    if (number)
        drop_unused(&plan->graph, number);
    for (int i = 0; number && i < plan->output_count; i++)
        plan->outputs[i].image.node = number[plan->outputs[i].image.node];
    return plan->graph.failure;
}

rawdev_status rd_plan_finish(struct rd_plan *plan) {
    struct rd_graph *graph = &plan->graph;
    RD_TRY(prune(plan)); /* a reader that is itself unused must not prevent fusion */
    RD_TRY(rd_fuse(graph));
    RD_TRY(prune(plan));
    for (struct rd_node *node = graph->nodes + 1; node <= graph->nodes + graph->last; node++) {
        const struct rd_pass *pass = &node->pass;
        const struct border_uniforms border = {pass->width, pass->height, pass->planes, node->period_x, node->period_y};
        node->border_uniforms = rd_add_data(graph, &border, sizeof border);
        for (const struct rd_input *input = pass->inputs; input < pass->inputs + MAX_INPUTS; input++) {
            int *widest = &graph->nodes[input->node].widest_read;
            *widest = rd_max(*widest, pass->cell_width * rd_max(input->times, 1));
        }
    }
    rd_add_table(graph, NULL, 0); /* a device needs a table to bind */
    return graph->failure;
}

void rd_plan_take_shortcuts(struct rd_plan *plan, bool take) {
    for (struct rd_node *node = plan->graph.nodes + 1; node <= plan->graph.nodes + plan->graph.last; node++) {
        struct rd_pass *pass = &node->pass;
        if (!pass->shortcut.kernel || node->takes_shortcut == take)
            continue;
        const struct rd_shortcut other = pass->shortcut;
        pass->shortcut.kernel = pass->kernel;
        memcpy(pass->shortcut.inputs, pass->inputs, sizeof pass->inputs);
        node->label = pass->kernel = other.kernel;
        memcpy(pass->inputs, other.inputs, sizeof pass->inputs);
        node->takes_shortcut = take;
    }
}

void rd_plan_free(struct rd_plan *plan) {
    if (plan)
        rd_graph_free(&plan->graph);
    free(plan);
}
