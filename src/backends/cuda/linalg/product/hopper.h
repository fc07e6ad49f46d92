/* Launching the product on Hopper's tensor cores. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_HOPPER_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_HOPPER_H

#include "backends/cuda/linalg/product/pack.h"

/* `cluster` blocks, one above the other, each make TENSOR_TILE_ROWS x `columns` sums. */
typedef struct tensor_tiling {
    int columns;
    int cluster;
} tensor_tiling;

ingot_status launch_on_hopper(cuda_stream *stream, const product_problem *problem,
                              tensor_tiling tiling, const tensor_parameters *product);

#endif
