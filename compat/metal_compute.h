/* The interface of llm.metal's metal_compute.h, on Ingot. Link with -lingot_metal_compute.
 *
 * The device is $INGOT_DEVICE, or the best there is. Kernels come from $INGOT_LIBRARY (a .metal
 * file or an archive), or else from default.ingot beside the executable. There is one queue, for
 * one thread at a time.
 */
#ifndef INGOT_METAL_COMPUTE_H
#define INGOT_METAL_COMPUTE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum MetalErrorCode {
    MetalSuccess = 0,
    MetalErrorMallocInvalidOutPtr = 1,
    MetalErrorMallocFailed = 2,
    MetalErrorDeviceNotFound = 3,
    MetalErrorQueueCreationFailed = 4,
    MetalErrorCommandBufferCreationFailed = 5, /* also: committed work failed */
    MetalErrorEncoderCreationFailed = 6,
    MetalErrorLibraryCreationFailed = 7,
    MetalErrorPipelineStateCreationFailed = 8,
    MetalErrorFailedToLocateBuffer = 9,
    MetalErrorInvalidFunctionName = 10,
    MetalErrorMPSMatrixCreationFailed = 11,
    MetalErrorMPSMatrixMultiplicationCreationFailed = 12,
    MetalErrorSetPipelineFailed = 13,
    MetalErrorNotInitialized = 14,
    MetalErrorBindArgFailed = 15,
    MetalErrorCount = 16
} MetalErrorCode;

typedef enum MetalArgType { Buffer = 0, Scalar = 1 } MetalArgType;

/* A few words for each code. */
extern const char *const MetalErrorStrings[MetalErrorCount];

/* Zeroed memory that the host and kernels share. */
MetalErrorCode metalMalloc(void **out, size_t sizeBytes);

/* Frees the allocation that holds `buffer`, which may point anywhere in it. */
MetalErrorCode metalFree(void *buffer);

/* NOLINTBEGIN(bugprone-reserved-identifier): programs link against these names. */
MetalErrorCode __initKernels(int unused, ...);
void __metalCheck(MetalErrorCode error, const char *file, int line);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Makes kernels ready to launch: their names, then NULL. */
#define initKernels(...) __initKernels(0, __VA_ARGS__)

/* On an error, prints its place and cause to standard error, and exits. */
#define metalCheck(error) __metalCheck((error), __FILE__, __LINE__)

/* Records a dispatch of exactly `thread_count` threads in groups of `block_size`, with
 * `shared_size` bytes at [[threadgroup(0)]]. `num_args` pairs follow, for buffer indices 0, 1 and
 * so on: Buffer and a pointer into an allocation, or Scalar and a pointer to a value of the
 * parameter's type, which is copied now. An error is printed, and exits. */
void launchKernel(const char *name, size_t thread_count, size_t block_size, size_t shared_size,
                  int num_args, ...);

/* Records C = alpha op(A) op(B) + beta C on batches of dense row-major matrices. The shapes are
 * those of A and B as they are stored. */
MetalErrorCode metalSgemmBatched(bool leftT, bool rightT, size_t leftRows, size_t leftCols,
                                 size_t rightRows, size_t rightCols, float *A, float *B, float *C,
                                 size_t batchCount, float alpha, float beta);

MetalErrorCode metalCommitCommands(void);

/* A failure is printed, and sticks: it is the result of every later launch, product, commit and
 * wait, and of metalGetLastError(). */
MetalErrorCode metalCommitCommandsAndWait(void);

/* The latest error of any call. Success does not clear it. */
MetalErrorCode metalGetLastError(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
