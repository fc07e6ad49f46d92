#include "backends/cuda/link.h"

#include "backends/cuda/gpus.h"
#include "backends/cuda/kernels/exchange.h"
#include "backends/cuda/memory.h"

#include <inttypes.h>

extern const embedded_file cuda_image_exchange;

static cuda_builtin kernel_for(transfer_direction direction) {
    return (cuda_builtin){&cuda_image_exchange, direction == TRANSFER_PUSH ? "push" : "pull"};
}

static ingot_status claim_stage(void *context, int number, mirror_stage **stage) {
    cuda_device *device = context;
    cuda_enter(device);
    *stage = device->stages[number];
    return cuda_leave(CUDA_CALL(cuEventSynchronize, device->stage_events[number]));
}

static ingot_status start(void *context, int number, transfer_direction direction, int pieces) {
    cuda_device *device = context;
    cuda_launch_shape shape = {.blocks = {pieces}, .threads = {EXCHANGE_THREADS}};
    exchange_parameters parameters = {.stage = device->stages[number]};
    cuda_enter(device);
    ingot_status status = cuda_launch(&device->service, kernel_for(direction), shape, &parameters);
    if (status == INGOT_OK) {
        status = CUDA_CALL(cuEventRecord, device->stage_events[number], device->service.handle);
    }
    device->service_count++;
    return cuda_leave(status);
}

/* Where the GPU has no room, the twin goes in host memory, which the kernels reach more slowly. */
static ingot_status place_twin(cuda_device *device, uint64_t source, int64_t bytes,
                               uint64_t *twin) {
    uint64_t block = 0;
    ingot_status status = cuda_reserve(device, bytes + PIECE_ALIGNMENT, &block);
    if (status == INGOT_ERROR_OUT_OF_MEMORY) {
        void *pinned = NULL;
        status = cuda_pin(bytes + PIECE_ALIGNMENT, &pinned);
        block = (uintptr_t)pinned;
    }
    TRY_IN(status, "no room on the GPU to track the writes to a shared buffer");
    *twin = block + (source % PIECE_ALIGNMENT);
    status = CUDA_CALL(cuMemcpyAsync, *twin, source, (size_t)bytes, device->service.handle);
    device->service_count++;
    return status;
}

static ingot_status make_twin(void *context, uint64_t source, int64_t bytes, uint64_t *twin) {
    cuda_enter(context);
    return cuda_leave(place_twin(context, source, bytes, twin));
}

static void free_twin(void *context, uint64_t twin) {
    cuda_device *device = context;
    CUdeviceptr block = twin - (twin % PIECE_ALIGNMENT);
    unsigned type = CU_MEMORYTYPE_DEVICE;
    cuda_enter(device);
    cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, block);
    if (type == CU_MEMORYTYPE_HOST) {
        cuda.cuStreamSynchronize(device->service.handle);
        cuda.cuMemFreeHost((void *)(uintptr_t)block);
    } else {
        cuda_unreserve(device, block);
    }
    cuda_leave(INGOT_OK);
}

/* Pinning memory and loading a kernel can wait for running kernels, so both are done up front. */
ingot_status cuda_link_open(cuda_device *device) {
    void *stages = NULL;
    TRY(cuda_pin(STAGE_COUNT * (int64_t)sizeof(mirror_stage), &stages));
    for (int i = 0; i < STAGE_COUNT; i++) {
        device->stages[i] = (mirror_stage *)stages + i;
        TRY(CUDA_CALL(cuEventCreate, &device->stage_events[i], CU_EVENT_DISABLE_TIMING));
    }
    CUfunction loaded = NULL;
    TRY(cuda_builtin_function(&device->service, kernel_for(TRANSFER_PUSH), &loaded));
    TRY(cuda_builtin_function(&device->service, kernel_for(TRANSFER_PULL), &loaded));
    device_link link = {.context = device,
                        .claim_stage = claim_stage,
                        .start = start,
                        .make_twin = make_twin,
                        .free_twin = free_twin};
    return coherence_create(&link, cuda_sharing_mode(), &device->shared);
}

void cuda_link_close(cuda_device *device) {
    coherence_destroy(device->shared);
    for (int i = 0; i < STAGE_COUNT && device->stage_events[i]; i++) {
        cuda.cuEventSynchronize(device->stage_events[i]);
        cuda.cuEventDestroy(device->stage_events[i]);
    }
    if (device->stages[0]) {
        cuda.cuMemFreeHost(device->stages[0]);
    }
}
