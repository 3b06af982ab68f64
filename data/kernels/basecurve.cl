#include "curve.cl"

struct basecurve_uniforms {
    struct curve curve;
};

#ifdef __OPENCL_VERSION__
#include "point.cl"

POINT(basecurve) {
    curve_apply(&u->curve, data, tables, p, 3);
}
#endif
