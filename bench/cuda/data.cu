#include "data.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace {

constexpr int BLOCK_THREADS = 256;
constexpr int MAX_BLOCKS = 1 << 16;
constexpr int COLUMNS_PER_WARP = 2048;

/* Over points from 0 to 1 the entries fall to exp(-555), through every subnormal of f32. */
constexpr double COVARIANCE_LENGTH = 0.03;
constexpr double COVARIANCE_NOISE = 0.01;

__device__ int64_t thread_index() {
    return (int64_t{blockIdx.x} * BLOCK_THREADS) + threadIdx.x;
}

__device__ int64_t thread_count() {
    return int64_t{gridDim.x} * BLOCK_THREADS;
}

/* Number `index` of a SplitMix64 stream, strictly between 0 and 1. */
__device__ double uniform(uint64_t seed, uint64_t index) {
    uint64_t bits = (seed * 0xD1342543DE82EF95U) + (index * 0x9E3779B97F4A7C15U);
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return (static_cast<double>((bits ^ (bits >> 31)) >> 12) + 0.5) * 0x1p-52;
}

/* Such a matrix's eigenvalues lie within 1.16 sqrt(n) of its diagonal. */
__device__ double definite_entry(uint64_t seed, int64_t n, int64_t row, int64_t column) {
    if (row == column) {
        return 2 + (1.75 * sqrt(static_cast<double>(n)));
    }
    return (2 * uniform(seed, (min(row, column) * n) + max(row, column))) - 1;
}

__device__ double point(data_kind kind, uint64_t seed, int64_t index, int64_t count) {
    double random = uniform(seed, index);
    if (kind == DATA_COVARIANCE) {
        return random;
    }
    return (static_cast<double>(index) + random) / static_cast<double>(count);
}

__device__ double entry(const ingot_matrix &view, data_kind kind, uint64_t seed, int64_t index) {
    switch (kind) {
    case DATA_NORMAL:
        return normcdfinv(uniform(seed, index));
    case DATA_POSITIVE:
        return uniform(seed, index);
    case DATA_POISON:
        return nan("");
    default:
        break;
    }
    int64_t row = index / view.row_stride % view.rows;
    int64_t column = index / view.column_stride % view.columns;
    seed += static_cast<uint64_t>(index / (view.rows * view.columns)) << 8;
    if (kind == DATA_DEFINITE) {
        return definite_entry(seed, view.rows, row, column);
    }
    double distance = point(kind, seed, row, view.rows) - point(kind, seed, column, view.columns);
    distance /= COVARIANCE_LENGTH;
    return exp(-0.5 * distance * distance) + (row == column ? COVARIANCE_NOISE : 0);
}

__device__ void store(const ingot_matrix &view, int64_t index, double value) {
    switch (view.type) {
    case INGOT_F16:
        static_cast<__half *>(view.data)[index] = __double2half(value);
        break;
    case INGOT_BF16:
        static_cast<__nv_bfloat16 *>(view.data)[index] = __double2bfloat16(value);
        break;
    case INGOT_F32:
        static_cast<float *>(view.data)[index] = static_cast<float>(value);
        break;
    default:
        static_cast<double *>(view.data)[index] = value;
    }
}

__device__ double load(const ingot_matrix &view, int64_t index) {
    switch (view.type) {
    case INGOT_F16:
        return __half2float(static_cast<const __half *>(view.data)[index]);
    case INGOT_BF16:
        return __bfloat162float(static_cast<const __nv_bfloat16 *>(view.data)[index]);
    case INGOT_F32:
        return static_cast<const float *>(view.data)[index];
    default:
        return static_cast<const double *>(view.data)[index];
    }
}

__global__ void generate(ingot_matrix view, data_kind kind, uint64_t seed, int copies,
                         int64_t copy_stride) {
    int64_t count = view.batch * view.rows * view.columns;
    for (int64_t index = thread_index(); index < count; index += thread_count()) {
        double value = entry(view, kind, seed, index);
        for (int copy = 0; copy < copies; copy++) {
            store(view, (copy * copy_stride) + index, value);
        }
    }
}

__device__ double element(const ingot_matrix &view, matrix_part part, int64_t matrix, int64_t row,
                          int64_t column) {
    bool lower = part == PART_LOWER || part == PART_MIRRORED_LOWER;
    bool held = part == PART_ALL || (lower ? row >= column : row <= column);
    int64_t first = matrix * view.batch_stride;
    if (held) {
        return load(view, first + (row * view.row_stride) + (column * view.column_stride));
    }
    if (part == PART_LOWER || part == PART_UPPER) {
        return 0;
    }
    return load(view, first + (column * view.row_stride) + (row * view.column_stride));
}

/* A warp sums one piece of one row. */
__global__ void multiply(ingot_matrix view, matrix_part part, int64_t pieces, const double *x,
                         double *y) {
    int64_t all_rows = view.batch * view.rows;
    int lane = static_cast<int>(threadIdx.x % 32);
    for (int64_t warp = thread_index() / 32; warp < all_rows * pieces;
         warp += thread_count() / 32) {
        int64_t matrix = warp % all_rows / view.rows;
        int64_t row = warp % view.rows;
        int64_t first = warp / all_rows * COLUMNS_PER_WARP;
        int64_t end = min(first + COLUMNS_PER_WARP, view.columns);
        double sum = 0;
        for (int64_t column = first + lane; column < end; column += 32) {
            sum += element(view, part, matrix, row, column) * x[(matrix * view.columns) + column];
        }
        for (int distance = 16; distance > 0; distance /= 2) {
            sum += __shfl_down_sync(~0U, sum, distance);
        }
        if (lane == 0) {
            atomicAdd(&y[warp % all_rows], sum);
        }
    }
}

unsigned blocks_for(int64_t threads) {
    int64_t blocks = (threads + BLOCK_THREADS - 1) / BLOCK_THREADS;
    return static_cast<unsigned>(blocks < MAX_BLOCKS ? blocks : MAX_BLOCKS);
}

} // namespace

void data_generate(cudaStream_t stream, ingot_matrix view, data_kind kind, uint64_t seed,
                   int copies, int64_t copy_stride) {
    unsigned blocks = blocks_for(view.batch * view.rows * view.columns);
    void *arguments[] = {&view, &kind, &seed, &copies, &copy_stride};
    cudaLaunchKernel(generate, blocks, BLOCK_THREADS, arguments, 0, stream);
}

void data_multiply(cudaStream_t stream, ingot_matrix view, matrix_part part, const double *x,
                   double *y) {
    int64_t pieces = (view.columns + COLUMNS_PER_WARP - 1) / COLUMNS_PER_WARP;
    unsigned blocks = blocks_for(view.batch * view.rows * pieces * 32);
    void *arguments[] = {&view, &part, &pieces, &x, &y};
    cudaLaunchKernel(multiply, blocks, BLOCK_THREADS, arguments, 0, stream);
}
