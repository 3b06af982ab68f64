#include "kernels/rawprepare.cl"
#include "pipe/builder.h"

static rawdev_status plan(struct rd_builder *builder, const struct rd_value *values) {
    (void)values;
    const struct rd_source *source = builder->source;
    const float black = source->black.cell[0];
    const struct rawprepare_uniforms uniforms = {black, 1 / (source->white[0] - black)};
    rd_add_point(builder, &uniforms, sizeof uniforms);
    builder->stage.frame = source->frame;
    return RAWDEV_OK;
}

const struct rd_module rd_module_rawprepare = {
    .name = "rawprepare",
    .help = "Scales the sensor's counts so that black is 0 and white is 1.",
    .reads = RD_SPACE_SENSOR,
    .writes = RD_SPACE_SENSOR,
    .required = true,
    .has_point = true,
    .plan = plan,
};
