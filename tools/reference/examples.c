#include "examples.h"

#include <string.h>

#include "base/numbers.h"

static const struct example examples[] = {
    {"rawprepare", {"rawprepare.gainmap=true"}, {"rawprepare.gainmap=false"}, SHADED},
    {"hotpixels", {"hotpixels=on"}, .subject = STUCK_SITES, 3, 40, 20},
    {"whitebalance", {"whitebalance.temperature=4000"}},
    {"demosaic", {"demosaic.method=default"}, {"demosaic.method=fast"}, PLAIN, 4, 20, 122},
    {"exposure", {"exposure.ev=1"}},
    {"highlights", {"highlights.mode=reconstruct"}, {"exposure.ev=-2", "highlights.mode=clip"}, OVEREXPOSED},
    {"denoise", {"denoise=on"}, .subject = NOISY, 2, 20, 40},
    {"lens", {"lens=on"}, .subject = DISTORTED},
    {"orientation", {"orientation.mode=3"}},
    {"clipping", {"clipping.angle=6", "clipping.keystone_y=0.2"}},
    {"resize", {"resize.width=150"}},
    {"basecurve", {"basecurve=on"}, {"basecurve=off"}},
    {"macc", {"macc.saturation=0 0 0 0.5 1 1.2 1.2 1 0.5 0 0 0 0 0 0 0"}},
    {"colorin", {"colorin.blue_mapping=true"}, {"colorin.blue_mapping=false"}, PLAIN, 3, 170, 70},
    {"cameralook", {"cameralook=on"}, .subject = WITH_PREVIEW},
    {"bilateral", {"bilateral.sigma_s=3", "bilateral.sigma_v=12"}, .subject = NOISY, 2, 20, 40},
    {"retinex", {"retinex.scales=15 80", "retinex.log_min=-1", "retinex.log_max=1"}},
    {"tonecurve", {"tonecurve.points=0:0 0.35:0.2 0.7:0.75 1:1"}},
    {"colorcorrection",
     {"colorcorrection.saturation=0.6", "colorcorrection.b_base=-25", "colorcorrection.b_scale=0.7"}},
    {"sharpen", {"sharpen.amount=2"}, {"sharpen=off"}, PLAIN, 3, 100, 60},
    {"colorout", {"colorout.profile=prophoto"}},
    {"lut3d", {"lut3d.file=faded.cube"}},
    {"sobel", {"sobel=on"}},
};

const struct example *example_of(const char *module) {
    for (int i = 0; i < RD_COUNT(examples); i++)
        if (strcmp(examples[i].module, module) == 0)
            return &examples[i];
    return NULL;
}
