/* Plans the demosaic of any repeating pattern: linear filters designed for it, and on three colours a blend of
 * horizontal and vertical ones that is then refined. */
#include "iop/demosaic.h"

enum { MAX_SIDE = 2 * PATTERN_MARGIN + 1 };

static const struct rd_filter_model undirected = {1, 1, 1, 1};
static const struct rd_filter_model directed[2] = {{0.15, 1, 0.15, 1}, {1, 0.15, 1, 0.15}};

/* Least-squares fits, rounded, on small crops of Kodak and McMaster images and of reduced raws. Hue is smooth in grey
 * areas, while in saturated ones the colours share less of their detail. */
const struct refine_gains rd_bayer_refine_gains[2] = {{{1.15F, 0.9F}, {0, -1.15F}, {1.5F, 0.2F}, {0, 0.2F}},
                                                      {{-0.2F, 0.8F}, {1.35F, -0.7F}, {0.3F, 0.55F}, {0, 0.35F}}};
const struct refine_gains rd_pattern_refine_gains[3][2] = {
    {{{-0.05F, 0.75F}, {1.5F, -0.4F}, {0.75F, 1}, {0, 0.05F}},
     {{0.15F, 0.7F}, {1.25F, 0.15F}, {0.6F, 0.8F}, {0, 0.2F}}},
    {{{1.3F, 0.15F}, {-0.45F, 0.35F}, {1.3F, 0.1F}, {0, 0.15F}}, {{0.35F, 0.2F}, {1, 0.35F}, {0.8F, 0.2F}, {0, 0.15F}}},
    {{{0.1F, -0.1F}, {0.55F, 0.1F}, {0.55F, 0}, {0, 0.1F}}, {{0, 0}, {1, -0.2F}, {0.3F, 0}, {0, 0.05F}}}};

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

static int add_refinement(struct rd_builder *builder, int picture, struct pattern_layout layout, int neighbours,
                          const struct refine_gains gains[2], bool is_last) {
    const float *limits = builder->stage.saturation;
    const struct refine_uniforms uniforms = {layout, neighbours, {limits[0], limits[1], limits[2]}, gains[0], gains[1]};
    return rd_add_pass(builder, &(struct rd_pass){.kernel = "pattern_refine",
                                                  .inputs = {{picture, .halo_x = 2, .halo_y = 2}},
                                                  .planes = 3,
                                                  .unbounded = !is_last,
                                                  RD_UNIFORMS(uniforms)});
}

int rd_demosaic_refine_bayer(struct rd_builder *builder, int picture) {
    return add_refinement(builder, picture, add_layout(builder), ALL_NEIGHBOURS, rd_bayer_refine_gains, true);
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
    const struct pattern_layout layout = add_layout(builder);
    const struct filter_uniforms uniforms = {
        layout, reach, cover, add_weights(builder, reach, is_directed ? directed : &undirected, filters)};
    const char *linear = colors == 4 ? "pattern_linear_four" : "pattern_linear";
    int picture = rd_add_pass(builder, &(struct rd_pass){.kernel = is_directed ? "pattern_directed" : linear,
                                                         .inputs = {{mosaic, .halo_x = reach, .halo_y = reach}},
                                                         .planes = filters * colors,
                                                         .unbounded = is_directed,
                                                         RD_UNIFORMS(uniforms)});
    if (!is_directed)
        return picture;
    picture = add_blend(builder, picture);
    const int rounds = is_best ? 3 : 1;
    for (int i = 0; i < rounds; i++)
        picture = add_refinement(builder, picture, layout, is_best ? ALL_NEIGHBOURS : NEAR_NEIGHBOURS,
                                 rd_pattern_refine_gains[i], i == rounds - 1);
    return picture;
}
