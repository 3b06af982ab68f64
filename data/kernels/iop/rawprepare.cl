enum { RAWPREPARE_COEFFICIENTS = 9 };

/* Where a row of the picture finds its gains: `weight` of the way from `offset` to the map's next row. For a
 * polynomial they are 1 at the sites that it covers. */
struct rawprepare_row {
    int offset; /* in data; 0 if the row is not covered */
    float weight;
};

/* A gain map or a polynomial, for one plane. */
struct rawprepare_step {
    int plane;
    int rows, next_row;    /* in data: a rawprepare_row for each of the picture's; from one map row to the next */
    int coefficient_count; /* 0 for a gain map */
    float coefficients[RAWPREPARE_COEFFICIENTS];
};

struct rawprepare_uniforms {
    int planes;
    int width, height; /* of the black levels' repeat */
    /* In data, for each row of the repeat and each plane: black levels and then factors, `run` of each. A run goes on
     * for a vector's length beyond the repeat. */
    int levels, run;
    int row_black, column_black; /* in data; 0 if there are none */
    int steps, step_count;       /* in data */
};

/* A dark frame in counts, or a flat field's gains. */
struct calibrate_uniforms {
    int planes, is_flat;
    float per_count[4];
    float clipped, saturation; /* before, and after */
};

#ifdef __OPENCL_VERSION__
#include "kernels/lib/point.cl"

/* Keeps every later module finite. */
INLINE vfloat rawprepare_tame(vfloat v) {
    return v == v ? vclamp(v, -HIGHEST_LEVEL, HIGHEST_LEVEL) : 0.0f;
}

INLINE int rawprepare_phase(int at, int period) {
    return period <= 2 ? at & (period - 1) : at % period;
}

INLINE vfloat rawprepare_correct(vfloat v, global const struct rawprepare_step *step, global const float *gains,
                                 float weight) {
    if (!step->coefficient_count)
        return v * vmix(load_floats(gains), load_floats(gains + step->next_row), weight);
    vfloat sum = 0.0f;
    ROLLED for (int i = step->coefficient_count - 1; i >= 0; i--) sum = sum * v + step->coefficients[i];
    return load_floats(gains) != 0.0f ? sum : v;
}

COMMON_POINT(rawprepare) {
    global const float *levels =
        data + u->levels + rawprepare_phase(y, u->height) * u->planes * 2 * u->run + rawprepare_phase(x, u->width);
    if (u->planes == 1 && !(u->row_black | u->column_black | u->step_count)) { /* nearly every file */
        p[0] = rawprepare_tame((p[0] - load_floats(levels)) * load_floats(levels + u->run));
        return;
    }
    vfloat offset = 0.0f;
    if (u->row_black)
        offset = data[u->row_black + y];
    if (u->column_black)
        offset += load_floats(data + u->column_black + x);
    UNROLL for (int c = 0; c < 4; c++) if (c < u->planes) {
        const vfloat black = load_floats(levels + 2 * c * u->run) + offset;
        p[c] = rawprepare_tame((p[c] - black) * load_floats(levels + (2 * c + 1) * u->run));
    }
    ROLLED for (int i = 0; i < u->step_count; i++) {
        global const struct rawprepare_step *step = (global const struct rawprepare_step *)(data + u->steps) + i;
        const struct rawprepare_row row = ((global const struct rawprepare_row *)(data + step->rows))[y];
        if (!row.offset)
            continue;
        const int plane = step->plane;
        /* Choosing among values, not places, lets a GPU keep them in registers. */
        const vfloat all[4] = {p[0], p[1], p[2], p[3]};
        vfloat before = all[0];
        UNROLL for (int c = 1; c < 4; c++) before = (vint)c == plane ? all[c] : before;
        const vfloat after = rawprepare_tame(rawprepare_correct(before, step, data + row.offset + x, row.weight));
        UNROLL for (int c = 0; c < 4; c++) p[c] = (vint)c == plane ? after : all[c];
    }
}

/* The frame's noise must not make a clipped site look unclipped. One that falls much further is a hot pixel. */
POINT(calibrate) {
    UNROLL for (int c = 0; c < 4; c++) if (c < u->planes) {
        const vfloat frame = load(aux, c, x, y);
        const vfloat v = rawprepare_tame(u->is_flat ? p[c] * frame : p[c] - frame * u->per_count[c]);
        p[c] = p[c] >= u->clipped && v > 0.8f * u->saturation ? vmax(v, u->saturation) : v;
    }
}
#endif
