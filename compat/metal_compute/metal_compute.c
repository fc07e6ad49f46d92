#include <metal_compute.h>

#include "base/platform.h"

#include <ingot/ingot.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BUFFERS = 31 }; /* as in Metal */

const char *const MetalErrorStrings[MetalErrorCount] = {
    [MetalSuccess] = "no error",
    [MetalErrorMallocInvalidOutPtr] = "nowhere to put the allocation's pointer",
    [MetalErrorMallocFailed] = "cannot allocate",
    [MetalErrorDeviceNotFound] = "cannot open the device",
    [MetalErrorQueueCreationFailed] = "cannot make a queue",
    [MetalErrorCommandBufferCreationFailed] = "the commands failed",
    [MetalErrorEncoderCreationFailed] = "cannot record commands",
    [MetalErrorLibraryCreationFailed] = "cannot open the library of kernels",
    [MetalErrorPipelineStateCreationFailed] = "cannot build a kernel",
    [MetalErrorFailedToLocateBuffer] = "the pointer is not from metalMalloc",
    [MetalErrorInvalidFunctionName] = "unknown kernel",
    [MetalErrorMPSMatrixCreationFailed] = "invalid matrix",
    [MetalErrorMPSMatrixMultiplicationCreationFailed] = "invalid product",
    [MetalErrorSetPipelineFailed] = "the kernel was not given to initKernels",
    [MetalErrorNotInitialized] = "not initialised",
    [MetalErrorBindArgFailed] = "cannot launch the kernel"};

typedef struct ready_kernel {
    struct ready_kernel *next;
    ingot_kernel *kernel;
} ready_kernel;

/* The interface has no handles and no way to close, so all this lasts as long as the process. */
static struct {
    ingot_device *device;
    ingot_queue *queue;
    ingot_library *library;
    ready_kernel *kernels;
    MetalErrorCode error;
    bool stuck;
    char cause[8192];
} state;

static MetalErrorCode fail(MetalErrorCode code, const char *cause) {
    if (!state.stuck) {
        state.error = code;
        snprintf(state.cause, sizeof state.cause, "%s", cause);
    }
    return code;
}

static MetalErrorCode translate(ingot_status status, MetalErrorCode code) {
    return status == INGOT_OK ? MetalSuccess : fail(code, ingot_error_message());
}

#define TRY(call)                       \
    do {                                \
        MetalErrorCode tried_ = (call); \
        if (tried_ != MetalSuccess) {   \
            return tried_;              \
        }                               \
    } while (0)

static void print_error(const char *place, MetalErrorCode code) {
    bool has_cause = code == state.error && *state.cause;
    fprintf(stderr, "%s: %s%s%s\n", place,
            (unsigned)code < MetalErrorCount ? MetalErrorStrings[code] : "unknown error",
            has_cause ? ": " : "", has_cause ? state.cause : "");
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): see the header. */
void __metalCheck(MetalErrorCode error, const char *file, int line) {
    if (error != MetalSuccess) {
        char place[PATH_MAX];
        snprintf(place, sizeof place, "%s:%d", file, line);
        print_error(place, error);
        exit(EXIT_FAILURE);
    }
}

MetalErrorCode metalGetLastError(void) {
    return state.error;
}

static MetalErrorCode open_device(void) {
    if (!state.device) {
        TRY(translate(ingot_device_open(NULL, &state.device), MetalErrorDeviceNotFound));
    }
    return MetalSuccess;
}

static MetalErrorCode open_queue(void) {
    TRY(state.stuck ? state.error : open_device());
    if (!state.queue) {
        TRY(translate(ingot_queue_create(state.device, &state.queue),
                      MetalErrorQueueCreationFailed));
    }
    return MetalSuccess;
}

static MetalErrorCode open_library(void) {
    static const char file_name[] = "default.ingot";
    TRY(open_device());
    if (state.library) {
        return MetalSuccess;
    }
    char beside[PATH_MAX + sizeof file_name] = "";
    const char *path = getenv("INGOT_LIBRARY");
    if (!path || !*path) {
        char *slash = platform_executable(beside, PATH_MAX) ? strrchr(beside, '/') : NULL;
        memcpy(slash ? slash + 1 : beside, file_name, sizeof file_name);
        path = beside;
    }
    return translate(ingot_library_open(state.device, path, NULL, &state.library),
                     MetalErrorLibraryCreationFailed);
}

MetalErrorCode metalMalloc(void **out, size_t sizeBytes) {
    if (!out) {
        return fail(MetalErrorMallocInvalidOutPtr, "");
    }
    TRY(open_device());
    int64_t bytes = sizeBytes > INT64_MAX ? INT64_MAX : (int64_t)sizeBytes;
    return translate(ingot_alloc(state.device, bytes, INGOT_SHARED, out), MetalErrorMallocFailed);
}

static MetalErrorCode locate(const void *buffer, void **start) {
    return translate(ingot_find_allocation(state.device, buffer, start, NULL),
                     MetalErrorFailedToLocateBuffer);
}

MetalErrorCode metalFree(void *buffer) {
    void *start = NULL;
    TRY(open_device());
    TRY(locate(buffer, &start));
    return translate(ingot_free(state.device, start), MetalErrorFailedToLocateBuffer);
}

static ingot_kernel *find_ready(const char *name) {
    for (const ready_kernel *ready = state.kernels; ready && name; ready = ready->next) {
        if (strcmp(ingot_kernel_describe(ready->kernel)->name, name) == 0) {
            return ready->kernel;
        }
    }
    return NULL;
}

static MetalErrorCode make_ready(const char *name) {
    ingot_kernel *kernel = NULL;
    ingot_status status = ingot_kernel_get(state.library, name, NULL, &kernel);
    TRY(translate(status, status == INGOT_ERROR_NOT_FOUND ? MetalErrorInvalidFunctionName
                                                          : MetalErrorPipelineStateCreationFailed));
    ready_kernel *ready = malloc(sizeof *ready);
    if (!ready) {
        return fail(MetalErrorPipelineStateCreationFailed, "out of host memory");
    }
    *ready = (ready_kernel){.next = state.kernels, .kernel = kernel};
    state.kernels = ready;
    return MetalSuccess;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): see the header. */
MetalErrorCode __initKernels(int unused, ...) {
    va_list names;
    va_start(names, unused);
    MetalErrorCode code = open_library();
    while (code == MetalSuccess) {
        const char *name = va_arg(names, const char *);
        if (!name) {
            break;
        }
        code = find_ready(name) ? MetalSuccess : make_ready(name);
    }
    va_end(names);
    return code;
}

/* A scalar comes with no size, so it has that of the parameter at its index. */
static int64_t size_at(const ingot_kernel_info *info, int64_t index) {
    for (int64_t i = 0; i < info->parameter_count; i++) {
        const ingot_parameter_info *parameter = info->parameters[i];
        if (parameter->kind == INGOT_PARAMETER_BUFFER && parameter->index == index) {
            return parameter->layout->size;
        }
    }
    return 1;
}

static MetalErrorCode launch(const char *name, ingot_grid grid, int64_t shared_bytes, int count,
                             va_list *pairs) {
    TRY(open_queue());
    ingot_kernel *kernel = find_ready(name);
    if (!kernel) {
        return fail(MetalErrorSetPipelineFailed, name ? name : "its name is NULL");
    }
    if (count < 0 || count > MOST_BUFFERS) {
        return fail(MetalErrorBindArgFailed, "it takes from 0 to 31 arguments");
    }
    ingot_argument arguments[MOST_BUFFERS + 1];
    for (int i = 0; i < count; i++) {
        int type = va_arg(*pairs, int);
        const void *pointer = va_arg(*pairs, const void *);
        if (type != Buffer && type != Scalar) {
            return fail(MetalErrorBindArgFailed, "each argument must follow Buffer or Scalar");
        }
        arguments[i] = ingot_at(
            i, type == Buffer ? ingot_buffer(pointer)
                              : ingot_bytes(pointer, size_at(ingot_kernel_describe(kernel), i)));
    }
    arguments[count] = ingot_at(0, ingot_threadgroup_memory(shared_bytes));
    return translate(ingot_dispatch(state.queue, kernel, grid, arguments, count + 1),
                     MetalErrorBindArgFailed);
}

void launchKernel(const char *name, size_t thread_count, size_t block_size, size_t shared_size,
                  int num_args, ...) {
    ingot_grid grid =
        ingot_group_size(ingot_threads((int64_t)thread_count, 1, 1), (int64_t)block_size, 1, 1);
    va_list pairs;
    va_start(pairs, num_args);
    MetalErrorCode code = launch(name, grid, (int64_t)shared_size, num_args, &pairs);
    va_end(pairs);
    if (code != MetalSuccess) {
        print_error("launchKernel", code);
        exit(EXIT_FAILURE);
    }
}

static ingot_matrix batch_of(const float *data, size_t rows, size_t columns, size_t count,
                             bool transposed) {
    ingot_matrix stored = ingot_row_major(data, INGOT_F32, (int64_t)rows, (int64_t)columns);
    stored = ingot_batched(stored, (int64_t)count, (int64_t)(rows * columns));
    return transposed ? ingot_transposed(stored) : stored;
}

MetalErrorCode metalSgemmBatched(bool leftT, bool rightT, size_t leftRows, size_t leftCols,
                                 size_t rightRows, size_t rightCols, float *A, float *B, float *C,
                                 size_t batchCount, float alpha, float beta) {
    TRY(open_queue());
    ingot_matrix a = batch_of(A, leftRows, leftCols, batchCount, leftT);
    ingot_matrix b = batch_of(B, rightRows, rightCols, batchCount, rightT);
    ingot_matrix c = batch_of(C, (size_t)a.rows, (size_t)b.columns, batchCount, false);
    return translate(ingot_gemm(state.queue, alpha, a, b, beta, c, NULL),
                     MetalErrorMPSMatrixMultiplicationCreationFailed);
}

MetalErrorCode metalCommitCommands(void) {
    TRY(open_queue());
    return translate(ingot_commit(state.queue), MetalErrorCommandBufferCreationFailed);
}

MetalErrorCode metalCommitCommandsAndWait(void) {
    MetalErrorCode code = open_queue();
    if (code == MetalSuccess) {
        code = translate(ingot_wait(state.queue), MetalErrorCommandBufferCreationFailed);
    }
    if (code != MetalSuccess && !state.stuck) {
        print_error("metalCommitCommandsAndWait", code);
        state.stuck = true;
    }
    return code;
}
