/* Fills the part of a buffer that lies beyond its image's border. Both C and OpenCL C include this. */
#include "kernels/lib/mirror.cl"

struct border_uniforms {
    int width, height, planes, period_x, period_y;
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/pass.cl"

/* Where a row has many work-items, each fills one of its missing pixels. */
KERNEL(fill_border) {
    const struct border_uniforms u = *(global const struct border_uniforms *)(data + launch.uniforms);
    const image out = OUTPUT;
    const int from_y = border_source(y, u.height, u.period_y);
    const int left = from_y == y ? max(-out.at.x, 0) : out.at.width;
    const int right = from_y == y ? max(out.at.x + out.at.width - u.width, 0) : 0;
    const int first = CPU_FORM ? 0 : (int)get_global_id(0);
    ROLLED for (int i = first; i < left + right && (CPU_FORM || i == first); i++) {
        const int x = i < left ? out.at.x + i : u.width + i - left;
        const int from_x = border_source(x, u.width, u.period_x);
        ROLLED for (int plane = 0; plane < u.planes; plane++) {
            *address(out, plane, x, y) = *address(out, plane, from_x, from_y);
        }
    }
}
#endif
