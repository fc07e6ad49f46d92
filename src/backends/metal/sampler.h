#ifndef INGOT_BACKENDS_METAL_SAMPLER_H
#define INGOT_BACKENDS_METAL_SAMPLER_H

#include "backends/metal/device.h"

/* The sampler for a slot of the kernel ABI. It lives until the device releases them all. */
ingot_status metal_sampler_for(metal_device *device, uint64_t slot, objc_id *sampler);
void metal_release_samplers(metal_device *device);

#endif
