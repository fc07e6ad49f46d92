/* Launching the product on Hopper's tensor cores. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_PRODUCT_HOPPER_H
#define INGOT_BACKENDS_CUDA_LINALG_PRODUCT_HOPPER_H

#include "backends/cuda/linalg/product/pack.h"

/* A cluster of `down` x `across` blocks, each of which makes `rows` x `columns` sums. */
typedef struct tensor_tiling {
    int rows;
    int columns;
    int down;
    int across;
    bool shifts_b; /* the blocks' threads load B, so its rows may start anywhere */
} tensor_tiling;

static inline int cluster_blocks(tensor_tiling tiling) {
    return tiling.down * tiling.across;
}

static inline int cluster_rows(tensor_tiling tiling) {
    return tiling.rows * tiling.down;
}

static inline int cluster_columns(tensor_tiling tiling) {
    return tiling.columns * tiling.across;
}

ingot_status launch_on_hopper(cuda_stream *stream, const product_problem *problem,
                              tensor_tiling tiling, const tensor_parameters *product);

#endif
