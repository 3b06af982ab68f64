#include "pipe/run/needs.h"

enum { MAX_LANES = 16 };

struct rd_need rd_node_need(const struct rd_node *node, struct rd_rect asked) {
    const struct rd_pass *pass = &node->pass;
    int left = asked.x, top = asked.y, right = asked.x + asked.width, bottom = asked.y + asked.height;
    if (!pass->unbounded) {
        rd_inside_span(&left, &right, pass->width, node->period_x);
        rd_inside_span(&top, &bottom, pass->height, node->period_y);
    }
    const int across = pass->cell_width, down = pass->cell_height;
    const struct rd_rect computed =
        rd_rect_between(rd_floor_div(left, across) * across, rd_floor_div(top, down) * down,
                        rd_ceil_div(right, across) * across, rd_ceil_div(bottom, down) * down);
    const struct rd_need need = {rd_rect_union(asked, computed), computed};
    /* All of the held border is filled, so what rounding added to it needs its sources too. */
    const bool is_patterned = !pass->unbounded && (node->period_x > 1 || node->period_y > 1);
    return is_patterned && !rd_rect_equal(need.held, asked) ? rd_node_need(node, need.held) : need;
}

void rd_spread_needs(const struct rd_graph *graph, const bool *resident, struct rd_need *needs) {
    for (int i = graph->last; i > 0; i--) {
        const struct rd_node *node = &graph->nodes[i];
        if (!rd_rect_empty(needs[i].held) && !(resident && resident[i]))
            needs[i] = rd_node_need(node, needs[i].held);
        if (rd_rect_empty(needs[i].computed))
            continue;
        for (const struct rd_input *input = node->pass.inputs; input < node->pass.inputs + MAX_INPUTS; input++)
            if (input->node)
                needs[input->node].held =
                    rd_rect_union(needs[input->node].held, rd_input_footprint(input, needs[i].computed));
    }
}

const struct rd_need *rd_whole_needs(struct rd_plan *plan) {
    struct rd_need *needs;
    if (!RD_TAKE_ARRAY(&plan->graph.arena, needs, plan->graph.last + 1))
        return NULL;
    for (int i = 0; i < plan->output_count; i++)
        needs[plan->outputs[i].image.node].computed = plan->outputs[i].region;
    rd_spread_needs(&plan->graph, NULL, needs);
    return needs;
}

size_t rd_element_bytes(const struct rd_node *node) {
    return node->kind == RD_NODE_SOURCE && !node->samples.is_float ? sizeof(uint16_t) : sizeof(float);
}

size_t rd_node_pixel_bytes(const struct rd_node *node) {
    if (node->kind == RD_NODE_OUTPUT)
        return rd_pixel_bytes(node->format);
    return rd_element_bytes(node) * (size_t)(node->kind == RD_NODE_SOURCE ? node->samples.channels : node->pass.planes);
}

/* An odd number of cache lines, so that rows and planes fall in different sets of the cache. */
static size_t odd_lines(size_t elements) {
    return ((elements + 15) / 16 | 1) * 16;
}

size_t rd_overreach(const struct rd_node *node) {
    return rd_max(2 * MAX_LANES * node->widest_read, 2 * VECTOR_SPAN);
}

size_t rd_place(const struct rd_node *node, struct rd_need need, struct placement *at) {
    const struct rd_pass *pass = &node->pass;
    const struct rd_rect held = need.held;
    const bool is_source = node->kind == RD_NODE_SOURCE;
    const size_t stride = odd_lines(is_source ? (size_t)held.width * node->samples.channels
                                              : (size_t)held.width + (size_t)MAX_LANES * pass->cell_width);
    const size_t plane_stride = odd_lines(stride * held.height);
    const int offset = rd_modulo(held.x - need.computed.x, 16); /* stores start on a line */
    *at = (struct placement){held.x, held.y, held.width, held.height, offset, (int)stride, (int)plane_stride};
    return (offset + plane_stride * (is_source ? 1 : pass->planes) + rd_overreach(node)) * rd_element_bytes(node);
}

size_t rd_need_bytes(const struct rd_node *node, struct rd_need need) {
    return rd_rect_empty(need.held) ? 0 : rd_place(node, need, &(struct placement){0});
}

double rd_estimate_ms(const struct rd_graph *graph, const struct rd_need *whole_needs) {
    const double ns_per_byte = 0.15; /* as the benchmark has it */
    double ns = 0;
    for (int i = 1; i <= graph->last; i++)
        ns += (double)whole_needs[i].computed.width * whole_needs[i].computed.height *
              (graph->nodes[i].pass.effort + ns_per_byte * (double)rd_node_pixel_bytes(&graph->nodes[i]));
    return ns * 1e-6;
}
