#include "runtime/backend.h"

extern const backend cpu_backend;
extern const backend metal_backend;

#ifdef INGOT_HAS_CUDA
extern const backend cuda_backend;
#else
static const device_entry *list_unbuilt_cuda(int64_t index) {
    static const device_entry entry = {
        .info = {.name = "cuda", .unavailable = "this Ingot was built without nvcc"},
        .status = INGOT_ERROR_NO_DEVICE};
    return index == 0 ? &entry : NULL;
}

static const backend cuda_backend = {.name = "cuda", .list = list_unbuilt_cuda};
#endif

/* Metal follows the CPU, and so is never the default, until it has run on Apple's hardware. */
const backend *const all_backends[] = {&cuda_backend, &cpu_backend, &metal_backend, NULL};
