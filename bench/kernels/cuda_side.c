#include "common/bench.h"
#include "kernels/side.h"

#include <cuda_runtime_api.h>

/* In kernels.cu. */
const void *cuda_kernel(const char *name);

bool peer_simulates;
const char *peer_name = "nvcc";
const bool peer_is_gpu = true;

typedef struct launch {
    const kernel_case *task;
    const void *kernel;
    void *input;
    cudaArray_t pixels;
    cudaTextureObject_t texture;
    void *output;
} launch;

static launch current;
static cudaEvent_t events[2];

static void require(cudaError_t error) {
    if (error != cudaSuccess) {
        bench_fail("CUDA: %s", cudaGetErrorString(error));
    }
}

bool peer_side_open(void) {
    require(cudaEventCreate(&events[0]));
    require(cudaEventCreate(&events[1]));
    return true;
}

static void make_texture(launch *self) {
    size_t n = self->task->n;
    struct cudaChannelFormatDesc format = {8, 8, 8, 8, cudaChannelFormatKindUnsigned};
    require(cudaMallocArray(&self->pixels, &format, n, n, 0));
    require(cudaMemcpy2DToArray(self->pixels, 0, 0, self->input, 4 * n, 4 * n, n,
                                cudaMemcpyDeviceToDevice));
    struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                        .res.array.array = self->pixels};
    struct cudaTextureDesc sampling = {.addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
                                       .filterMode = cudaFilterModePoint,
                                       .readMode = cudaReadModeNormalizedFloat};
    require(cudaCreateTextureObject(&self->texture, &resource, &sampling, NULL));
}

static void *prepare(const kernel_case *task, const char *kernel) {
    size_t bytes = (size_t)case_input_bytes(task);
    current = (launch){.task = task, .kernel = cuda_kernel(kernel)};
    require(cudaMalloc(&current.input, bytes));
    require(cudaMalloc(&current.output, 4 * (size_t)task->outputs));
    require(cudaMemcpy(current.input, task->input, bytes, cudaMemcpyHostToDevice));
    if (task->input_type == INGOT_U8) {
        make_texture(&current);
    }
    return &current;
}

static void dispatch(launch *self) {
    const kernel_case *task = self->task;
    uint32_t n = task->n;
    void *arguments[] = {self->pixels ? (void *)&self->texture : (void *)&self->input,
                         (void *)&self->output, &n};
    dim3 groups = {(unsigned)task->groups[0], (unsigned)task->groups[1], 1};
    dim3 size = {(unsigned)task->group_size[0], (unsigned)task->group_size[1], 1};
    require(cudaLaunchKernel(self->kernel, groups, size, arguments, 0, NULL));
}

static double time_calls(void *state, int calls) {
    float milliseconds = 0;
    dispatch(state);
    require(cudaEventRecord(events[0], NULL));
    for (int call = 0; call < calls; call++) {
        dispatch(state);
    }
    require(cudaEventRecord(events[1], NULL));
    require(cudaEventSynchronize(events[1]));
    require(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
    return 1e-3 * milliseconds;
}

static void finish(void *state, void *output) {
    launch *self = state;
    size_t bytes = 4 * (size_t)self->task->outputs;
    require(cudaMemset(self->output, 0, bytes));
    dispatch(self);
    require(cudaMemcpy(output, self->output, bytes, cudaMemcpyDeviceToHost));
    if (self->pixels) {
        require(cudaDestroyTextureObject(self->texture));
        require(cudaFreeArray(self->pixels));
    }
    require(cudaFree(self->output));
    require(cudaFree(self->input));
}

const side_functions peer_side = {prepare, time_calls, finish};
