#include "backends/metal/sampler.h"

#include <stdlib.h>

typedef struct metal_sampler {
    struct metal_sampler *next;
    uint64_t slot;
    objc_id state;
} metal_sampler;

/* sampler_pack() gives each option a byte. Filters and colours are numbered as in Metal. */
static objc_id new_sampler(const metal_device *device, uint64_t slot) {
    static const ns_uint modes[] = {[INGOT_ADDRESS_CLAMP_TO_EDGE] = MTL_ADDRESS_CLAMP_TO_EDGE,
                                    [INGOT_ADDRESS_CLAMP_TO_ZERO] = MTL_ADDRESS_CLAMP_TO_ZERO,
                                    [INGOT_ADDRESS_CLAMP_TO_BORDER] = MTL_ADDRESS_CLAMP_TO_BORDER,
                                    [INGOT_ADDRESS_REPEAT] = MTL_ADDRESS_REPEAT,
                                    [INGOT_ADDRESS_MIRRORED_REPEAT] = MTL_ADDRESS_MIRROR_REPEAT};
    objc_id descriptor = new_object("MTLSamplerDescriptor");
    mtl_set_normalized(descriptor, (uint8_t)slot == 0);
    mtl_set_mag_filter(descriptor, (uint8_t)(slot >> 8));
    mtl_set_min_filter(descriptor, (uint8_t)(slot >> 16));
    mtl_set_s_address(descriptor, modes[(uint8_t)(slot >> 24)]);
    mtl_set_t_address(descriptor, modes[(uint8_t)(slot >> 32)]);
    mtl_set_r_address(descriptor, modes[(uint8_t)(slot >> 40)]);
    mtl_set_border_color(descriptor, (uint8_t)(slot >> 48));
    objc_id state = mtl_new_sampler(device->gpu, descriptor);
    ns_release(descriptor);
    return state;
}

static ingot_status find_or_add_sampler(metal_device *device, uint64_t slot, objc_id *state) {
    for (const metal_sampler *known = device->samplers; known; known = known->next) {
        if (known->slot == slot) {
            *state = known->state;
            return INGOT_OK;
        }
    }
    metal_sampler *added = malloc(sizeof *added);
    *state = added ? new_sampler(device, slot) : NULL;
    if (!*state) {
        free(added);
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY, "cannot make a sampler");
    }
    *added = (metal_sampler){device->samplers, slot, *state};
    device->samplers = added;
    return INGOT_OK;
}

ingot_status metal_sampler_for(metal_device *device, uint64_t slot, objc_id *sampler) {
    mutex_lock(&device->lock);
    ingot_status status = find_or_add_sampler(device, slot, sampler);
    mutex_unlock(&device->lock);
    return status;
}

void metal_release_samplers(metal_device *device) {
    while (device->samplers) {
        metal_sampler *sampler = device->samplers;
        device->samplers = sampler->next;
        ns_release(sampler->state);
        free(sampler);
    }
}
