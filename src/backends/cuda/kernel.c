#include "backends/cuda/kernel.h"

#include "base/integer.h"
#include "runtime/grid.h"

#include <stdlib.h>

typedef struct cuda_kernel {
    CUmodule module;
    CUfunction function;
    int64_t variable_bytes; /* of those that are in dynamic shared memory */
    atomic_bool captured;
} cuda_kernel;

static const int64_t MOST_BLOCKS[3] = {INT32_MAX, UINT16_MAX, UINT16_MAX};

static ingot_status assemble(const kernel_code *code, int64_t *max_threads, cuda_kernel *kernel) {
    char log[2048] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(uintptr_t)sizeof log};
    ingot_status status = CUDA_CALL(cuModuleLoadDataEx, &kernel->module, code->image.data,
                                    COUNT_OF(options), options, values);
    if (status != INGOT_OK) {
        return FAIL(status, "%s%s%s", ingot_error_message(), *log ? "\n" : "", log);
    }
    int threads = 0;
    TRY(CUDA_CALL(cuModuleGetFunction, &kernel->function, kernel->module, INGOT_ABI_ENTRY));
    TRY(CUDA_CALL(cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                  kernel->function));
    *max_threads = min_i64(*max_threads, threads);
    if (code->static_threadgroup_bytes > INGOT_ABI_THREADGROUP_BYTES) {
        kernel->variable_bytes = code->static_threadgroup_bytes;
        TRY(CUDA_CALL(cuFuncSetAttribute, kernel->function,
                      CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                      (int)kernel->variable_bytes));
    }
    return INGOT_OK;
}

ingot_status cuda_load_kernel(void *device, const kernel_code *code, int64_t *max_threads,
                              void **loaded) {
    cuda_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        return FAIL_NO_MEMORY("a kernel");
    }
    cuda_enter(device);
    ingot_status status = cuda_leave(assemble(code, max_threads, kernel));
    if (status != INGOT_OK) {
        cuda_unload_kernel(device, kernel);
        return status;
    }
    *loaded = kernel;
    return INGOT_OK;
}

void cuda_keep_kernel(void *loaded) {
    ((cuda_kernel *)loaded)->captured = true;
}

void cuda_unload_kernel(void *native, void *loaded) {
    cuda_device *device = native;
    cuda_kernel *kernel = loaded;
    if (kernel->captured) {
        cuda_keep(device, 0, kernel->module);
    } else if (kernel->module) {
        cuda_enter(device);
        if (device->stream_queue_count > 0) {
            cuda.cuCtxSynchronize();
        }
        cuda.cuModuleUnload(kernel->module);
        cuda_leave(INGOT_OK);
    }
    free(kernel);
}

/* Moves on to the next part of a grid that is too large for one launch; false after the last. */
static bool next_part(ingot_abi_launch *grid) {
    for (int axis = 0; axis < 3; axis++) {
        if (grid->first_group[axis] + MOST_BLOCKS[axis] < grid->groups[axis]) {
            grid->first_group[axis] += (unsigned)MOST_BLOCKS[axis];
            return true;
        }
        grid->first_group[axis] = 0;
    }
    return false;
}

/* Only the host can give a launch its grid, so it waits for the commands before. */
static ingot_status fetch_grid(const cuda_stream *stream, const dispatch_command *dispatch) {
    uint32_t groups[3] = {0};
    TRY(CUDA_CALL(cuMemcpyDtoHAsync, groups, dispatch->indirect, sizeof groups, stream->handle));
    TRY(CUDA_CALL(cuStreamSynchronize, stream->handle));
    return grid_set_groups(&dispatch->launch->grid, groups);
}

ingot_status cuda_dispatch(const cuda_stream *stream, const dispatch_command *dispatch) {
    const cuda_kernel *kernel = dispatch->kernel;
    ingot_abi_launch *grid = &dispatch->launch->grid;
    unsigned threads = grid->group_size[0] * grid->group_size[1] * grid->group_size[2];
    unsigned shared_bytes = (unsigned)(kernel->variable_bytes + dispatch->threadgroup_bytes);
    void *arguments[] = {dispatch->launch};
    if (dispatch->indirect) {
        TRY_IN(fetch_grid(stream, dispatch), "kernel %s", dispatch->name);
    }
    if (grid_group_count(grid) == 0) {
        return INGOT_OK;
    }
    do {
        unsigned blocks[3];
        for (int axis = 0; axis < 3; axis++) {
            blocks[axis] =
                (unsigned)min_i64(grid->groups[axis] - grid->first_group[axis], MOST_BLOCKS[axis]);
        }
        TRY(CUDA_CALL(cuLaunchKernel, kernel->function, blocks[0], blocks[1], blocks[2], threads, 1,
                      1, shared_bytes, stream->handle, arguments, NULL));
    } while (next_part(grid));
    return INGOT_OK;
}
