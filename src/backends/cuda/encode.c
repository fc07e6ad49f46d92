#include "backends/cuda/encode.h"

#include "backends/cuda/kernel.h"
#include "backends/cuda/linalg/linalg.h"
#include "backends/cuda/sequence.h"
#include "backends/cuda/timer.h"

typedef struct encoder {
    cuda_stream *stream;
    uint64_t next_value;
    uint64_t next_status;
} encoder;

static const inline_value *values_of(const command *work) {
    return work->kind == COMMAND_DISPATCH ? work->dispatch.values : NULL;
}

static int64_t statuses_of(const command *work) {
    if (work->kind == COMMAND_REPLAY) {
        return cuda_sequence_statuses(work->replay.sequence);
    }
    bool needed = work->kind == COMMAND_CHOLESKY && !work->cholesky.status;
    return needed ? work->cholesky.factor.batch : 0;
}

bool cuda_gather_values(const command *commands, text *values) {
    bool writable = false;
    for (const command *work = commands; work; work = work->next) {
        for (const inline_value *value = values_of(work); value; value = value->next) {
            text_append(values, value->data, (size_t)value->bytes);
            writable |= value->writable;
        }
    }
    return writable;
}

int64_t cuda_count_statuses(const command *commands) {
    int64_t count = 0;
    for (const command *work = commands; work; work = work->next) {
        count += statuses_of(work);
    }
    return count;
}

ingot_status cuda_check_statuses(const command *commands, const int32_t *statuses) {
    for (const command *work = commands; work; work = work->next) {
        TRY(work->kind == COMMAND_REPLAY ? cuda_check_statuses(work->replay.commands, statuses)
                                         : cholesky_failure(statuses, statuses_of(work)));
        statuses += statuses_of(work);
    }
    return INGOT_OK;
}

static ingot_status encode_copy(CUstream stream, const copy_command *copy) {
    if (copy->rows == 1) {
        return CUDA_CALL(cuMemcpyAsync, copy->destination, copy->source, (size_t)copy->row_bytes,
                         stream);
    }
    CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = copy->source,
                          .srcPitch = (size_t)copy->source_pitch,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = copy->destination,
                          .dstPitch = (size_t)copy->destination_pitch,
                          .WidthInBytes = (size_t)copy->row_bytes,
                          .Height = (size_t)copy->rows};
    return CUDA_CALL(cuMemcpy2DAsync, &rows, stream);
}

static ingot_status encode_dispatch(encoder *self, const dispatch_command *dispatch) {
    for (const inline_value *value = dispatch->values; value; value = value->next) {
        *value->slot = self->next_value;
        self->next_value += (uint64_t)value->bytes;
    }
    return cuda_dispatch(self->stream, dispatch);
}

static ingot_status encode_cholesky(cuda_stream *stream, cholesky_command cholesky,
                                    uint64_t statuses) {
    cholesky.status = cholesky.status ? cholesky.status : (int32_t *)(uintptr_t)statuses;
    return cuda_cholesky(stream, &cholesky);
}

static ingot_status encode_command(encoder *self, const command *work) {
    cuda_stream *stream = self->stream;
    stream->workspace_left = stream->device->workspace_limit;
    switch (work->kind) {
    case COMMAND_COPY:
        return encode_copy(stream->handle, &work->copy);
    case COMMAND_FILL:
        return CUDA_CALL(cuMemsetD8Async, work->fill.destination, work->fill.value,
                         (size_t)work->fill.bytes, stream->handle);
    case COMMAND_DISPATCH:
        return encode_dispatch(self, &work->dispatch);
    case COMMAND_MARK:
        return cuda_mark(stream, &work->mark);
    case COMMAND_REPLAY:
        return cuda_replay(stream, work->replay.sequence, self->next_status);
    case COMMAND_PRODUCT:
        return cuda_product(stream, &work->product);
    case COMMAND_CHOLESKY:
        return encode_cholesky(stream, work->cholesky, self->next_status);
    case COMMAND_SOLVE:
        return cuda_solve(stream, &work->solve);
    case COMMAND_LOGDET:
        return cuda_logdet(stream, &work->logdet);
    }
    return INGOT_OK;
}

void cuda_encode(cuda_stream *stream, const command *commands, uint64_t values, uint64_t statuses,
                 failure *failed) {
    encoder self = {.stream = stream, .next_value = values, .next_status = statuses};
    for (const command *work = commands; work; work = work->next) {
        failure_keep(failed, encode_command(&self, work));
        self.next_status += (uint64_t)statuses_of(work) * sizeof(int32_t);
    }
}
