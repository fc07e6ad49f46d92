/* The block of device memory that holds a batch's by-value arguments. Batches run in order, so one
 * block serves a queue. The context is current, and a zeroed one is empty. */
#ifndef INGOT_BACKENDS_CUDA_VALUES_H
#define INGOT_BACKENDS_CUDA_VALUES_H

#include "backends/cuda/device.h"

typedef struct value_block {
    uint64_t address;
    size_t capacity;
    text held; /* what the block holds */
    text next;
} value_block;

/* In the stream's order, and laid out as cuda_gather_values() does. */
ingot_status value_block_upload(value_block *block, cuda_stream *stream, const command *commands);

void value_block_free(value_block *block, const cuda_stream *stream);

#endif
