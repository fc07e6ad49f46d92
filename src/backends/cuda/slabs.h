/* Small blocks of device memory, cut from large ones: the driver spends most of a kilobyte of host
 * memory on each block that it knows of. A slab stays with its size until the device closes. Any
 * thread may call, with the context current. */
#ifndef INGOT_BACKENDS_CUDA_SLABS_H
#define INGOT_BACKENDS_CUDA_SLABS_H

#include "base/text.h"
#include "base/thread.h"

enum { SLOT_ALIGNMENT = 256, LARGEST_SLOT = 2048 };

/* Each text is an array of device addresses. */
typedef struct slab_store {
    mutex lock;
    text slabs;
    struct slot_class {
        text vacant; /* with room for all */
        size_t total;
    } classes[LARGEST_SLOT / SLOT_ALIGNMENT];
} slab_store;

struct cuda_device;

/* From 1 to LARGEST_SLOT bytes, as cuda_reserve() gives them. */
ingot_status slabs_take(struct cuda_device *device, int64_t bytes, uint64_t *slot);
void slabs_give_back(struct cuda_device *device, int64_t bytes, uint64_t slot);
void slabs_free(struct cuda_device *device);

#endif
