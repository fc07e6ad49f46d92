#include "cuda_loop.h"

namespace {

constexpr unsigned block_threads = 256;

struct problem {
    uint4 *fragments;
    unsigned long long *pixels;
    unsigned count;
    unsigned width;
    size_t pixel_bytes;
} loaded;

__global__ void write_fragments(problem in) {
    unsigned number = (blockIdx.x * block_threads) + threadIdx.x;
    if (number < in.count) {
        uint4 one = in.fragments[number];
        atomicMax(in.pixels + ((one.y * in.width) + one.x),
                  static_cast<unsigned long long>(one.w) << 32 | one.z);
    }
}

const char *outcome() {
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

} // namespace

const char *cuda_loop_load(int device, const void *fragments, int64_t count, int width,
                           int height) {
    cudaSetDevice(device);
    cudaFree(loaded.fragments);
    cudaFree(loaded.pixels);
    loaded.count = count;
    loaded.width = width;
    loaded.pixel_bytes = sizeof *loaded.pixels * width * height;
    cudaMalloc(&loaded.fragments, count * sizeof(uint4));
    cudaMalloc(&loaded.pixels, loaded.pixel_bytes);
    cudaMemcpy(loaded.fragments, fragments, count * sizeof(uint4), cudaMemcpyHostToDevice);
    return outcome();
}

const char *cuda_loop_run(double *seconds) {
    cudaEvent_t start = nullptr;
    cudaEvent_t stop = nullptr;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaMemset(loaded.pixels, 0, loaded.pixel_bytes);
    cudaEventRecord(start);
    void *arguments[] = {&loaded};
    cudaLaunchKernel(write_fragments, (loaded.count + block_threads - 1) / block_threads,
                     block_threads, arguments);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    *seconds = 1e-3 * milliseconds;
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return outcome();
}

const char *cuda_loop_read(uint64_t *pixels) {
    cudaMemcpy(pixels, loaded.pixels, loaded.pixel_bytes, cudaMemcpyDeviceToHost);
    return outcome();
}
