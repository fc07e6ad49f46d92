#include "cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

gpu_state gpu;

void gpu_check(int result, const char *call) {
    if (result != 0) {
        bench_fail("%s returned %d; CUDA's last error: %s", call, result,
                   cudaGetErrorString(cudaGetLastError()));
    }
}

bool gpu_open(void) {
    const char *name = getenv("INGOT_DEVICE");
    if (!name || strncmp(name, "cuda", strlen("cuda")) != 0) {
        name = "cuda";
    }
    ingot_status status = ingot_device_open(name, &gpu.device);
    if (status == INGOT_ERROR_NO_DEVICE) {
        return false;
    }
    bench_require(status);
    bench_require(ingot_queue_create(gpu.device, &gpu.queue));
    bench_require(ingot_timer_create(gpu.device, &gpu.timer));

    int ordinal = (int)strtol(ingot_device_describe(gpu.device)->name + strlen("cuda:"), NULL, 10);
    int l2_bytes = 0;
    CHECK(cudaSetDevice(ordinal));
    CHECK(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, ordinal));
    CHECK(cudaStreamCreateWithFlags(&gpu.stream, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&gpu.start));
    CHECK(cudaEventCreate(&gpu.stop));
    gpu.l2_bytes = l2_bytes;
    return true;
}

void gpu_close(void) {
    CHECK(cudaEventDestroy(gpu.stop));
    CHECK(cudaEventDestroy(gpu.start));
    CHECK(cudaStreamDestroy(gpu.stream));
    ingot_timer_destroy(gpu.timer);
    ingot_queue_destroy(gpu.queue);
    ingot_device_close(gpu.device);
}

gpu_buffer gpu_allocate(int64_t bytes) {
    void *pointer = NULL;
    uint64_t address = 0;
    bench_require(ingot_alloc(gpu.device, bytes, INGOT_PRIVATE, &pointer));
    bench_require(ingot_device_address(gpu.device, pointer, &address));
    /* Ingot may still be zeroing it, on a stream that ours does not follow. */
    CHECK(cudaDeviceSynchronize());
    return (gpu_buffer){pointer, (char *)(uintptr_t)address, bytes};
}

void gpu_free(gpu_buffer buffer) {
    bench_require(ingot_free(gpu.device, buffer.pointer));
}

void gpu_synchronize(void) {
    CHECK(cudaGetLastError());
    CHECK(cudaStreamSynchronize(gpu.stream));
}
