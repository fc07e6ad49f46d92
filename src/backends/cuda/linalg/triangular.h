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

cuda_builtin kernel_for(typed_kernel kernel, ingot_type type);

tiled_view tiled(ingot_matrix view);

/* For kernels that loop if the grid has fewer blocks than `blocks`. */
cuda_launch_shape triangular_shape(const cuda_stream *stream, int64_t blocks, int threads);

/* The launch of a kernel whose parameters hold a chain_schedule. */
typedef struct chain_launch {
    cuda_builtin kernel;
    int shared_bytes;
    int team; /* blocks */
    int blocks_per_multiprocessor;
} chain_launch;

/* How many chains the workspace holds, if each takes this many bytes of it in two pieces. */
int64_t chains_that_fit(const cuda_stream *stream, int64_t bytes_per_chain);

/* Shares out the steps of the chains, by a ticket if there are several. `schedule` lies in
 * `parameters`; its ticket and signals are filled in. */
ingot_status launch_shared_chains(cuda_stream *stream, chain_launch launch,
                                  chain_schedule *schedule, const void *parameters);

/* Gives each team whole chains, which needs no workspace. */
ingot_status launch_whole_chains(cuda_stream *stream, chain_launch launch, int64_t chains,
                                 const void *parameters);

/* The lanes that the kernels for small problems give a matrix: 8, 16 or 32. */
int small_lanes(int64_t order);

/* Launches that one of the kernels, for 8, 16 and perhaps 32 lanes, which fits `view`. */
ingot_status launch_small(cuda_stream *stream, const typed_kernel kernels[], ingot_matrix view,
                          int64_t problems, const void *parameters);

/* Does nothing if the copy would change nothing. A packed source is not scaled. */
ingot_status copy_tiles(cuda_stream *stream, copy_parameters copy);

/* For a panel that solves `length` vectors against a triangle of order `width`: the products of two
 * tiles that each multiprocessor does for an average column of tiles. */
int64_t panel_load(const cuda_hardware *hardware, int64_t length, int64_t width);

#endif
