/* Launching the product on Hopper's tensor cores. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_HOPPER_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_HOPPER_H

#include "backends/cuda/linalg/product/pack.h"

/* `cluster` blocks, abreast or one above the other, each make TENSOR_TILE_ROWS x `columns` sums. */
typedef struct tensor_tiling {
    int columns;
    int cluster;
    bool abreast;
} tensor_tiling;

static inline int cluster_rows(tensor_tiling tiling) {
    return TENSOR_TILE_ROWS * (tiling.abreast ? 1 : tiling.cluster);
}

static inline int cluster_columns(tensor_tiling tiling) {
    return tiling.columns * (tiling.abreast ? tiling.cluster : 1);
}

ingot_status launch_on_hopper(cuda_stream *stream, const product_problem *problem,
                              tensor_tiling tiling, const tensor_parameters *product);

#endif
