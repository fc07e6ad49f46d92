/* The direct kernels, listed once for the host and for the device. */
#ifndef INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_DIRECT_KERNELS_H
#define INGOT_BACKENDS_CUDA_LINALG_KERNELS_PRODUCT_DIRECT_KERNELS_H

/* X(engine, type, a tile's rows and columns, the depth of a step, a warp's rows and columns, teams
 * of warps that share out each step, blocks that fit a multiprocessor) */
#define PORTABLE_DIRECT_KERNELS(X)           \
    X(fma, f32, 128, 256, 16, 64, 64, 1, 1)  \
    X(fma, f32, 128, 128, 8, 64, 32, 1, 2)   \
    X(fma, f32, 64, 64, 16, 32, 32, 1, 5)    \
    X(fma, f32, 32, 32, 32, 32, 16, 4, 3)    \
    X(fma, f32, 16, 16, 16, 16, 16, 1, 32)   \
    X(repair, f32, 64, 64, 16, 32, 32, 1, 4) \
    X(mma, half, 64, 64, 64, 32, 16, 1, 2)   \
    X(mma, half, 64, 64, 32, 32, 32, 1, 4)   \
    X(mma, half, 32, 32, 128, 16, 32, 4, 3)  \
    X(dmma, f64, 128, 128, 16, 64, 32, 1, 1) \
    X(dmma, f64, 64, 64, 16, 32, 32, 1, 3)   \
    X(dmma, f64, 32, 32, 32, 16, 16, 2, 3)   \
    X(dmma, f64, 16, 16, 16, 16, 16, 1, 16)

#define HOPPER_DIRECT_KERNELS(X)                \
    X(planes, f32, 128, 128, 32, 16, 128, 1, 1) \
    X(planes, f32, 128, 64, 32, 16, 64, 1, 1)   \
    X(planes, f32, 64, 64, 32, 16, 64, 1, 2)    \
    X(wgmma, half, 128, 128, 32, 16, 128, 1, 2) \
    X(wgmma, half, 64, 64, 64, 16, 64, 1, 4)

/* Rows in shared memory are padded by this many elements, which spreads them over the banks. */
enum { FMA_PAD = 4, DMMA_PAD = 4, MMA_PAD = 8, SUMS_PAD = 8 };

/* Elements that hold a step of an operand, whichever way it lies. */
#define STAGE_ELEMENTS(lines, depth, pad) \
    (((lines) * (depth)) + ((pad) * ((lines) > (depth) ? (lines) : (depth))))

#endif
