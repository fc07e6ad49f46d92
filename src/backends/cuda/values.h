/* The device memory that holds by-value arguments, laid out as cuda_gather_values() does. The
 * context is current. */
#ifndef INGOT_BACKENDS_CUDA_VALUES_H
#define INGOT_BACKENDS_CUDA_VALUES_H

#include "backends/cuda/device.h"

enum { VALUE_HINT_BITS = 10 };

/* A queue's. Each commit's values follow the last's, and the block starts over when it is full,
 * which is safe because batches run in order. A copy costs as much as a launch, and a loop commits
 * the same values again, so those that are still there are used again, unless a kernel may have
 * written them. A zeroed one is empty. */
typedef struct value_store {
    uint64_t address;
    size_t capacity;
    text held;                          /* what the block holds */
    size_t hints[1 << VALUE_HINT_BITS]; /* by a hash of some values, where they may be */
    text next;
} value_store;

/* Gives the address of the commands' values, which are there in the stream's order. */
ingot_status value_store_place(value_store *store, cuda_stream *stream, const command *commands,
                               uint64_t *address);

/* No work uses it any more. */
void value_store_free(value_store *store, cuda_device *device);

/* Puts the values in a new block, in the service stream's order, or leaves `block` as it is if
 * there are none. The caller frees it even after a failure. */
ingot_status values_upload_once(cuda_device *device, const command *commands, uint64_t *block);

#endif
