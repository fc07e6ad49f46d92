/* A GPU's allocations. */
#ifndef INGOT_BACKENDS_CUDA_MEMORY_H
#define INGOT_BACKENDS_CUDA_MEMORY_H

#include "backends/cuda/device.h"

/* An allocation's `native`. */
typedef struct cuda_allocation {
    uint64_t block;
    int64_t block_bytes;
    void *pinned;   /* in its place, if it is coherent */
    mirror *shared; /* NULL unless it is shared or wrapped */
} cuda_allocation;

/* These three need the context. */

/* Device memory, not zeroed, in the service stream's order. */
ingot_status cuda_reserve(cuda_device *device, int64_t bytes, uint64_t *block);

/* No queue's work uses the block any more. It may be 0. */
void cuda_unreserve(cuda_device *device, uint64_t block);

/* Host memory that kernels reach at the same address. */
ingot_status cuda_pin(int64_t bytes, void **block);

/* The back end's functions of these names. */
ingot_status cuda_memory_figures(void *native, int64_t *total, int64_t *available);
ingot_status cuda_allocate(void *native, allocation *memory, int64_t alignment);
void cuda_deallocate(void *native, allocation *memory);
ingot_status cuda_initialize(void *native, allocation *memory, const void *data, size_t bytes);
ingot_status cuda_check_import(void *native, const void *pointer, int64_t bytes);

#endif
