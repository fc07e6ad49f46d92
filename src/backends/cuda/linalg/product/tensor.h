/* Products of operands that are laid out for the tensor cores: pack, multiply and, after a split,
 * repair. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_TENSOR_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_TENSOR_H

#include "backends/cuda/linalg/product/hopper.h"

/* The depth of a step. */
int64_t tensor_step(const product_problem *problem);

ingot_status run_in_tiles(cuda_stream *stream, const product_problem *problem,
                          const product_plan *plan, tensor_tiling tiling);

#endif
