/* A wide blur is computed at every few pixels only, and a cubic B-spline fills in the rest. */

enum { RETINEX_MAX_SCALES = 3 };

/* Along one axis: output i is the blur at input i * step + origin. */
struct retinex_blur_uniforms {
    int step, origin, reach;
    int weights; /* in data: the centre's, then each distance's */
};

struct retinex_spread_uniforms {
    int step;
};

struct retinex_uniforms {
    int scales;
    int steps[RETINEX_MAX_SCALES]; /* pixel rows from one row of each blur to the next */
    float log_min, log_gain, strength, chroma;
};

#ifdef __OPENCL_VERSION__
#include "pass.cl"

INLINE vfloat retinex_light(vfloat lightness) {
    return vclamp(lightness, 0.0f, 1e9f); /* a product of three stays finite */
}

PASS(retinex_columns, struct retinex_blur_uniforms) {
    global const float *centre = address(in0, 0, x, y * u->step + u->origin), *weights = data + u->weights;
    vfloat sum = vmax(load_floats(centre), 0.0f) * weights[0];
    ROLLED for (int i = 1; i <= u->reach; i++) {
        const int offset = i * in0.at.stride;
        sum += (vmax(load_floats(centre - offset), 0.0f) + vmax(load_floats(centre + offset), 0.0f)) * weights[i];
    }
    store(out, 0, x, y, sum);
}

PASS(retinex_rows, struct retinex_blur_uniforms) {
    global const float *centre = address(in0, 0, x * u->step + u->origin, y), *weights = data + u->weights;
    vfloat sum;
    if (u->step == 1) {
        sum = load_floats(centre) * weights[0];
        ROLLED for (int i = 1; i <= u->reach; i++) {
            sum += (load_floats(centre - i) + load_floats(centre + i)) * weights[i];
        }
    } else {
        const int last = in0.at.x + in0.at.width - 1 - u->reach - (x * u->step + u->origin);
        const vint lanes = vclamp_int(lanes_from(0) * u->step, 0, last);
        sum = 0.0f;
        ROLLED for (int i = -u->reach; i <= u->reach; i++) {
            sum += gather_floats(centre + i, lanes) * weights[i < 0 ? -i : i];
        }
    }
    store(out, 0, x, y, sum);
}

/* At `t` of the way from b to c. */
INLINE vfloat retinex_spline(vfloat a, vfloat b, vfloat c, vfloat d, vfloat t) {
    const vfloat s = 1.0f - t, t3 = t * t * t * (1.0f / 6), s3 = s * s * s * (1.0f / 6);
    return (a * s3 + b * (2.0f / 3 - t * t + 3.0f * t3)) + (c * (2.0f / 3 - s * s + 3.0f * s3) + d * t3);
}

PASS(retinex_spread, struct retinex_spread_uniforms) {
    const float inverse = 1.0f / (float)u->step;
    const vint node = to_vint((to_vfloat(lanes_from(x)) + 0.5f) * inverse);
    const vint first = vclamp_int(node - 1 - in0.at.x, 0, in0.at.width - 4);
    global const float *row = address(in0, 0, in0.at.x, y);
    store(out, 0, x, y,
          retinex_spline(gather_floats(row, first), gather_floats(row + 1, first), gather_floats(row + 2, first),
                         gather_floats(row + 3, first), to_vfloat(lanes_from(x) - node * u->step) * inverse));
}

/* 1 + B. */
INLINE vfloat retinex_surround(image blur, int step, int x, int y) {
    const int node = y / step;
    vfloat value = load(blur, 0, x, node);
    if (step > 1)
        value = retinex_spline(load(blur, 0, x, node - 1), value, load(blur, 0, x, node + 1),
                               load(blur, 0, x, node + 2), (float)(y - node * step) / (float)step);
    return 1.0f + 2.55f * retinex_light(value);
}

INLINE vfloat retinex_room(vfloat v) {
    return vmax(vmin(v, 1.0f - v), 0.0f);
}

PASS(retinex_apply, struct retinex_uniforms) {
    const vfloat lightness = load(in0, 0, x, y), a = load(in0, 1, x, y), b = load(in0, 2, x, y);
    const vfloat centre = 1.0f + 2.55f * retinex_light(lightness), first = retinex_surround(in1, u->steps[0], x, y);
    vfloat centres = centre, surrounds = first;
    if (u->scales > 1) {
        centres *= centre;
        surrounds *= retinex_surround(in2, u->steps[1], x, y);
    }
    if (u->scales > 2) {
        centres *= centre;
        surrounds *= retinex_surround(in3, u->steps[2], x, y);
    }
    const vfloat contrast = vlog2(centres / surrounds) * (M_LN2_F / (float)u->scales);
    const vfloat result = vclamp((first + 19.0f) * (1.0f / 128) * ((contrast - u->log_min) * u->log_gain), 0.0f, 1.0f);

    const vfloat before = retinex_room(lightness * 0.01f), after = retinex_room(result);
    const vfloat most = vmax(200.0f * after / vsqrt(vmax(a * a + b * b, 1e-12f)), 1.0f);
    const vfloat wanted = vmin((after + 0.1f) * (2.0f * before + 1.0f) / (before + 0.05f), most);
    const vfloat gain = vmix(1.0f, wanted, u->chroma * u->strength);
    store(out, 0, x, y, lightness * (1.0f - u->strength) + result * (100.0f * u->strength));
    store(out, 1, x, y, a * gain);
    store(out, 2, x, y, b * gain);
}
#endif
