#include "pipe/builder.h"

enum { MODE };
enum { MODE_AUTO, MODE_NONE };

static const struct rd_param params[] = {
    [MODE] = {"mode", RAWDEV_PARAM_CHOICE, "auto",
              .choices = RD_CHOICES("auto", "none", "1", "2", "3", "4", "5", "6", "7", "8"),
              .help = "The file's orientation, none, or an EXIF orientation."},
};

static rawdev_status plan(struct rd_builder *builder, const struct rd_value *values) {
    const int mode = values[MODE].choice;
    if (mode != MODE_NONE)
        rd_orient(builder, mode == MODE_AUTO ? builder->source->orientation : mode - MODE_NONE);
    return RAWDEV_OK;
}

const struct rd_module rd_module_orientation = {
    .name = "orientation",
    .help = "Turns the picture upright, without resampling.",
    .reads = RD_SPACE_CAMERA,
    .writes = RD_SPACE_CAMERA,
    RD_PARAMS(params),
    .plan = plan,
};
