/* The direct kernels, listed once for the host and for product_direct.cu. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_DIRECT_KERNELS_H
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_DIRECT_KERNELS_H

enum { DIRECT_STEP = 16, FMA_PAD_BYTES = 16, DMMA_PAD_BYTES = 32 };

/* X(engine, type, tile rows, tile columns, a warp's rows, a warp's columns, stages, blocks that
 * share a multiprocessor) */
#define DIRECT_KERNELS(X)               \
    X(fma, f32, 128, 128, 64, 32, 3, 2) \
    X(fma, f32, 64, 64, 64, 16, 4, 4)   \
    X(fma, f32, 32, 32, 16, 16, 6, 6)   \
    X(fma, f32, 16, 16, 16, 16, 2, 24)  \
    X(fma, f16, 32, 32, 32, 16, 2, 8)   \
    X(fma, bf16, 32, 32, 32, 16, 2, 8)  \
    X(dmma, f32, 128, 64, 64, 32, 4, 2) \
    X(dmma, f32, 64, 64, 32, 32, 4, 3)  \
    X(dmma, f32, 32, 32, 16, 16, 6, 6)  \
    X(dmma, f64, 128, 64, 64, 32, 3, 2) \
    X(dmma, f64, 64, 64, 32, 32, 3, 3)  \
    X(dmma, f64, 32, 32, 16, 16, 4, 5)  \
    X(dmma, f64, 16, 16, 16, 16, 2, 16)

/* Those that recompute the strips that the guard of a split product rejected. */
#define REPAIR_KERNELS(X)             \
    X(fma, f32, 64, 64, 64, 16, 4, 4) \
    X(dmma, f32, 64, 64, 32, 32, 4, 3)

#endif
