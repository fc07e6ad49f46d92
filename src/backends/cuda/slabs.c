#include "backends/cuda/slabs.h"

#include "backends/cuda/memory.h"
#include "base/integer.h"

#include <string.h>

enum { SLOTS_PER_SLAB = 256 };

/* Into room that add_slab() has reserved, so it cannot fail. */
static void push_address(text *list, uint64_t address) {
    memcpy(list->data + list->length, &address, sizeof address);
    text_advance(list, sizeof address);
}

static uint64_t pop_address(text *list) {
    uint64_t address = 0;
    list->length -= sizeof address;
    memcpy(&address, list->data + list->length, sizeof address);
    return address;
}

static struct slot_class *class_of(cuda_device *device, int64_t bytes) {
    return &device->small.classes[(bytes - 1) / SLOT_ALIGNMENT];
}

static ingot_status add_slab(cuda_device *device, struct slot_class *kind, int64_t slot_bytes) {
    text *slabs = &device->small.slabs;
    slabs->failed = false;
    kind->vacant.failed = false;
    if (!text_reserve(slabs, sizeof(uint64_t)) ||
        !text_reserve(&kind->vacant, (kind->total + SLOTS_PER_SLAB) * sizeof(uint64_t))) {
        return FAIL_NO_MEMORY("an allocation");
    }
    uint64_t slab = 0;
    TRY(cuda_reserve(device, SLOTS_PER_SLAB * slot_bytes, &slab));
    push_address(slabs, slab);
    kind->total += SLOTS_PER_SLAB;
    for (int64_t i = SLOTS_PER_SLAB - 1; i >= 0; i--) {
        push_address(&kind->vacant, slab + (uint64_t)(i * slot_bytes));
    }
    return INGOT_OK;
}

ingot_status slabs_take(cuda_device *device, int64_t bytes, uint64_t *slot) {
    struct slot_class *kind = class_of(device, bytes);
    mutex_lock(&device->small.lock);
    ingot_status status = INGOT_OK;
    if (kind->vacant.length == 0) {
        status = add_slab(device, kind, round_up(bytes, SLOT_ALIGNMENT));
    }
    if (status == INGOT_OK) {
        *slot = pop_address(&kind->vacant);
    }
    mutex_unlock(&device->small.lock);
    return status;
}

void slabs_give_back(cuda_device *device, int64_t bytes, uint64_t slot) {
    text *vacant = &class_of(device, bytes)->vacant;
    mutex_lock(&device->small.lock);
    push_address(vacant, slot);
    mutex_unlock(&device->small.lock);
}

void slabs_free(cuda_device *device) {
    slab_store *store = &device->small;
    while (store->slabs.length > 0) {
        cuda_unreserve(device, pop_address(&store->slabs));
    }
    text_free(&store->slabs);
    for (int i = 0; i < COUNT_OF(store->classes); i++) {
        text_free(&store->classes[i].vacant);
    }
}
