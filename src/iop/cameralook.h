#pragma once

#include "pipe/builder.h"

/* Whether cameralook has a look to apply in this plan, and so takes the base curve's place. */
rawdev_status rd_cameralook_applies(const struct rd_builder *builder, bool *applies);
