/* An open GPU. */
#ifndef INGOT_BACKENDS_CUDA_DEVICE_H
#define INGOT_BACKENDS_CUDA_DEVICE_H

#include "backends/cuda/builtins.h"
#include "backends/cuda/slabs.h"
#include "backends/mirror/coherence.h"
#include "runtime/backend.h"

/* What is freed stays in its pool up to this much, so that a loop of allocations is cheap. */
enum { KEPT_BUFFER_BYTES = 64 << 20 };

typedef struct cuda_device {
    CUdevice gpu;
    CUcontext context;
    cuda_hardware hardware;
    int64_t memory_bytes;
    int64_t workspace_limit;
    CUmemoryPool buffers;
    CUmemoryPool workspaces;
    slab_store small;
    builtin_table builtins;

    /* Allocation and the transfers of shared memory run here, never behind a queue's work. Whoever
     * adds to it raises the count, so that a queue knows when it must follow. */
    cuda_stream service;
    _Atomic int64_t service_count;

    coherence *shared;
    mirror_stage *stages[STAGE_COUNT];
    CUevent stage_events[STAGE_COUNT];

    /* Queues on the program's streams, whose work nothing may be keeping track of. */
    _Atomic int64_t stream_queue_count;
    _Atomic(struct keepsake *) keepsakes;

    /* One moment on both clocks, for traces. */
    mutex epoch_lock;
    CUevent epoch;
    double epoch_seconds;
} cuda_device;

ingot_status cuda_open(int64_t index, const ingot_device_options *options, void **opened);
void cuda_close(void *native);

/* Makes the GPU's context this thread's, and puts back what the program had. If the first fails, so
 * do the calls that follow it. */
static inline void cuda_enter(const cuda_device *device) {
    cuda.cuCtxPushCurrent(device->context);
}

/* Passes on the status of what was done inside. */
static inline ingot_status cuda_leave(ingot_status status) {
    CUcontext left = NULL;
    cuda.cuCtxPopCurrent(&left);
    return status;
}

/* Keeps a block, a module or both until the device closes, for the program's graphs. With no memory
 * to note them in, they last as long as the context. */
void cuda_keep(cuda_device *device, uint64_t block, CUmodule module);

/* A zeroed stream may be closed. */
ingot_status cuda_stream_open(cuda_device *device, bool urgent, cuda_stream *stream);
ingot_status cuda_stream_borrow(cuda_device *device, CUstream handle, cuda_stream *stream);
void cuda_stream_close(cuda_stream *stream);

#endif
