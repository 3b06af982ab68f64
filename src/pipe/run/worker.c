#include "pipe/run/worker.h"

#include <limits.h>
#include <string.h>

static void free_slots(struct rd_worker *worker) {
    for (int slot = 0; slot < RD_MAX_SLOTS; slot++) {
        rd_buffer_free(worker->slots[slot]);
        worker->slots[slot] = NULL;
    }
}

rawdev_status rd_worker_equip(struct rd_worker *worker, struct rd_device *device, const struct rd_phase *phase) {
    /* Buffers from earlier phases are used again, if the budget has room for their excess. */
    size_t grown = 0;
    for (int slot = 0; slot < RD_MAX_SLOTS; slot++) {
        const size_t held = rd_buffer_bytes(worker->slots[slot]);
        grown += held > phase->slot_bytes[slot] ? held : phase->slot_bytes[slot];
    }
    if (grown > phase->slot_budget)
        free_slots(worker);
    worker->neighbours = phase->workers - 1;
    if (!worker->queue)
        RD_TRY(rd_queue_new(device, &worker->queue, &worker->error));
    for (int slot = 0; slot < RD_MAX_SLOTS; slot++)
        if (phase->slot_bytes[slot])
            RD_TRY(rd_buffer_reserve(device, &worker->slots[slot], phase->slot_bytes[slot], &worker->error));
    return RAWDEV_OK;
}

size_t rd_worker_bytes(const struct rd_worker *worker) {
    size_t bytes = worker->queue ? rd_queue_band_bytes(worker->queue) : 0;
    for (int slot = 0; slot < RD_MAX_SLOTS; slot++)
        bytes += rd_buffer_bytes(worker->slots[slot]);
    return bytes;
}

void rd_worker_release(struct rd_worker *worker) {
    rd_queue_free(worker->queue);
    worker->queue = NULL;
    free_slots(worker);
}

rawdev_status rd_worker_outcome(const struct rd_worker *worker, rawdev_status status, struct rd_error *error) {
    if (status != RAWDEV_OK)
        *error = worker->error;
    return status;
}

rawdev_status rd_job_may_go_on(const struct rd_job *job, struct rd_error *error) {
    const bool cancelled = job->run->cancelled && *job->run->cancelled;
    return cancelled ? rd_fail(error, RAWDEV_ERROR_CANCELLED, "cancelled") : RAWDEV_OK;
}

rawdev_status rd_job_deliver(const struct rd_job *job, const struct rd_phase *phase, int target, const void *rows,
                             int count) {
    struct rd_delivery *delivery = &job->run->deliveries[phase->targets[target].output];
    const rawdev_status status = count && !delivery->pixels ? delivery->rows(delivery->user, rows, count) : RAWDEV_OK;
    if (!(job->run->receiver_failed = status != RAWDEV_OK))
        delivery->rows_delivered += count;
    return status;
}

void rd_job_progress(const struct rd_job *job, const struct rd_phase *phase, int bands) {
    const struct rd_phase *first = rd_first_output(job->schedule),
                          *end = job->schedule->phases + job->schedule->phase_count;
    const double done = (double)(phase - first) + (double)bands / rd_phase_bands(phase);
    if (job->run->progress)
        job->run->progress(job->run->progress_user, done / (double)(end - first));
}

static rawdev_status launch(struct rd_worker *worker, const struct rd_job *job, struct rd_launch *work, int timed_as) {
    work->constants = job->constants;
    work->neighbours = worker->neighbours;
    if (job->run->times) {
        work->ns = &job->run->times[timed_as].ns;
        job->run->times[timed_as].launches++;
    }
    return rd_queue_launch(worker->queue, work, &worker->error);
}

/* The builtin device reads a source where it lies, unless the last lanes of a row could pass the end of its memory. */
static bool read_in_place(const struct rd_node *source, const char *first, struct rd_stored *stored) {
    const struct placement at = stored->at;
    const size_t element = rd_element_bytes(source), stride = source->samples.stride;
    const size_t after = (source->pass.height - at.y - at.height) * stride +
                         (source->pass.width - at.x - at.width) * rd_node_pixel_bytes(source);
    if (after < rd_overreach(source) * element || ((uintptr_t)first | stride) % element ||
        stride / element * at.height > INT_MAX / 2)
        return false;
    *stored = (struct rd_stored){.at = at, .host = first};
    stored->at.stride = (int)(stride / element);
    return true;
}

static rawdev_status upload(struct rd_worker *worker, const struct rd_job *job, const struct rd_node *source,
                            struct rd_buffer *buffer, struct rd_stored *stored) {
    const struct placement at = stored->at;
    const size_t pixel = rd_node_pixel_bytes(source), stride = source->samples.stride;
    const size_t row = at.width * pixel, new_stride = at.stride * rd_element_bytes(source);
    const char *first = (const char *)source->samples.first + at.y * stride + at.x * pixel;
    if (!job->is_builtin)
        return rd_queue_upload(worker->queue, first, stride, row, at.height, buffer, new_stride, &worker->error);
    if (!read_in_place(source, first, stored))
        for (int y = 0; y < at.height; y++)
            memcpy((char *)rd_buffer_memory(buffer) + y * new_stride, first + y * stride, row);
    return RAWDEV_OK;
}

static uint64_t area_bytes(const struct rd_node *node, struct rd_rect area) {
    return (uint64_t)area.width * area.height * rd_node_pixel_bytes(node);
}

static rawdev_status compute(struct rd_worker *worker, const struct rd_job *job, int index) {
    const struct rd_node *node = &job->graph->nodes[index];
    const struct rd_stored *stored = worker->stored;
    const struct rd_rect area = worker->needs[index].computed;
    const int across = node->pass.cell_width, down = node->pass.cell_height;
    struct rd_launch work = {.kernel = node->pass.kernel,
                             .out = stored[index].buffer,
                             .geometry = {area.x / across, area.y / down, area.width / across, area.height / down,
                                          node->uniforms, .out = stored[index].at},
                             .in_groups = node->takes_shortcut,
                             .host_out = stored[index].host};
    for (int k = 0; k < MAX_INPUTS; k++) {
        const struct rd_input *input = &node->pass.inputs[k];
        if (!input->node)
            continue;
        work.in[k] = stored[input->node].buffer;
        work.host_in[k] = stored[input->node].host;
        work.geometry.in[k] = stored[input->node].at;
        if (job->run->times)
            job->run->times[index].bytes +=
                area_bytes(&job->graph->nodes[input->node], rd_input_footprint(input, area));
    }
    if (job->run->times)
        job->run->times[index].bytes += area_bytes(node, area);
    return launch(worker, job, &work, index);
}

static rawdev_status fill_border(struct rd_worker *worker, const struct rd_job *job, int index,
                                 struct rd_stored stored) {
    const struct rd_node *node = &job->graph->nodes[index];
    const struct placement at = stored.at;
    const int top = rd_max(at.y, 0), bottom = rd_min(at.y + at.height, node->pass.height);
    const int sideways = rd_max(-at.x, 0) + rd_max(at.x + at.width - node->pass.width, 0);
    /* Rows, and the pixels that each lacks. */
    const struct rd_rect parts[] = {{0, at.y, at.width, top - at.y},
                                    {0, top, sideways, bottom - top},
                                    {0, bottom, at.width, at.y + at.height - bottom}};
    for (int i = 0; i < RD_COUNT(parts) && !node->pass.unbounded; i++) {
        const int cells = rd_ceil_div(parts[i].width, SPREAD_STEP) * VECTOR_SPAN; /* a work-item each, in any form */
        struct rd_launch work = {.kernel = "fill_border",
                                 .out = stored.buffer,
                                 .geometry = {0, parts[i].y, cells, parts[i].height, node->border_uniforms, .out = at}};
        if (!rd_rect_empty(parts[i]))
            RD_TRY(launch(worker, job, &work, 0));
    }
    return RAWDEV_OK;
}

rawdev_status rd_worker_run_tile(struct rd_worker *worker, const struct rd_job *job, const struct rd_phase *phase,
                                 int band, int column) {
    RD_TRY(rd_job_may_go_on(job, &worker->error));
    rd_tile_needs(job->graph, job->schedule->is_resident, phase, band, column, worker->needs);
    for (int i = 1; i <= job->graph->last; i++) {
        const struct rd_node *node = &job->graph->nodes[i];
        const struct rd_need need = worker->needs[i];
        struct rd_stored *stored = &worker->stored[i];
        if (job->schedule->is_resident[i])
            *stored = job->resident[i];
        if (rd_rect_empty(need.computed))
            continue;
        if (rd_rect_empty(need.held)) {
            RD_TRY(compute(worker, job, i));
            continue;
        }
        struct rd_buffer *buffer = worker->slots[phase->slot[i]];
        stored->buffer = buffer;
        rd_place(node, need, &stored->at);
        if (node->kind == RD_NODE_SOURCE) {
            RD_TRY(upload(worker, job, node, buffer, stored));
        } else {
            RD_TRY(compute(worker, job, i));
            RD_TRY(fill_border(worker, job, i, *stored));
        }
    }
    return RAWDEV_OK;
}

/* Left to right, so that each tile overwrites what its neighbour's last lanes left there. After a failure nothing
 * may still be running, since the caller's memory is about to go. */
static rawdev_status run_tiles(struct rd_worker *worker, const struct rd_job *job, const struct rd_phase *phase,
                               int band) {
    rawdev_status status = RAWDEV_OK;
    for (int column = 0; column < rd_phase_columns(phase) && status == RAWDEV_OK; column++)
        status = rd_worker_run_tile(worker, job, phase, band, column);
    if (status != RAWDEV_OK)
        rd_queue_finish(worker->queue, &(struct rd_error){0});
    return status;
}

rawdev_status rd_worker_run_prepass(struct rd_worker *worker, const struct rd_job *job, const struct rd_phase *phase) {
    for (int band = 0; band < rd_phase_bands(phase); band++) {
        RD_TRY(run_tiles(worker, job, phase, band));
        RD_TRY(rd_queue_finish(worker->queue, &worker->error));
    }
    return RAWDEV_OK;
}

static rawdev_status copy_cached_part(struct rd_worker *worker, const struct rd_job *job, int node) {
    const struct rd_resident *resident = &job->schedule->resident[node];
    if (!resident->cached)
        return RAWDEV_OK;
    const struct rd_rect part = rd_rect_intersect(resident->area.computed, resident->cached->area.computed);
    struct rd_launch work = {.kernel = "copy_plane",
                             .in = {resident->cached->buffer},
                             .out = job->resident[node].buffer,
                             .geometry = {part.x, part.y, part.width, part.height, .in = {resident->cached->at},
                                          .out = job->resident[node].at}};
    for (int plane = 0; plane < job->graph->nodes[node].pass.planes; plane++) {
        RD_TRY(launch(worker, job, &work, 0));
        work.geometry.in[0].offset += work.geometry.in[0].plane_stride;
        work.geometry.out.offset += work.geometry.out.plane_stride;
    }
    return RAWDEV_OK;
}

rawdev_status rd_worker_complete_resident(struct rd_worker *worker, const struct rd_job *job, int node) {
    worker->neighbours = 0;
    rawdev_status status = copy_cached_part(worker, job, node);
    if (status == RAWDEV_OK)
        status = fill_border(worker, job, node, job->resident[node]);
    const rawdev_status finished = rd_queue_finish(worker->queue, &worker->error);
    return status != RAWDEV_OK ? status : finished;
}

static rawdev_status begin_band(struct rd_worker *worker, const struct rd_job *job, const struct rd_phase *phase,
                                int target, int band) {
    const struct rd_target *output = &phase->targets[target];
    const struct rd_delivery *delivery = &job->run->deliveries[output->output];
    const struct rd_rect area = output->area, first = rd_phase_tile(phase, target, band, 0);
    struct rd_rows *rows = &worker->rows[target];
    *rows = (struct rd_rows){delivery->pixels ? (char *)delivery->pixels + (first.y - area.y) * delivery->stride : NULL,
                             delivery->stride, area.width * rd_node_pixel_bytes(&job->graph->nodes[output->node]),
                             first.height};
    struct rd_stored *stored = &worker->stored[output->node];
    size_t stride = 0;
    if (rows->count)
        RD_TRY(rd_queue_begin_band(worker->queue, target, rows, &stored->buffer, &stride, &worker->error));
    stored->at = (struct placement){area.x, first.y, area.width, first.height, .stride = (int)stride};
    return RAWDEV_OK;
}

rawdev_status rd_worker_run_band(struct rd_worker *worker, const struct rd_job *job, const struct rd_phase *phase,
                                 int band) {
    for (int t = 0; t < phase->target_count; t++)
        RD_TRY(begin_band(worker, job, phase, t, band));
    RD_TRY(run_tiles(worker, job, phase, band));
    for (int t = 0; t < phase->target_count; t++)
        if (worker->rows[t].count)
            RD_TRY(rd_queue_end_band(worker->queue, t, &worker->rows[t], &worker->error));
    return RAWDEV_OK;
}
