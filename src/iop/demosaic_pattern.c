/* Plans the demosaic of any repeating pattern: linear filters designed for it, and on three colours a blend of
 * horizontal and vertical ones that is then refined. */
#include "iop/demosaic.h"

enum { MAX_SIDE = 2 * PATTERN_MARGIN + 1 };

static const struct rd_filter_model undirected = {1, 1, 1, 1};
static const struct rd_filter_model directed[2] = {{0.15, 1, 0.15, 1}, {1, 0.15, 1, 0.15}};

/* Least-squares fits, rounded, on Kodak and McMaster images and on reduced raws; for the full refinements also on other
 * photographs, and on copies with a lens's blur and colour fringes. A row is a term, and a column a cue. */
const struct refine_gains rd_refine_gains[] = {
    [RD_REFINE_PATTERN_QUICKLY] = {{{-0.05F, 0.8F}, {1.5F, -1.9F}, {0.75F, 0.25F}, {0, 0.05F}},
                                   {{0.15F, 0.55F}, {1.25F, -1.1F}, {0.6F, 0.2F}, {0, 0.2F}}},
    [RD_REFINE_PATTERN_FULLY] = {{{0.73F, -0.05F, -0.75F, 0.07F},
                                  {-0.04F, -0.49F, 0.88F, -0.24F},
                                  {1.53F, 0.38F, -1.16F, -1.45F},
                                  {0.11F, -0.06F, 0.05F, -0.28F},
                                  {-0.25F, 1.02F, 0.64F, 0.4F},
                                  {0.55F, -0.66F, -0.47F, -0.64F},
                                  {0.07F, 0.06F, 0.32F, 0.06F}},
                                 {{0.44F, -0.18F, -0.27F, -0.19F},
                                  {0.47F, -0.25F, 0.35F, -0.52F},
                                  {0.78F, 0.13F, -0.4F, -0.83F},
                                  {0.12F, 0.09F, -0.11F, -0.23F},
                                  {0.04F, 0.53F, 0.58F, 0.67F},
                                  {0.48F, -0.34F, -0.66F, -0.83F},
                                  {0.08F, 0.17F, 0.08F, -0.03F}}},
    [RD_REFINE_BAYER_FULLY] = {{{0.9F, -0.19F, -0.75F, -0.9F},
                                {0.26F, -0.9F, 0.63F, 0.21F},
                                {1.73F, -0.34F, -1.64F, -0.55F},
                                {0.19F, 0.02F, 0.08F, -0.32F},
                                {0.25F, 1.52F, -1.33F, -0.16F},
                                {0.06F, -0.6F, 0.29F, -0.14F},
                                {0, 0.13F, 0.2F, -0.06F}},
                               {{-0.38F, 0.37F, 0.94F, -0.13F},
                                {1.2F, -0.6F, -0.84F, -1.04F},
                                {0.52F, 0.61F, -0.82F, -0.47F},
                                {0.05F, 0.23F, 0.16F, -0.14F},
                                {0.38F, 0.34F, -0.01F, 0.51F},
                                {0.16F, -0.08F, -0.47F, -0.55F},
                                {-0.05F, 0.12F, 0.34F, -0.01F}}}};

/* Whether every site has a sample of every colour within `reach` along each axis, and within that squared distance. */
static bool covers(const struct rd_pattern *pattern, int colors, int reach, int squared_distance) {
    const int side = 2 * reach + 1;
    for (int site = 0; site < pattern->width * pattern->height; site++) {
        unsigned seen = 0;
        for (int tap = 0; tap < side * side; tap++) {
            const int dx = tap % side - reach, dy = tap / side - reach;
            if (dx * dx + dy * dy <= squared_distance)
                seen |= 1U << rd_pattern_color(pattern, site % pattern->width + dx, site / pattern->width + dy);
        }
        if (seen != (1U << colors) - 1)
            return false;
    }
    return true;
}

int rd_pattern_cover(const struct rd_pattern *pattern, int colors) {
    for (int reach = 1; reach <= PATTERN_MARGIN; reach++) {
        if (covers(pattern, colors, reach, 2 * reach * reach))
            return reach;
    }
    return 0;
}

static struct pattern_layout add_layout(struct rd_builder *builder) {
    const struct rd_pattern *pattern = &builder->stage.pattern;
    float colors[(RD_MAX_PATTERN + 2 * PATTERN_MARGIN) * (RD_MAX_PATTERN + 2 * PATTERN_MARGIN + PATTERN_LANES)];
    const int stride = pattern->width + 2 * PATTERN_MARGIN + PATTERN_LANES;
    const int count = stride * (pattern->height + 2 * PATTERN_MARGIN);
    for (int i = 0; i < count; i++)
        colors[i] = (float)rd_pattern_color(pattern, i % stride - PATTERN_MARGIN, i / stride - PATTERN_MARGIN);
    return (struct pattern_layout){pattern->width, pattern->height,
                                   rd_add_data(builder, colors, (size_t)count * sizeof *colors), stride};
}

static int add_weights(struct rd_builder *builder, int reach, const struct rd_filter_model *models, int filters) {
    const struct rd_pattern *pattern = &builder->stage.pattern;
    const int colors = builder->source->colors, missing = colors - 1;
    const int taps = (2 * reach + 1) * (2 * reach + 1), length = pattern->width + PATTERN_LANES;
    const size_t size = sizeof(float) * pattern->height * taps * filters * missing * length;
    float *table = rd_keep(builder, NULL, size);
    if (!table)
        return 0;
    for (int i = 0; i < pattern->width * pattern->height * filters; i++) {
        const int filter = i % filters, x = i / filters % pattern->width, y = i / filters / pattern->width;
        double weights[MAX_SIDE * MAX_SIDE][4] = {0};
        rd_design_filters(pattern, colors, x, y, reach, &models[filter], weights);
        for (int j = 0; j < taps * missing; j++) {
            const int tap = j / missing, m = j % missing;
            float *row = table + (size_t)(((y * taps + tap) * filters + filter) * missing + m) * length;
            for (int column = x; column < length; column += pattern->width)
                row[column] = (float)weights[tap][m < pattern->color[y][x] ? m : m + 1];
        }
    }
    return rd_add_data(builder, table, size);
}

int rd_demosaic_refine(struct rd_builder *builder, int picture, enum rd_refinement kind, bool is_last) {
    const float *limits = builder->stage.saturation;
    const bool is_quick = kind == RD_REFINE_PATTERN_QUICKLY;
    const struct refine_uniforms uniforms = {add_layout(builder),
                                             is_quick ? NEAR_NEIGHBOURS : ALL_NEIGHBOURS,
                                             {limits[0], limits[1], limits[2]},
                                             rd_refine_gains[kind]};
    return rd_add_pass(builder, &(struct rd_pass){.kernel = is_quick ? "refine_quickly" : "refine_fully",
                                                  .inputs = {{picture, .halo_x = 2, .halo_y = 2}},
                                                  .planes = 3,
                                                  .unbounded = !is_last,
                                                  RD_UNIFORMS(uniforms)});
}

static int add_blend(struct rd_builder *builder, int pair) {
    const int roughness = rd_add_pass(builder, &(struct rd_pass){.kernel = "pattern_roughness",
                                                                 .inputs = {{pair, .halo_x = 1, .halo_y = 1}},
                                                                 .planes = 2,
                                                                 .unbounded = true});
    return rd_add_pass(builder, &(struct rd_pass){.kernel = "pattern_blend",
                                                  .inputs = {{pair}, {roughness, .halo_x = 1, .halo_y = 1}},
                                                  .planes = 3,
                                                  .unbounded = true});
}

int rd_demosaic_pattern(struct rd_builder *builder, int mosaic, enum rd_demosaic_method method) {
    const struct rd_pattern *pattern = &builder->stage.pattern;
    const int colors = builder->source->colors, cover = rd_pattern_cover(pattern, colors);
    const bool is_best = method == RD_DEMOSAIC_BEST;
    /* Refinement needs each colour among a site's near neighbours. */
    const bool is_directed = method != RD_DEMOSAIC_FAST && colors == 3 && covers(pattern, colors, 2, 4);
    const int reach = rd_max(cover, method != RD_DEMOSAIC_FAST && !is_directed ? 3 : 2);
    const int filters = is_directed ? 2 : 1;
    const struct filter_uniforms uniforms = {
        add_layout(builder), reach, cover, add_weights(builder, reach, is_directed ? directed : &undirected, filters)};
    const char *linear = colors == 4 ? "pattern_linear_four" : "pattern_linear";
    int picture = rd_add_pass(builder, &(struct rd_pass){.kernel = is_directed ? "pattern_directed" : linear,
                                                         .inputs = {{mosaic, .halo_x = reach, .halo_y = reach}},
                                                         .planes = filters * colors,
                                                         .unbounded = is_directed,
                                                         RD_UNIFORMS(uniforms)});
    if (!is_directed)
        return picture;
    picture = rd_demosaic_refine(builder, add_blend(builder, picture), RD_REFINE_PATTERN_QUICKLY, !is_best);
    return is_best ? rd_demosaic_refine(builder, picture, RD_REFINE_PATTERN_FULLY, true) : picture;
}
