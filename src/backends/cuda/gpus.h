/* The GPUs that the driver finds. */
#ifndef INGOT_BACKENDS_CUDA_GPUS_H
#define INGOT_BACKENDS_CUDA_GPUS_H

#include "backends/cuda/stream.h"
#include "backends/mirror/sharing.h"
#include "runtime/backend.h"

const device_entry *cuda_list_gpus(int64_t index);

/* Once a usable GPU has been listed. */
sharing_mode cuda_sharing_mode(void);

ingot_status cuda_read_hardware(CUdevice gpu, cuda_hardware *hardware);

#endif
