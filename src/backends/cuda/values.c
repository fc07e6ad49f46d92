#include "backends/cuda/values.h"

#include "backends/cuda/encode.h"
#include "backends/cuda/memory.h"

#include <string.h>

static void release(value_block *block, const cuda_stream *stream) {
    if (block->address) {
        cuda.cuMemFreeAsync(block->address, stream->handle);
    }
    block->address = 0;
    block->capacity = 0;
}

/* A loop often commits the same values again. */
static bool holds_next(const value_block *block) {
    return block->next.length == 0 ||
           (block->next.length <= block->held.length &&
            memcmp(block->next.data, block->held.data, block->next.length) == 0);
}

static ingot_status copy(value_block *block, cuda_stream *stream) {
    block->held.length = 0;
    if (block->next.length > block->capacity) {
        release(block, stream);
        TRY(cuda_reserve(stream->device, (int64_t)block->next.capacity, &block->address));
        block->capacity = block->next.capacity;
        TRY(cuda_stream_follow(stream, &stream->device->service));
    }
    /* The driver has read pageable memory by the time it returns. */
    return CUDA_CALL(cuMemcpyHtoDAsync, block->address, block->next.data, block->next.length,
                     stream->handle);
}

ingot_status value_block_upload(value_block *block, cuda_stream *stream, const command *commands) {
    block->next.length = 0;
    block->next.failed = false;
    cuda_gather_values(commands, &block->next);
    TRY(text_status(&block->next));
    if (!holds_next(block)) {
        TRY(copy(block, stream));
        text spare = block->held;
        block->held = block->next;
        block->next = spare;
    }
    return INGOT_OK;
}

void value_block_free(value_block *block, const cuda_stream *stream) {
    release(block, stream);
    text_free(&block->held);
    text_free(&block->next);
}
