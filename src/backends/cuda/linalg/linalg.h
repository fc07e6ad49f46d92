/* The linear-algebra commands on NVIDIA GPUs. Each enqueues kernels on the stream and returns; none
 * waits for the device or reads from it. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_LINALG_H
#define INGOT_BACKENDS_CUDA_LINALG_LINALG_H

#include "backends/cuda/stream.h"
#include "runtime/linalg_command.h"

/* The factorisations call this too, so it takes any `lower_only` shape, square or not. */
ingot_status cuda_product(cuda_stream *stream, const product_command *product);

/* The same, except that in the default f32 precision an element's error is only small beside the
 * largest entries of its row of A and column of B, where those lie from 2^-63 to 2^77. An Inf in
 * either may give a NaN. That is all a Cholesky update needs, and it is as fast on any data. */
ingot_status cuda_product_normwise(cuda_stream *stream, const product_command *product);

/* `status` is never NULL here. */
ingot_status cuda_cholesky(cuda_stream *stream, const cholesky_command *cholesky);

ingot_status cuda_solve(cuda_stream *stream, const solve_command *solve);
ingot_status cuda_logdet(cuda_stream *stream, const logdet_command *logdet);

#endif
