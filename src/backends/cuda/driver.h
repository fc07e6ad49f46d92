/* NVIDIA's driver API, opened at run time. */
#ifndef INGOT_BACKENDS_CUDA_DRIVER_H
#define INGOT_BACKENDS_CUDA_DRIVER_H

#include <ingot/status.h>

#include <cuda.h>

/* The oldest driver that has all of these is that of CUDA 12.0. */
#define CUDA_FUNCTIONS(X)                \
    X(cuInit)                            \
    X(cuDriverGetVersion)                \
    X(cuGetErrorName)                    \
    X(cuGetErrorString)                  \
    X(cuDeviceGet)                       \
    X(cuDeviceGetCount)                  \
    X(cuDeviceGetName)                   \
    X(cuDeviceGetAttribute)              \
    X(cuDevicePrimaryCtxRetain)          \
    X(cuDevicePrimaryCtxRelease)         \
    X(cuCtxPushCurrent)                  \
    X(cuCtxPopCurrent)                   \
    X(cuCtxGetCurrent)                   \
    X(cuCtxSynchronize)                  \
    X(cuCtxGetStreamPriorityRange)       \
    X(cuMemGetInfo)                      \
    X(cuPointerGetAttribute)             \
    X(cuPointerGetAttributes)            \
    X(cuMemPoolTrimTo)                   \
    X(cuMemHostAlloc)                    \
    X(cuMemFreeHost)                     \
    X(cuMemPoolCreate)                   \
    X(cuMemPoolDestroy)                  \
    X(cuMemPoolSetAttribute)             \
    X(cuMemAllocFromPoolAsync)           \
    X(cuMemFreeAsync)                    \
    X(cuMemsetD8Async)                   \
    X(cuMemcpyHtoDAsync)                 \
    X(cuMemcpyDtoHAsync)                 \
    X(cuMemcpyAsync)                     \
    X(cuMemcpy2DAsync)                   \
    X(cuStreamCreateWithPriority)        \
    X(cuStreamDestroy)                   \
    X(cuStreamSynchronize)               \
    X(cuStreamWaitEvent)                 \
    X(cuStreamGetCtx)                    \
    X(cuStreamIsCapturing)               \
    X(cuThreadExchangeStreamCaptureMode) \
    X(cuStreamBeginCapture)              \
    X(cuStreamEndCapture)                \
    X(cuGraphInstantiateWithFlags)       \
    X(cuGraphDestroy)                    \
    X(cuGraphLaunch)                     \
    X(cuGraphExecDestroy)                \
    X(cuEventCreate)                     \
    X(cuEventDestroy)                    \
    X(cuEventRecord)                     \
    X(cuEventQuery)                      \
    X(cuEventSynchronize)                \
    X(cuModuleLoadDataEx)                \
    X(cuModuleUnload)                    \
    X(cuModuleGetFunction)               \
    X(cuFuncGetAttribute)                \
    X(cuFuncSetAttribute)                \
    X(cuLaunchKernel)                    \
    X(cuLaunchKernelEx)                  \
    X(cuTensorMapEncodeTiled)

typedef struct cuda_driver {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator takes none. */
#define CUDA_FUNCTION_MEMBER(name) __typeof__(name) *name;
    CUDA_FUNCTIONS(CUDA_FUNCTION_MEMBER)
#undef CUDA_FUNCTION_MEMBER
    /* cuEventElapsedTime, by the name that drivers before CUDA 12.8 have too. */
    CUresult (*elapsed_time)(float *milliseconds, CUevent start, CUevent end);
} cuda_driver;

/* Filled in by the first successful cuda_driver_open(). */
extern cuda_driver cuda;

/* Loads and initialises the driver; INGOT_ERROR_NO_DEVICE says why that cannot be done. */
ingot_status cuda_driver_open(void);

/* After one of these the context fails every call. */
bool cuda_is_fatal(CUresult result);

/* A driver's result as a status, with a message that names `what`. */
ingot_status cuda_check(CUresult result, const char *what);

/* `TRY(CUDA_CALL(cuEventRecord, event, stream));` */
#define CUDA_CALL(function, ...) cuda_check(cuda.function(__VA_ARGS__), #function)

#endif
