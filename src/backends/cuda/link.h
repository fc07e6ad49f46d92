/* The GPU's side of shared memory. The context is current for both calls. */
#ifndef INGOT_BACKENDS_CUDA_LINK_H
#define INGOT_BACKENDS_CUDA_LINK_H

#include "backends/cuda/device.h"

/* Gives the device its `shared`. */
ingot_status cuda_link_open(cuda_device *device);
void cuda_link_close(cuda_device *device);

#endif
