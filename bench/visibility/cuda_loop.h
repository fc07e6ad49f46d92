/* The plain way in CUDA: a thread for each fragment, and an atomicMax of (depth, payload). Each
 * function returns NULL, or CUDA's message. */
#ifndef INGOT_BENCH_VISIBILITY_CUDA_LOOP_H
#define INGOT_BENCH_VISIBILITY_CUDA_LOOP_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replaces the problem. A fragment is four words: x, y, payload and depth. */
const char *cuda_loop_load(int device, const void *fragments, int64_t count, int width, int height);

/* Writes them all to a clear image. */
const char *cuda_loop_run(double *seconds);

const char *cuda_loop_read(uint64_t *pixels);

#ifdef __cplusplus
}
#endif

#endif
