#include "curve.cl"

struct basecurve_uniforms {
    struct curve curve;
};

#ifdef __OPENCL_VERSION__
#include "lab.cl"
#include "point.cl"

POINT(basecurve) {
    FOR_CHANNELS(c) p[c] = curve_at(&u->curve, data, tables, p[c]);
}
#endif
