/* The GPU, as Ingot and as CUDA's runtime see it. Both use its primary context, so the peers can
 * work on the very memory that Ingot allocates. */
#ifndef INGOT_BENCH_CUDA_GPU_H
#define INGOT_BENCH_CUDA_GPU_H

#include "common/bench.h"

#include <ingot/ingot.h>

#include <cuda_runtime_api.h>

typedef struct gpu_buffer {
    char *pointer; /* for Ingot */
    char *address; /* for CUDA */
    int64_t bytes;
} gpu_buffer;

typedef struct gpu_state {
    ingot_device *device;
    ingot_queue *queue;
    ingot_timer *timer;
    cudaStream_t stream;
    cudaEvent_t start;
    cudaEvent_t stop;
    int64_t l2_bytes;
} gpu_state;

extern gpu_state gpu;

/* Opens $INGOT_DEVICE, or else the first GPU. False, with Ingot's message, if there is none. */
bool gpu_open(void);
void gpu_close(void);

gpu_buffer gpu_allocate(int64_t bytes);
void gpu_free(gpu_buffer buffer);

/* Waits for gpu.stream, and ends the program if anything on it failed. */
void gpu_synchronize(void);

/* CUDA's runtime, cuBLAS and cuSOLVER all return 0 for success. */
#define CHECK(call) gpu_check((int)(call), #call)
void gpu_check(int result, const char *call);

#endif
