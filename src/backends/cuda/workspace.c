#include "backends/cuda/workspace.h"

#include "backends/cuda/memory.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct kept_block {
    struct kept_block *next;
    uint64_t address;
    int64_t bytes;
    const cuda_stream *free_on; /* whose later work may have it; NULL while it is in use */
} kept_block;

static ingot_status take_kept(cuda_stream *stream, int64_t bytes, uint64_t *address) {
    kept_block *best = NULL;
    for (kept_block *block = stream->keep->blocks; block; block = block->next) {
        if (block->free_on == stream && block->bytes >= bytes &&
            (!best || block->bytes < best->bytes)) {
            best = block;
        }
    }
    if (!best) {
        best = calloc(1, sizeof *best);
        if (!best) {
            return FAIL_NO_MEMORY("a sequence");
        }
        best->next = stream->keep->blocks;
        stream->keep->blocks = best;
        TRY(cuda_reserve(stream->device, bytes, &best->address));
        best->bytes = bytes;
    }
    best->free_on = NULL;
    *address = best->address;
    return INGOT_OK;
}

static ingot_status take_pooled(const cuda_stream *stream, int64_t bytes, uint64_t *address) {
    CUdeviceptr taken = 0;
    TRY(CUDA_CALL(cuMemAllocFromPoolAsync, &taken, (size_t)bytes, stream->device->workspaces,
                  stream->handle));
    *address = taken;
    return INGOT_OK;
}

ingot_status cuda_workspace_acquire(cuda_stream *stream, int64_t bytes, cuda_workspace *workspace) {
    *workspace = (cuda_workspace){0};
    if (bytes == 0) {
        return INGOT_OK;
    }
    uint64_t address = 0;
    TRY_IN(stream->keep ? take_kept(stream, bytes, &address) : take_pooled(stream, bytes, &address),
           "a workspace of %" PRId64 " bytes, which a lower workspace limit would shrink", bytes);
    *workspace = (cuda_workspace){.data = (void *)(uintptr_t)address, .bytes = bytes};
    stream->workspace_left -= bytes;
    return INGOT_OK;
}

void cuda_workspace_release(cuda_stream *stream, cuda_workspace *workspace) {
    uint64_t address = (uintptr_t)workspace->data;
    if (stream->keep) {
        for (kept_block *block = stream->keep->blocks; block; block = block->next) {
            block->free_on = block->address == address ? stream : block->free_on;
        }
    } else if (address) {
        cuda.cuMemFreeAsync(address, stream->handle);
    }
    stream->workspace_left += workspace->bytes;
    *workspace = (cuda_workspace){0};
}

void workspace_keep_free(cuda_device *device, workspace_keep *keep) {
    while (keep->blocks) {
        kept_block *block = keep->blocks;
        keep->blocks = block->next;
        cuda_unreserve(device, block->address);
        free(block);
    }
}
