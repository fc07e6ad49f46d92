/* Libraries from source, from an archive's sources and from a .metallib. */
#ifndef INGOT_BACKENDS_METAL_LIBRARY_H
#define INGOT_BACKENDS_METAL_LIBRARY_H

#include "backends/metal/device.h"

/* Metal takes threadgroup memory in multiples of this. */
enum { THREADGROUP_STEP = 16 };

typedef struct metal_kernel {
    objc_id pipeline;
    const ingot_kernel_info *info;
} metal_kernel;

extern const library_maker metal_maker;

void metal_unload_kernel(void *device, void *native);

#endif
