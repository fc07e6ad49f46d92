#include "backends/cuda/device.h"

#include "backends/cuda/gpus.h"
#include "backends/cuda/link.h"
#include "backends/cuda/memory.h"

#include <stdlib.h>

static ingot_status create_pool(CUdevice gpu, int64_t kept_bytes, CUmemoryPool *pool) {
    CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gpu}};
    cuuint64_t threshold = (cuuint64_t)kept_bytes;
    TRY(CUDA_CALL(cuMemPoolCreate, pool, &properties));
    TRY(CUDA_CALL(cuMemPoolSetAttribute, *pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
    /* Queues are not ordered against each other, not even to reuse memory. */
    int allowed = 0;
    return CUDA_CALL(cuMemPoolSetAttribute, *pool,
                     CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &allowed);
}

static ingot_status furnish(cuda_device *device) {
    size_t total = 0;
    TRY(CUDA_CALL(cuMemGetInfo, &(size_t){0}, &total));
    device->memory_bytes = (int64_t)total;
    TRY(cuda_read_hardware(device->gpu, &device->hardware));
    TRY(create_pool(device->gpu, KEPT_BUFFER_BYTES, &device->buffers));
    TRY(create_pool(device->gpu, device->workspace_limit, &device->workspaces));
    TRY(cuda_stream_open(device, true, &device->service));
    return cuda_link_open(device);
}

ingot_status cuda_open(int64_t index, const ingot_device_options *options, void **opened) {
    cuda_device *device = calloc(1, sizeof *device);
    if (!device) {
        return FAIL_NO_MEMORY("a device");
    }
    device->workspace_limit = options->workspace_limit;
    device->builtins.lock = MUTEX_INIT;
    device->small.lock = MUTEX_INIT;
    device->epoch_lock = MUTEX_INIT;
    ingot_status status = CUDA_CALL(cuDeviceGet, &device->gpu, (int)index);
    if (status == INGOT_OK) {
        status = CUDA_CALL(cuDevicePrimaryCtxRetain, &device->context, device->gpu);
    }
    if (status != INGOT_OK) {
        free(device);
        return status;
    }
    cuda_enter(device);
    status = cuda_leave(furnish(device));
    if (status != INGOT_OK) {
        cuda_close(device);
        return status;
    }
    *opened = device;
    return INGOT_OK;
}

typedef struct keepsake {
    struct keepsake *next;
    uint64_t block;
    CUmodule module;
} keepsake;

void cuda_keep(cuda_device *device, uint64_t block, CUmodule module) {
    keepsake *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = (keepsake){.block = block, .module = module};
        kept->next = atomic_exchange(&device->keepsakes, kept);
    }
}

static void free_keepsakes(cuda_device *device) {
    if (device->keepsakes) {
        cuda.cuCtxSynchronize();
    }
    while (device->keepsakes) {
        keepsake *kept = device->keepsakes;
        device->keepsakes = kept->next;
        cuda_unreserve(device, kept->block);
        if (kept->module) {
            cuda.cuModuleUnload(kept->module);
        }
        free(kept);
    }
}

void cuda_close(void *native) {
    cuda_device *device = native;
    cuda_enter(device);
    free_keepsakes(device);
    cuda_link_close(device);
    slabs_free(device);
    cuda_stream_close(&device->service);
    builtins_unload(&device->builtins);
    if (device->epoch) {
        cuda.cuEventDestroy(device->epoch);
    }
    if (device->buffers) {
        cuda.cuMemPoolDestroy(device->buffers);
    }
    if (device->workspaces) {
        cuda.cuMemPoolDestroy(device->workspaces);
    }
    cuda_leave(INGOT_OK);
    cuda.cuDevicePrimaryCtxRelease(device->gpu);
    free(device);
}
