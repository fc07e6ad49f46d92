/* A batch is encoded where the CPU's would run: on the queue's thread, or on one that waits for it.
 * So a command that the host must do can simply wait for the GPU, and no commit does. Making the
 * GPU wait for the host, on a shared event, would run into its watchdog. */
#include "backends/metal/queue.h"

#include "backends/cpu/runner.h"
#include "backends/cpu/timer.h"
#include "backends/metal/dispatch.h"
#include "backends/metal/linalg/linalg.h"
#include "backends/metal/linalg/mps.h"
#include "backends/metal/texture.h"
#include "backends/metal/transfer.h"
#include "base/clock.h"

#include <math.h>
#include <stdlib.h>

typedef struct metal_queue {
    metal_encoder encoder;
    batch_runner runner;
    double busy_until; /* the end of the completed work; it is the completing thread's */
} metal_queue;

static ingot_status encode_copy(metal_encoder *encoder, const command *work) {
    const copy_command *copy = &work->copy;
    if (copy->texture) {
        return metal_copy_pixels(encoder, work);
    }
    byte_rows to = {metal_place_of(work, copy->destination), copy->destination_pitch};
    byte_rows from = {metal_place_of(work, copy->source), copy->source_pitch};
    return metal_copy_rows(encoder, to, from, copy->row_bytes, copy->rows);
}

static void encode_all(metal_encoder *encoder, const command *commands);

static ingot_status encode(metal_encoder *encoder, const command *work) {
    switch (work->kind) {
    case COMMAND_COPY:
        return encode_copy(encoder, work);
    case COMMAND_FILL:
        return metal_fill(encoder, metal_place_of(work, work->fill.destination), work->fill.value,
                          work->fill.bytes);
    case COMMAND_DISPATCH:
        return metal_dispatch(encoder, work);
    case COMMAND_MARK:
        /* Metal times whole command buffers. */
        metal_flush(encoder);
        return metal_add_step(
            encoder, (metal_step){.kind = STEP_MARK, .work = work, .start = clock_seconds()});
    case COMMAND_REPLAY:
        encode_all(encoder, work->replay.commands);
        break;
    case COMMAND_PRODUCT:
    case COMMAND_CHOLESKY:
    case COMMAND_SOLVE:
    case COMMAND_LOGDET:
        return metal_linalg(encoder, work);
    }
    return INGOT_OK;
}

/* A failure waits its turn, since the GPU may yet report an earlier one. */
static void encode_all(metal_encoder *encoder, const command *commands) {
    for (const command *work = commands; work; work = work->next) {
        void *pool = apple.pool_push();
        ingot_status status = encode(encoder, work);
        if (status != INGOT_OK) {
            bool noted = metal_add_step(encoder, (metal_step){.kind = STEP_FAILURE}) == INGOT_OK;
            failure_keep(noted ? &encoder->last_step->failed : &encoder->batch->failed, status);
        }
        apple.pool_pop(pool);
    }
}

static void encode_batch(void *context, command_batch *batch) {
    metal_encoder *encoder = context;
    encoder->batch = batch;
    encoder->last_step = NULL;
    void *pool = apple.pool_push();
    encode_all(encoder, batch->commands);
    metal_flush(encoder);
    apple.pool_pop(pool);
}

ingot_status metal_create_queue(void *device, void **created) {
    metal_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        return FAIL_NO_MEMORY("a queue");
    }
    void *pool = apple.pool_push();
    queue->encoder.device = device;
    queue->encoder.queue = mtl_new_queue(queue->encoder.device->gpu);
    apple.pool_pop(pool);
    if (!queue->encoder.queue) {
        free(queue);
        return FAIL(INGOT_ERROR_DEVICE, "Metal made no queue");
    }
    runner_open(&queue->runner, encode_batch, &queue->encoder);
    *created = queue;
    return INGOT_OK;
}

void metal_destroy_queue(void *native) {
    metal_queue *queue = native;
    metal_encoder *encoder = &queue->encoder;
    runner_close(&queue->runner);
    void *pool = apple.pool_push();
    mps_cache_free(encoder->mps);
    for (int i = 0; i < WORKSPACE_COUNT; i++) {
        ns_release(encoder->workspaces[i].buffer);
    }
    ns_release(encoder->committed);
    ns_release(encoder->queue);
    apple.pool_pop(pool);
    free(queue);
}

void metal_submit(void *native, command_batch *batch, bool awaited) {
    runner_submit(&((metal_queue *)native)->runner, batch, awaited);
}

/* Gives each command buffer's step its times. False if one has not ended. */
static bool have_ended(metal_step *steps, bool block) {
    for (metal_step *step = steps; step; step = step->next) {
        if (step->kind != STEP_GPU) {
            continue;
        }
        if (block) {
            mtl_wait(step->object);
        } else if (mtl_status(step->object) < MTL_STATUS_COMPLETED) {
            return false;
        }
        step->start = mtl_start_time(step->object);
        step->end = mtl_end_time(step->object);
    }
    return true;
}

/* A timer starts with the work after its mark, and stops with the work before. */
static void set_mark(const metal_queue *queue, const metal_step *step) {
    cpu_timer *timer = step->work->mark.timer;
    if (step->work->mark.mark == TIMER_STOP) {
        timer->marks[TIMER_STOP] = fmax(queue->busy_until, timer->marks[TIMER_START]);
        return;
    }
    const metal_step *next = step->next;
    while (next && next->kind != STEP_GPU && next->kind != STEP_HOST) {
        next = next->next;
    }
    timer->marks[TIMER_START] = fmax(queue->busy_until, (next ? next : step)->start);
}

static ingot_status read_verdict(const metal_step *step) {
    const void *contents = mtl_contents(step->object);
    return step->work->kind == COMMAND_DISPATCH
               ? metal_dispatch_verdict(&step->work->dispatch, contents)
               : cholesky_failure(contents, step->work->cholesky.factor.batch);
}

static ingot_status finish_step(metal_queue *queue, metal_step *step) {
    queue->busy_until = fmax(queue->busy_until, step->end);
    switch (step->kind) {
    case STEP_GPU:
        return metal_outcome(step->object);
    case STEP_MARK:
        set_mark(queue, step);
        break;
    case STEP_VERDICT:
        return read_verdict(step);
    case STEP_FAILURE:
        return failure_raise(&step->failed);
    case STEP_HOST:
        break;
    }
    return INGOT_OK;
}

bool metal_complete(void *native, command_batch *batch, bool block) {
    metal_queue *queue = native;
    if (!runner_complete(&queue->runner, batch, block)) {
        return false;
    }
    void *pool = apple.pool_push();
    bool ended = have_ended(batch->native, block);
    for (metal_step *step = batch->native; ended && step; step = step->next) {
        failure_keep(&batch->failed, finish_step(queue, step));
        ns_release(step->object);
    }
    apple.pool_pop(pool);
    return ended;
}
