struct rawprepare_uniforms {
    float black, scale;
};

#ifdef __OPENCL_VERSION__
#include "point.cl"

POINT(rawprepare) {
    UNROLL for (int c = 0; c < 4; c++) p[c] = (p[c] - u->black) * u->scale;
}
#endif
