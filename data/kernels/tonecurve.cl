#include "curve.cl"

struct tonecurve_uniforms {
    struct curve curve; /* on L itself */
};

#ifdef __OPENCL_VERSION__
#include "point.cl"

POINT(tonecurve) {
    const vfloat before = p[0], after = curve_at(&u->curve, data, tables, before);
    const vfloat scale = before > 0.01f ? after / before : (vfloat)1.0f;
    p[0] = after;
    p[1] *= scale;
    p[2] *= scale;
}
#endif
