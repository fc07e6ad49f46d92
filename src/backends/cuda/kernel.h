/* A program's kernels on a GPU. */
#ifndef INGOT_BACKENDS_CUDA_KERNEL_H
#define INGOT_BACKENDS_CUDA_KERNEL_H

#include "backends/cuda/device.h"

/* The back end's functions of these names. */
ingot_status cuda_load_kernel(void *device, const kernel_code *code, int64_t *max_threads,
                              void **loaded);
void cuda_unload_kernel(void *native, void *loaded);

/* The context is current, and the slots of the values are filled in. */
ingot_status cuda_dispatch(const cuda_stream *stream, const dispatch_command *dispatch);

/* One of the program's graphs holds it, so its code must stay until the device closes. */
void cuda_keep_kernel(void *loaded);

#endif
