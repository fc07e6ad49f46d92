#include "base/embedded.h"
#include "common/bench.h"
#include "kernels/side.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <string.h>

extern const embedded_file opencl_kernels;

const char *peer_name = "PoCL";
const bool peer_is_gpu = false;
bool peer_simulates;

typedef struct launch {
    const kernel_case *task;
    cl_kernel kernel;
    cl_mem input;
    cl_mem output;
} launch;

static launch current;
static cl_context context;
static cl_command_queue queue;
static cl_program program;

static void require(cl_int error) {
    if (error != CL_SUCCESS) {
        bench_fail("OpenCL's error %d", error);
    }
}

/* Under `oclgrind`, that is the only platform. */
static cl_device_id find_device(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(COUNT_OF(platforms), platforms, &count);
    for (cl_uint i = 0; i < count && i < COUNT_OF(platforms); i++) {
        char name[256] = "";
        cl_device_id device = NULL;
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        peer_simulates = strcmp(name, "Oclgrind") == 0;
        peer_name = peer_simulates ? "Oclgrind" : "PoCL";
        if ((peer_simulates || strstr(name, "Portable Computing Language")) &&
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS) {
            return device;
        }
    }
    return NULL;
}

bool peer_side_open(void) {
    cl_device_id device = find_device();
    if (!device) {
        puts("skipped: PoCL is not installed");
        return false;
    }
    cl_int error = CL_SUCCESS;
    const char *source = opencl_kernels.begin;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    require(error);
    queue = clCreateCommandQueue(context, device, 0, &error);
    require(error);
    program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    require(error);
    require(clBuildProgram(program, 1, &device, "-cl-fast-relaxed-math", NULL, NULL));
    return true;
}

static void *prepare(const kernel_case *task, const char *kernel) {
    const cl_mem_flags copied = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    cl_int error = CL_SUCCESS;
    current = (launch){.task = task, .kernel = clCreateKernel(program, kernel, &error)};
    require(error);
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc image = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = task->n, .image_height = task->n};
    current.input =
        task->input_type == INGOT_U8
            ? clCreateImage(context, copied, &format, &image, task->input, &error)
            : clCreateBuffer(context, copied, (size_t)case_input_bytes(task), task->input, &error);
    require(error);
    current.output = clCreateBuffer(context, 0, 4 * (size_t)task->outputs, NULL, &error);
    require(error);
    require(clSetKernelArg(current.kernel, 0, sizeof(cl_mem), (const void *)&current.input));
    require(clSetKernelArg(current.kernel, 1, sizeof(cl_mem), (const void *)&current.output));
    require(clSetKernelArg(current.kernel, 2, sizeof task->n, &task->n));
    return &current;
}

static void dispatch(const launch *self, int calls) {
    const kernel_case *task = self->task;
    size_t size[] = {(size_t)task->group_size[0], (size_t)task->group_size[1]};
    size_t threads[] = {size[0] * (size_t)task->groups[0], size[1] * (size_t)task->groups[1]};
    for (int call = 0; call < calls; call++) {
        require(clEnqueueNDRangeKernel(queue, self->kernel, 2, NULL, threads, size, 0, NULL, NULL));
    }
    require(clFinish(queue));
}

static double time_calls(void *state, int calls) {
    dispatch(state, 1);
    double began = bench_clock();
    dispatch(state, calls);
    return bench_clock() - began;
}

static void finish(void *state, void *output) {
    const launch *self = state;
    size_t bytes = 4 * (size_t)self->task->outputs;
    require(clEnqueueFillBuffer(queue, self->output, &(cl_int){0}, 4, 0, bytes, 0, NULL, NULL));
    dispatch(self, 1);
    require(clEnqueueReadBuffer(queue, self->output, CL_TRUE, 0, bytes, output, 0, NULL, NULL));
    require(clReleaseMemObject(self->output));
    require(clReleaseMemObject(self->input));
    require(clReleaseKernel(self->kernel));
}

const side_functions peer_side = {prepare, time_calls, finish};
