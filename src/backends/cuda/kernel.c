#include "backends/cuda/kernel.h"

#include "base/integer.h"
#include "runtime/grid.h"

#include <stdlib.h>
#include <string.h>

typedef struct cuda_kernel {
    CUmodule module;
    CUfunction function;
    int64_t variable_bytes; /* of those that are in dynamic shared memory */
    atomic_bool captured;
} cuda_kernel;

static const int64_t MOST_BLOCKS[3] = {INT32_MAX, UINT16_MAX, UINT16_MAX};

/* Real kernels let idle lanes clear vectors just past the end of a threadgroup parameter. That does
 * no harm on the other devices, and here it would fault. This is a float4 for each lane. */
enum { THREADGROUP_SLACK = INGOT_ABI_SIMDGROUP_WIDTH * 16 };

static ingot_status load_ptx(const char *ptx, cuda_kernel *kernel) {
    char log[2048] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(uintptr_t)sizeof log};
    ingot_status status =
        CUDA_CALL(cuModuleLoadDataEx, &kernel->module, ptx, COUNT_OF(options), options, values);
    if (status != INGOT_OK) {
        return FAIL(status, "%s%s%s", ingot_error_message(), *log ? "\n" : "", log);
    }
    return CUDA_CALL(cuModuleGetFunction, &kernel->function, kernel->module, INGOT_ABI_ENTRY);
}

static int attribute_of(const cuda_kernel *kernel, CUfunction_attribute which) {
    int value = 0;
    cuda.cuFuncGetAttribute(&value, which, kernel->function);
    return value;
}

/* The PTX asks only that one block fit a multiprocessor, so a kernel may take a few registers too
 * many for a second. It is then assembled again for two, and that is kept unless it spills. */
static void fit_second_block(const text *ptx, int64_t threads, cuda_kernel *kernel) {
    enum { REGISTERS = 65536 };
    static const char directive[] = ".minnctapersm 1";
    int64_t budget = REGISTERS / 2 / threads;
    int64_t excess = attribute_of(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS) - budget;
    if (threads == INGOT_ABI_MAX_THREADS || excess <= 0 || excess > budget / 8) {
        return;
    }
    text changed = {0};
    cuda_kernel tighter = {0};
    text_add(&changed, text_string(ptx));
    char *found = changed.data ? strstr(changed.data, directive) : NULL;
    if (found) {
        found[strlen(directive) - 1] = '2';
    }
    if (found && load_ptx(changed.data, &tighter) == INGOT_OK &&
        attribute_of(&tighter, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES) <=
            attribute_of(kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)) {
        cuda.cuModuleUnload(kernel->module);
        kernel->module = tighter.module;
        kernel->function = tighter.function;
    } else if (tighter.module) {
        cuda.cuModuleUnload(tighter.module);
    }
    text_free(&changed);
}

static ingot_status assemble(const kernel_code *code, int64_t *max_threads, cuda_kernel *kernel) {
    int threads = 0;
    TRY(load_ptx(code->image.data, kernel));
    fit_second_block(&code->image, *max_threads, kernel);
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
    int64_t slack = dispatch->threadgroup_bytes > 0 ? THREADGROUP_SLACK : 0;
    unsigned shared_bytes =
        (unsigned)(kernel->variable_bytes + dispatch->threadgroup_bytes + slack);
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
