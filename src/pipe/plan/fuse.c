/* Fusion: gathers each run of point functions and moves into one launch of a chain kernel, so that the pixels go
 * through memory once. The last node of a run becomes that launch, and the others are left without a reader. */
#include <string.h>

#include "cl/kernel_files.h"
#include "pipe/plan/plan.h"

/* The run that ends at a node. */
struct run {
    int readers; /* of that node */
    int first;   /* the run's first node */
    int steps, aux_count;
    bool is_fixed;  /* it reads positions or a source's samples, so no orientation can move ahead of it */
    bool continues; /* into the node's one reader */
};

static bool is_chained(const struct rd_node *node) {
    return node->kind != RD_NODE_PASS && node->kind != RD_NODE_SOURCE;
}

static bool orients(const struct rd_node *node) {
    return node->kind == RD_NODE_MOVE && (node->from.xx != 1 || node->from.yy != 1);
}

static void extend_run(const struct rd_node *nodes, int index, bool fuse, struct run *runs) {
    const struct rd_node *node = &nodes[index], *input = &nodes[node->pass.inputs[0].node];
    struct run *run = &runs[index], *before = &runs[node->pass.inputs[0].node];
    const int aux_count = !!node->pass.inputs[1].node + !!node->pass.inputs[2].node;
    before->continues = is_chained(input) && before->readers == 1 && (fuse || !before->steps) &&
                        before->aux_count + aux_count < MAX_INPUTS && !(orients(node) && before->is_fixed);
    const struct run start = {.first = index, .is_fixed = input->kind == RD_NODE_SOURCE};
    const struct run *so_far = before->continues ? before : &start;
    *run = (struct run){run->readers, so_far->first, so_far->steps + (node->kind == RD_NODE_POINT),
                        so_far->aux_count + aux_count, so_far->is_fixed || node->is_positional};
}

static struct rd_rect permuted_footprint(const void *context, struct rd_rect r) {
    const struct permutation *m = context;
    const int last_x = r.x + r.width - 1, last_y = r.y + r.height - 1;
    const struct rd_rect first = {m->x0 + m->xx * r.x + m->xy * r.y, m->y0 + m->yx * r.x + m->yy * r.y, 1, 1};
    const struct rd_rect last = {m->x0 + m->xx * last_x + m->xy * last_y, m->y0 + m->yx * last_x + m->yy * last_y, 1,
                                 1};
    return rd_rect_union(first, last);
}

/* `later` leads from the launch's coordinates to those of a move's result, and `m` from there to its input. */
static struct permutation compose(struct permutation m, struct permutation later) {
    return (struct permutation){m.x0 + m.xx * later.x0 + m.xy * later.y0, m.xx * later.xx + m.xy * later.yx,
                                m.xx * later.xy + m.xy * later.yy,        m.y0 + m.yx * later.x0 + m.yy * later.y0,
                                m.yx * later.xx + m.yy * later.yx,        m.yx * later.xy + m.yy * later.yy};
}

/* A step's further input, seen across the crops that follow the step. */
struct shifted_input {
    struct rd_input input;
    int dx, dy;
};

static struct rd_rect shifted_footprint(const void *context, struct rd_rect r) {
    const struct shifted_input *shifted = context;
    return rd_input_footprint(&shifted->input,
                              (struct rd_rect){r.x + shifted->dx, r.y + shifted->dy, r.width, r.height});
}

/* A launch, while it is put together from the run's end backward. */
struct chain {
    struct rd_graph *graph;
    struct rd_pass pass;
    struct chain_uniforms uniforms;
    int aux_count;
    bool is_common; /* the smaller of the two chain kernels has all of its steps */
};

/* Returns its number among the launch's inputs. */
static int add_aux(struct chain *chain, struct rd_input input) {
    if (!input.node)
        return 0;
    const struct shifted_input shifted = {input, chain->uniforms.from.x0, chain->uniforms.from.y0};
    chain->pass.inputs[++chain->aux_count] = (struct rd_input){
        input.node, .footprint = shifted_footprint, .context = rd_keep(chain->graph, &shifted, sizeof shifted)};
    return chain->aux_count;
}

static rawdev_status describe_step(struct chain *chain, const struct rd_node *node, struct chain_step *step) {
    int function = 0;
    while (rd_point_functions[function].name && strcmp(rd_point_functions[function].name, node->pass.kernel) != 0)
        function++;
    if (!rd_point_functions[function].name)
        return rd_fail(chain->graph->error, RAWDEV_ERROR_UNSUPPORTED,
                       "%s needs POINT(%s), which no kernel file defines", node->label, node->pass.kernel);
    chain->is_common &= rd_point_functions[function].is_common && !node->mask;
    chain->pass.effort += node->pass.planes * (node->mask ? 0.6 : 0.3);
    *step = (struct chain_step){function, node->uniforms, chain->uniforms.from.x0, chain->uniforms.from.y0,
                                .mask = node->mask};
    step->aux = add_aux(chain, node->pass.inputs[1]);
    step->mask_aux = add_aux(chain, node->pass.inputs[2]);
    return RAWDEV_OK;
}

static void describe_ends(const struct rd_node *input, const struct rd_node *last, struct chain_uniforms *uniforms) {
    static const enum chain_format formats[] = {[RAWDEV_DEPTH_8] = CHAIN_U8,
                                                [RAWDEV_DEPTH_16] = CHAIN_U16,
                                                [RAWDEV_DEPTH_HALF] = CHAIN_HALF,
                                                [RAWDEV_DEPTH_FLOAT] = CHAIN_FLOAT};
    uniforms->planes = last->pass.planes;
    if (input->kind == RD_NODE_SOURCE)
        uniforms->in_format = input->samples.is_float ? CHAIN_FLOAT : CHAIN_U16;
    uniforms->in_channels = input->samples.channels;
    uniforms->out_format = (int)(last->format.planar_ycbcr ? CHAIN_YCBCR : formats[last->format.depth]);
    uniforms->out_channels = last->format.channels;
    uniforms->blue_first = last->format.blue_first;
    uniforms->dither = last->format.dither;
}

/* As "exposure+orient+pack". */
static const char *join_labels(struct rd_graph *graph, int first, int last) {
    char label[200] = "";
    for (int i = last; i >= first && strlen(label) < sizeof label - 1; i = graph->nodes[i].pass.inputs[0].node) {
        const struct rd_node *node = &graph->nodes[i];
        char after[sizeof label];
        memcpy(after, label, sizeof label);
        const struct rd_node *input = &graph->nodes[node->pass.inputs[0].node];
        const bool repeats = i > first && input->kind == RD_NODE_POINT && node->kind == RD_NODE_POINT &&
                             !strcmp(input->label, node->label);
        if ((node->kind != RD_NODE_MOVE || orients(node)) && !repeats)
            rd_format(label, sizeof label, "%s%s%s", orients(node) ? "orient" : node->label, *after ? "+" : "", after);
    }
    return *label ? rd_keep(graph, label, sizeof label) : "copy";
}

static rawdev_status make_chain(struct rd_graph *graph, int last, struct run run) {
    struct rd_node *nodes = graph->nodes;
    struct chain chain = {graph, nodes[last].pass, {.from = {.xx = 1, .yy = 1}, .step_count = run.steps}, 0, true};
    struct chain_step *steps = rd_keep(graph, NULL, run.steps * sizeof *steps);
    RD_TRY(graph->failure);
    memset(chain.pass.inputs, 0, sizeof chain.pass.inputs);
    for (int i = last, step = run.steps; i >= run.first; i = nodes[i].pass.inputs[0].node) {
        if (nodes[i].kind == RD_NODE_MOVE)
            chain.uniforms.from = compose(nodes[i].from, chain.uniforms.from);
        else if (nodes[i].kind == RD_NODE_POINT)
            RD_TRY(describe_step(&chain, &nodes[i], &steps[--step]));
    }
    /* The last steps are the slowest, and hide the most waiting. */
    for (int i = run.steps - 1, fetches = CHAIN_FETCH_OUTPUT; i >= 0 && fetches != CHAIN_FETCH_NOTHING; i--)
        steps[i].fetches = fetches--;
    const int input = nodes[run.first].pass.inputs[0].node;
    describe_ends(&nodes[input], &nodes[last], &chain.uniforms);
    chain.uniforms.steps = rd_add_data(graph, steps, run.steps * sizeof *steps);
    chain.pass.kernel = chain.is_common ? "chain" : "chain_of_any";
    chain.pass.inputs[0] =
        (struct rd_input){input, .footprint = permuted_footprint,
                          .context = rd_keep(graph, &chain.uniforms.from, sizeof chain.uniforms.from)};
    nodes[last].label = join_labels(graph, run.first, last);
    nodes[last].uniforms = rd_add_data(graph, &chain.uniforms, sizeof chain.uniforms);
    nodes[last].pass = chain.pass;
    return graph->failure;
}

rawdev_status rd_fuse(struct rd_graph *graph) {
    struct run *runs = rd_keep(graph, NULL, (graph->last + 1) * sizeof *runs);
    RD_TRY(graph->failure);
    for (int i = 1; i <= graph->last; i++)
        for (int k = 0; k < MAX_INPUTS; k++)
            runs[graph->nodes[i].pass.inputs[k].node].readers++;
    for (int i = 1; i <= graph->last; i++)
        if (is_chained(&graph->nodes[i]))
            extend_run(graph->nodes, i, !graph->is_unfused, runs);
    for (int i = 1; i <= graph->last; i++)
        if (is_chained(&graph->nodes[i]) && !runs[i].continues)
            RD_TRY(make_chain(graph, i, runs[i]));
    return RAWDEV_OK;
}
