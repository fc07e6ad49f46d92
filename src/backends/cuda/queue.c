/* A queue is a stream, its own or the program's. A commit lends the shared buffers to the GPU,
 * uploads the batch's values in one copy, and launches its commands. */
#include "backends/cuda/queue.h"

#include "backends/cuda/encode.h"
#include "backends/cuda/kernel.h"
#include "backends/cuda/memory.h"
#include "backends/cuda/values.h"

#include <stdlib.h>

typedef struct cuda_queue {
    cuda_stream stream;
    int64_t service_count; /* how much of the device's service stream it has followed */
    ledger book;
    span_set used;
    span_set written;
    value_store values;
} cuda_queue;

/* A batch's `native`. */
typedef struct cuda_batch {
    CUevent ended; /* NULL if the batch is the stream's last */
    uint64_t statuses;
    size_t status_bytes;
    bool borrowed; /* shared buffers */
} cuda_batch;

static ingot_status create_queue(cuda_device *device, const CUstream *borrowed, void **created) {
    cuda_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        return FAIL_NO_MEMORY("a queue");
    }
    cuda_enter(device);
    ingot_status status =
        cuda_leave(borrowed ? cuda_stream_borrow(device, *borrowed, &queue->stream)
                            : cuda_stream_open(device, false, &queue->stream));
    device->stream_queue_count += queue->stream.borrowed;
    ledger_open(device->shared, &queue->book);
    if (status != INGOT_OK) {
        cuda_destroy_queue(queue);
        return status;
    }
    *created = queue;
    return INGOT_OK;
}

ingot_status cuda_create_queue(void *device, void **created) {
    return create_queue(device, NULL, created);
}

ingot_status cuda_create_queue_on_stream(void *device, void *stream, void **created) {
    return create_queue(device, &(CUstream){stream}, created);
}

void cuda_destroy_queue(void *native) {
    cuda_queue *queue = native;
    cuda_device *device = queue->stream.device;
    ledger_close(device->shared, &queue->book);
    cuda_enter(device);
    if (queue->stream.borrowed) {
        /* The program may have destroyed the stream, with launches still in it. */
        cuda.cuCtxSynchronize();
        device->stream_queue_count--;
    }
    value_store_free(&queue->values, device);
    cuda_stream_close(&queue->stream);
    cuda_leave(INGOT_OK);
    span_set_free(&queue->used);
    span_set_free(&queue->written);
    free(queue);
}

static ingot_status lend_shared_buffers(cuda_queue *queue, const memory_use *uses,
                                        cuda_batch *state) {
    queue->used.count = 0;
    queue->written.count = 0;
    for (const memory_use *use = uses; use; use = use->next) {
        const allocation *memory = use->memory;
        if (memory->kind == ALLOCATION_SHARED || memory->kind == ALLOCATION_WRAPPED) {
            span range = {((cuda_allocation *)memory->native)->shared, use->begin, use->end};
            TRY(span_set_add(&queue->used, range));
            TRY(use->written ? span_set_add(&queue->written, range) : INGOT_OK);
        }
    }
    if (queue->used.count == 0) {
        return INGOT_OK;
    }
    span_set_merge(&queue->used);
    span_set_merge(&queue->written);
    state->borrowed = true;
    return coherence_lend(queue->stream.device->shared, &queue->book, &queue->used,
                          &queue->written);
}

static ingot_status reserve_statuses(cuda_device *device, const command *commands,
                                     cuda_batch *state) {
    state->status_bytes = (size_t)cuda_count_statuses(commands) * sizeof(int32_t);
    if (state->status_bytes == 0) {
        return INGOT_OK;
    }
    TRY(cuda_reserve(device, (int64_t)state->status_bytes, &state->statuses));
    device->service_count++;
    return INGOT_OK;
}

static ingot_status follow_service(cuda_queue *queue) {
    cuda_device *device = queue->stream.device;
    int64_t count = device->service_count;
    if (count != queue->service_count) {
        TRY(cuda_stream_follow(&queue->stream, &device->service));
        queue->service_count = count;
    }
    return INGOT_OK;
}

static ingot_status is_capturing(const cuda_stream *stream, bool *capturing) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream->borrowed && stream->handle) {
        TRY(CUDA_CALL(cuStreamIsCapturing, stream->handle, &status));
    }
    *capturing = status != CU_STREAM_CAPTURE_STATUS_NONE;
    return INGOT_OK;
}

static ingot_status start_batch(cuda_queue *queue, command_batch *batch, bool awaited) {
    cuda_batch *state = arena_alloc(&batch->storage, sizeof *state);
    if (!state) {
        return FAIL_NO_MEMORY("commands");
    }
    batch->native = state;
    bool capturing = false;
    TRY(is_capturing(&queue->stream, &capturing));
    if (capturing) {
        return FAIL(INGOT_ERROR_UNSUPPORTED,
                    "the stream is being captured in a graph, which can hold only commits on "
                    "imported memory, with no wait, trace, timer or replay");
    }
    TRY(lend_shared_buffers(queue, batch->uses, state));
    TRY(reserve_statuses(queue->stream.device, batch->commands, state));
    TRY(follow_service(queue));
    uint64_t values = 0;
    TRY(value_store_place(&queue->values, &queue->stream, batch->commands, &values));
    cuda_encode(&queue->stream, batch->commands, values, state->statuses, &batch->failed);
    if (awaited) {
        return INGOT_OK;
    }
    TRY(CUDA_CALL(cuEventCreate, &state->ended, CU_EVENT_DISABLE_TIMING));
    return CUDA_CALL(cuEventRecord, state->ended, queue->stream.handle);
}

void cuda_submit(void *native, command_batch *batch, bool awaited) {
    cuda_queue *queue = native;
    cuda_enter(queue->stream.device);
    failure_keep(&batch->failed, cuda_leave(start_batch(queue, batch, awaited)));
}

static ingot_status encode_detached(cuda_queue *queue, const command *commands, uint64_t values) {
    failure failed = {0};
    cuda_encode(&queue->stream, commands, values, 0, &failed);
    return failure_raise(&failed);
}

/* The graph may run at any later time, so it gets values of its own, which are in place now. */
static ingot_status record_in_graph(cuda_queue *queue, const command *commands) {
    cuda_device *device = queue->stream.device;
    uint64_t values = 0;
    ingot_status status = values_upload_once(device, commands, &values);
    if (values) {
        cuda_keep(device, values, NULL);
    }
    TRY(status);
    TRY(CUDA_CALL(cuStreamSynchronize, device->service.handle));
    for (const command *work = commands; work; work = work->next) {
        if (work->kind == COMMAND_DISPATCH) {
            cuda_keep_kernel(work->dispatch.kernel);
        }
    }
    return encode_detached(queue, commands, values);
}

static ingot_status launch_detached(cuda_queue *queue, const command *commands) {
    bool capturing = false;
    TRY(is_capturing(&queue->stream, &capturing));
    if (capturing) {
        /* The program's capture may forbid allocating, loading and waiting, even on other streams.
         */
        CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        TRY(CUDA_CALL(cuThreadExchangeStreamCaptureMode, &mode));
        ingot_status status = record_in_graph(queue, commands);
        cuda.cuThreadExchangeStreamCaptureMode(&mode);
        return status;
    }
    uint64_t values = 0;
    TRY(value_store_place(&queue->values, &queue->stream, commands, &values));
    return encode_detached(queue, commands, values);
}

ingot_status cuda_launch_detached(void *native, const command *commands) {
    cuda_queue *queue = native;
    /* A program that works in a stream mostly has its context current. */
    CUcontext current = NULL;
    if (cuda.cuCtxGetCurrent(&current) == CUDA_SUCCESS &&
        current == queue->stream.device->context) {
        return launch_detached(queue, commands);
    }
    cuda_enter(queue->stream.device);
    return cuda_leave(launch_detached(queue, commands));
}

static ingot_status check_statuses(cuda_device *device, command_batch *batch) {
    const cuda_batch *state = batch->native;
    int32_t *statuses = arena_alloc(&batch->storage, state->status_bytes);
    if (!statuses) {
        return FAIL_NO_MEMORY("the statuses of a Cholesky factorisation");
    }
    TRY(CUDA_CALL(cuMemcpyDtoHAsync, statuses, state->statuses, state->status_bytes,
                  device->service.handle));
    TRY(CUDA_CALL(cuStreamSynchronize, device->service.handle));
    return cuda_check_statuses(batch->commands, statuses);
}

static CUresult await_batch(const cuda_queue *queue, const cuda_batch *state, bool block) {
    if (state && state->ended) {
        return block ? cuda.cuEventSynchronize(state->ended) : cuda.cuEventQuery(state->ended);
    }
    return block ? cuda.cuStreamSynchronize(queue->stream.handle) : CUDA_ERROR_NOT_READY;
}

static void end_batch(cuda_queue *queue, command_batch *batch) {
    cuda_device *device = queue->stream.device;
    const cuda_batch *state = batch->native;
    if (state && state->borrowed) {
        ledger_return(&queue->book);
    }
    if (state && state->ended) {
        cuda.cuEventDestroy(state->ended);
    }
    if (state && state->statuses) {
        if (batch->failed.status == INGOT_OK) {
            failure_keep(&batch->failed, check_statuses(device, batch));
        }
        cuda_unreserve(device, state->statuses);
    }
}

bool cuda_complete(void *native, command_batch *batch, bool block) {
    cuda_queue *queue = native;
    cuda_enter(queue->stream.device);
    CUresult result = await_batch(queue, batch->native, block);
    if (result != CUDA_ERROR_NOT_READY) {
        batch->lost = cuda_is_fatal(result);
        failure_keep(&batch->failed, cuda_check(result, "the commands failed"));
        end_batch(queue, batch);
    }
    cuda_leave(INGOT_OK);
    return result != CUDA_ERROR_NOT_READY;
}

ingot_status cuda_settle(void *native) {
    cuda_queue *queue = native;
    return coherence_settle(queue->stream.device->shared, &queue->book);
}
