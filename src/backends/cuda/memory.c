#include "backends/cuda/memory.h"

#include "base/integer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { POOL_ALIGNMENT = 256 };

/* Pools give memory back to the system when a stream that freed it is synchronised. */
static ingot_status trim_pools(cuda_device *device) {
    TRY(CUDA_CALL(cuStreamSynchronize, device->service.handle));
    TRY(CUDA_CALL(cuMemPoolTrimTo, device->buffers, 0));
    return CUDA_CALL(cuMemPoolTrimTo, device->workspaces, 0);
}

ingot_status cuda_reserve(cuda_device *device, int64_t bytes, uint64_t *block) {
    CUdeviceptr address = 0;
    CUstream stream = device->service.handle;
    size_t available = 0;
    size_t total = 0;
    CUresult result =
        bytes > device->memory_bytes
            ? CUDA_ERROR_OUT_OF_MEMORY
            : cuda.cuMemAllocFromPoolAsync(&address, (size_t)bytes, device->buffers, stream);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        TRY(trim_pools(device));
        TRY(CUDA_CALL(cuMemGetInfo, &available, &total));
        if ((size_t)bytes <= available) {
            result = cuda.cuMemAllocFromPoolAsync(&address, (size_t)bytes, device->buffers, stream);
        }
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY,
                    "out of device memory: cannot allocate %" PRId64 " bytes, with %zu of %zu free",
                    bytes, available, total);
    }
    *block = address;
    return cuda_check(result, "cannot allocate device memory");
}

void cuda_unreserve(cuda_device *device, uint64_t block) {
    if (block) {
        cuda.cuMemFreeAsync(block, device->service.handle);
    }
}

ingot_status cuda_pin(int64_t bytes, void **block) {
    CUresult result = cuda.cuMemHostAlloc(block, (size_t)bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY,
                    "out of pinned host memory: cannot allocate %" PRId64 " bytes", bytes);
    }
    return cuda_check(result, "cannot allocate pinned host memory");
}

ingot_status cuda_memory_figures(void *native, int64_t *total, int64_t *available) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    cuda_enter(native);
    ingot_status status = trim_pools(native);
    if (status == INGOT_OK) {
        status = CUDA_CALL(cuMemGetInfo, &free_bytes, &total_bytes);
    }
    *total = (int64_t)total_bytes;
    *available = (int64_t)free_bytes;
    return cuda_leave(status);
}

static ingot_status fill_in_coherent(allocation *memory, int64_t alignment) {
    cuda_allocation *parts = memory->native;
    TRY(cuda_pin(memory->bytes + alignment, &parts->pinned));
    memory->pointer = (char *)parts->pinned + (-(uintptr_t)parts->pinned % (uint64_t)alignment);
    memory->device_address = (uintptr_t)memory->pointer;
    memset(memory->pointer, 0, (size_t)memory->bytes);
    return INGOT_OK;
}

static ingot_status fill_in(cuda_device *device, allocation *memory, int64_t alignment) {
    if (memory->kind == ALLOCATION_COHERENT) {
        return fill_in_coherent(memory, alignment);
    }
    cuda_allocation *parts = memory->native;
    uint64_t mask = (uint64_t)alignment - 1;
    char *wrapped = memory->kind == ALLOCATION_WRAPPED ? memory->pointer : NULL;
    int64_t skew = (int64_t)((uintptr_t)wrapped & mask);
    /* The products read whole aligned packets of 16 bytes. */
    parts->block_bytes =
        round_up(max_i64(memory->bytes, 1) + skew, 16) + alignment - POOL_ALIGNMENT;
    TRY(parts->block_bytes <= LARGEST_SLOT
            ? slabs_take(device, parts->block_bytes, &parts->block)
            : cuda_reserve(device, parts->block_bytes, &parts->block));
    memory->device_address = ((parts->block + mask) & ~mask) + (uint64_t)skew;
    if (memory->bytes > 0) {
        TRY(CUDA_CALL(cuMemsetD8Async, memory->device_address, 0, (size_t)memory->bytes,
                      device->service.handle));
    }
    device->service_count++;
    if (memory->kind == ALLOCATION_PRIVATE) {
        /* The driver keeps these addresses out of the host's use. */
        memory->pointer = (char *)(uintptr_t)memory->device_address;
        return INGOT_OK;
    }
    TRY(mirror_create(device->shared, memory->device_address, wrapped, memory->bytes, alignment,
                      &parts->shared));
    memory->pointer = mirror_pointer(parts->shared);
    return INGOT_OK;
}

ingot_status cuda_allocate(void *native, allocation *memory, int64_t alignment) {
    memory->native = calloc(1, sizeof(cuda_allocation));
    if (!memory->native) {
        return FAIL_NO_MEMORY("an allocation");
    }
    cuda_enter(native);
    ingot_status status = cuda_leave(fill_in(native, memory, max_i64(alignment, POOL_ALIGNMENT)));
    if (status != INGOT_OK) {
        cuda_deallocate(native, memory);
    }
    return status;
}

void cuda_deallocate(void *native, allocation *memory) {
    cuda_device *device = native;
    cuda_allocation *parts = memory->native;
    if (parts->shared) {
        mirror_destroy(device->shared, parts->shared);
    }
    cuda_enter(device);
    if (parts->block && parts->block_bytes <= LARGEST_SLOT) {
        slabs_give_back(device, parts->block_bytes, parts->block);
    } else {
        cuda_unreserve(device, parts->block);
    }
    if (parts->pinned) {
        cuda.cuMemFreeHost(parts->pinned);
    } else if (memory->bytes > KEPT_BUFFER_BYTES) {
        cuda.cuStreamSynchronize(device->service.handle);
    }
    cuda_leave(INGOT_OK);
    free(parts);
}

ingot_status cuda_initialize(void *native, allocation *memory, const void *data, size_t bytes) {
    cuda_device *device = native;
    cuda_enter(device);
    ingot_status status =
        CUDA_CALL(cuMemcpyHtoDAsync, memory->device_address, data, bytes, device->service.handle);
    device->service_count++;
    return cuda_leave(status);
}

/* Sets `end` to that of the CUDA allocation that holds the address. The question needs no context.
 */
static ingot_status find_foreign(const cuda_device *device, uint64_t address, uint64_t *end) {
    CUpointer_attribute wanted[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0;
    int gpu = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    void *answers[] = {&type, &gpu, &start, &size};
    TRY(CUDA_CALL(cuPointerGetAttributes, COUNT_OF(wanted), wanted, answers, address));
    if (type != CU_MEMORYTYPE_DEVICE) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "0x%" PRIx64 " is not in a GPU's memory; the host's needs ingot_wrap", address);
    }
    if (gpu != device->gpu) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "0x%" PRIx64 " is in the memory of cuda:%d, not of cuda:%d", address, gpu,
                    device->gpu);
    }
    *end = start + size;
    return INGOT_OK;
}

/* An allocator may map a range in several pieces, so one that leaves the first is judged by its
 * last byte. An aligned packet around either end lies in the same page as that end. */
ingot_status cuda_check_import(void *native, const void *pointer, int64_t bytes) {
    uint64_t last = (uintptr_t)pointer + (uint64_t)bytes - 1;
    uint64_t end = 0;
    TRY(find_foreign(native, (uintptr_t)pointer, &end));
    if (last >= end) {
        TRY_IN(find_foreign(native, last, &end), "the last of the %" PRId64 " bytes at %p", bytes,
               pointer);
    }
    return INGOT_OK;
}
