#include "backends/cuda/driver.h"

#include "base/shared_object.h"
#include "base/status.h"

enum { OLDEST_DRIVER = 12000 };

cuda_driver cuda;

/* cuda.h maps many names to versioned ones, and the extra level of expansion follows it. */
#define SPELL(name) #name
#define LOAD_FUNCTION(name) TRY(shared_object_function(library, SPELL(name), (void *)&cuda.name));

static ingot_status load_functions(shared_object *library) {
    CUDA_FUNCTIONS(LOAD_FUNCTION)
    return shared_object_function(library, "cuEventElapsedTime", (void *)&cuda.elapsed_time);
}

ingot_status cuda_driver_open(void) {
    shared_object *library = NULL;
    if (shared_object_open("libcuda.so.1", &library) != INGOT_OK) {
        return FAIL_IN(INGOT_ERROR_NO_DEVICE, "no NVIDIA driver");
    }
    int version = 0;
    if (load_functions(library) != INGOT_OK) {
        return FAIL_IN(INGOT_ERROR_NO_DEVICE, "the NVIDIA driver is older than CUDA 12.0");
    }
    if (cuda.cuDriverGetVersion(&version) == CUDA_SUCCESS &&
        (version < OLDEST_DRIVER || version / 1000 < CUDA_VERSION / 1000)) {
        return FAIL(INGOT_ERROR_NO_DEVICE,
                    "the NVIDIA driver is for CUDA %d.%d, and this Ingot was built with CUDA %d",
                    version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
    }
    CUresult result = cuda.cuInit(0);
    if (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY) {
        return FAIL(INGOT_ERROR_NO_DEVICE, "the NVIDIA driver finds no GPU");
    }
    return cuda_check(result, "cannot start the NVIDIA driver");
}

bool cuda_is_fatal(CUresult result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
           result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

ingot_status cuda_check(CUresult result, const char *what) {
    if (result == CUDA_SUCCESS) {
        return INGOT_OK;
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY, "out of device memory (%s)", what);
    }
    const char *name = NULL;
    const char *description = NULL;
    if (cuda.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
        cuda.cuGetErrorString(result, &description) != CUDA_SUCCESS) {
        return FAIL(INGOT_ERROR_DEVICE, "%s: error %d of the NVIDIA driver", what, (int)result);
    }
    if (cuda_is_fatal(result)) {
        return FAIL(INGOT_ERROR_DEVICE,
                    "a kernel faulted, and the GPU is lost to this process: %s (%s)", description,
                    name);
    }
    return FAIL(INGOT_ERROR_DEVICE, "%s: %s (%s)", what, description, name);
}
