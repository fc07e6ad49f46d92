/* What the host code of the Cholesky factorisation and of the triangular solve share. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_TRIANGULAR_H
#define INGOT_BACKENDS_CUDA_LINALG_TRIANGULAR_H

#include "backends/cuda/linalg/kernels/triangular/parameters.h"
#include "backends/cuda/stream.h"

/* A kernel that comes in f32 and in f64. */
typedef struct typed_kernel {
    const embedded_file *image;
    const char *f32;
    const char *f64;
} typed_kernel;

/* The launch of a kernel whose parameters hold a chain_schedule. */
typedef struct chain_launch {
    typed_kernel kernel;
    ingot_type type;
    int shared_bytes;
    int64_t signal_bytes_per_chain;
    /* The time goes to the chain of dependent steps, not to their sum. A second block on a
     * multiprocessor would only slow the step that all others wait for. */
    bool latency_bound;
} chain_launch;

/* `schedule` lies in `parameters` and holds the chains and the steps; the rest is filled in. */
ingot_status launch_chains(cuda_stream *stream, chain_launch launch, chain_schedule *schedule,
                           const void *parameters);

/* The lanes that a matrix of SMALL_ORDER at most takes: 8, 16 or 32. */
int small_lanes(int64_t order);

/* Launches that one of the kernels for 8, 16 and 32 lanes which fits `view`. */
ingot_status launch_small(cuda_stream *stream, const typed_kernel kernels[3], ingot_matrix view,
                          int64_t problems, const void *parameters);

/* Does nothing if the copy would change nothing. A packed source is not scaled. */
ingot_status copy_tiles(cuda_stream *stream, copy_parameters copy);

/* A panel solves `length` vectors against a triangle of order `width`. This is the order of the
 * leading triangle to split off, so that a product does the work between the two, or 0 if the
 * panel is better done in one launch. */
int64_t panel_split(const cuda_hardware *hardware, ingot_type type, int64_t length, int64_t width);

bool panel_is_latency_bound(const cuda_hardware *hardware, int64_t length, int64_t width);

#endif
