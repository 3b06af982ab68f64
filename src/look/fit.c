#include "look/fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "color/memo.h"
#include "look/solve.h"

static const double largest_miss = 10;

static rawdev_status fit_between(const struct rd_miniature *sensor, const struct rd_miniature *preview, int orientation,
                                 struct rd_look_fit *fit, struct rd_error *error) {
    fit->problem = "the file's embedded JPEG does not match its picture";
    struct rd_alignment alignment;
    RD_TRY(rd_align(sensor, preview, orientation, &alignment, error));
    if (!alignment.matches)
        return RAWDEV_OK;
    struct rd_swatches swatches;
    RD_TRY(rd_gather_swatches(&alignment, &swatches, error));
    double miss;
    RD_TRY(rd_solve_look(&alignment, &swatches, &fit->look, &miss, error));
    if (swatches.count && miss <= largest_miss)
        fit->problem = NULL;
    for (int i = 0; i < RD_LOOK_LENGTH; i++)
        fit->look.numbers[i] = round(fit->look.numbers[i] * 1000) / 1000 + 0.0; /* never -0 */
    return RAWDEV_OK;
}

static rawdev_status fit_afresh(const struct rd_source *source, struct rd_look_fit *fit, struct rd_error *error) {
    struct rd_miniature sensor = {0}, preview;
    rawdev_status status = rd_preview_miniature(source, &preview, &fit->problem, error);
    if (status == RAWDEV_OK && !fit->problem)
        status = rd_sensor_miniature(source, &sensor, error);
    if (status == RAWDEV_OK && !fit->problem)
        status = fit_between(&sensor, &preview, source->orientation, fit, error);
    free(sensor.pixels);
    free(preview.pixels);
    return status;
}

rawdev_status rd_fit_look(const struct rd_source *source, struct rd_look_fit *fit, struct rd_error *error) {
    *fit = (struct rd_look_fit){0};
    struct rd_text key = {0}, known = {0};
    rd_text_printf(&key, "camera look %llu", (unsigned long long)source->id);
    rawdev_status status = RAWDEV_OK;
    if (source->id && rd_memo_recall(&key, &known)) {
        memcpy(fit, known.bytes, sizeof *fit);
    } else {
        status = fit_afresh(source, fit, error);
        if (status == RAWDEV_OK && source->id)
            rd_memo_keep(&key, fit, sizeof *fit);
    }
    rd_text_free(&key);
    rd_text_free(&known);
    return status;
}
