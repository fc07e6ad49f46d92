/* The linear-algebra commands on NVIDIA GPUs. Each enqueues kernels on the stream and returns; none
 * waits for the device or reads from it. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_LINALG_H
#define INGOT_BACKENDS_CUDA_LINALG_LINALG_H

#include "backends/cuda/stream.h"
#include "runtime/linalg_command.h"

/* The factorisations call this too, so it takes any `lower_only` shape, square or not. */
ingot_status cuda_product(cuda_stream *stream, const product_command *product);

/* `status` is never NULL here. */
ingot_status cuda_cholesky(cuda_stream *stream, const cholesky_command *cholesky);

ingot_status cuda_solve(cuda_stream *stream, const solve_command *solve);
ingot_status cuda_logdet(cuda_stream *stream, const logdet_command *logdet);

#endif
