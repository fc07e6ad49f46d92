/* Kernels that make and check the benchmark's matrices. Views here hold device addresses.
 * A launch that fails shows in cudaGetLastError(). */
#ifndef INGOT_BENCH_CUDA_DATA_H
#define INGOT_BENCH_CUDA_DATA_H

#include <ingot/matrix.h>

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum data_kind {
    DATA_NORMAL,
    DATA_POSITIVE,          /* uniform from 0 to 1 */
    DATA_DEFINITE,          /* symmetric and uniform, with a diagonal that makes it definite */
    DATA_COVARIANCE,        /* squared-exponential, of points in random order */
    DATA_SORTED_COVARIANCE, /* of points in order, so that it fades away from the diagonal */
    DATA_POISON             /* NaN */
} data_kind;

typedef enum matrix_part {
    PART_ALL,
    PART_LOWER,
    PART_UPPER,
    PART_MIRRORED_LOWER, /* the symmetric matrix that this triangle holds */
    PART_MIRRORED_UPPER
} matrix_part;

/* Fills `copies` copies of a view that has no gaps, `copy_stride` elements apart. */
void data_generate(cudaStream_t stream, ingot_matrix view, data_kind kind, uint64_t seed,
                   int copies, int64_t copy_stride);

/* y += M x in f64, for each matrix of the batch and its own x and y. */
void data_multiply(cudaStream_t stream, ingot_matrix view, matrix_part part, const double *x,
                   double *y);

#ifdef __cplusplus
}
#endif

#endif
