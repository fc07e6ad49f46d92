/* Allocations as Metal's buffers, and the way back from a command's addresses to them. */
#ifndef INGOT_BACKENDS_METAL_MEMORY_H
#define INGOT_BACKENDS_METAL_MEMORY_H

#include "backends/metal/device.h"

/* A byte of a buffer. */
typedef struct metal_place {
    objc_id buffer;
    int64_t offset;
    int64_t length; /* of the whole buffer */
    char *contents; /* of the whole buffer; NULL if it is private */
} metal_place;

/* An allocation's `native`. */
typedef struct metal_resource {
    metal_place start;
    objc_id texture; /* in place of a buffer */
    ingot_texture_options shape;
    host_block pages; /* if any were mapped for this buffer */
} metal_resource;

ingot_status metal_allocate(void *native, allocation *memory, int64_t alignment);
void metal_deallocate(void *native, allocation *memory);

/* A zeroed buffer, which the caller releases. A command buffer keeps those that it uses. */
ingot_status metal_new_place(const metal_device *device, int64_t bytes, bool shared,
                             metal_place *place);

static inline metal_place place_after(metal_place place, int64_t bytes) {
    place.offset += bytes;
    return place;
}

/* For a device address, or a texture's id, that the runtime put into the command. */
metal_place metal_place_of(const command *work, uint64_t address);
objc_id metal_texture_of(const command *work, uint64_t id);

#endif
