#include "backends/cuda/values.h"

#include "backends/cuda/encode.h"
#include "backends/cuda/memory.h"

#include <string.h>

enum { SMALLEST_STORE = 64 << 10 };

/* Values are padded to whole words. */
static size_t *hint_for(value_store *store, const text *values) {
    uint64_t hash = 0;
    for (size_t at = 0; at < values->length; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, values->data + at, sizeof word);
        hash = (hash ^ (hash >> 32) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return &store->hints[hash >> (64 - VALUE_HINT_BITS)];
}

static bool holds_at(const value_store *store, size_t offset, const text *values) {
    return offset + values->length <= store->held.length &&
           memcmp(values->data, store->held.data + offset, values->length) == 0;
}

static ingot_status grow(value_store *store, cuda_stream *stream, size_t bytes) {
    if (store->address) {
        cuda.cuMemFreeAsync(store->address, stream->handle);
    }
    store->address = 0;
    store->capacity = 0;
    size_t capacity = 2 * bytes < SMALLEST_STORE ? SMALLEST_STORE : 2 * bytes;
    TRY(cuda_reserve(stream->device, (int64_t)capacity, &store->address));
    TRY(cuda_stream_follow(stream, &stream->device->service));
    store->capacity = capacity;
    return INGOT_OK;
}

static ingot_status append(value_store *store, cuda_stream *stream, const text *values,
                           size_t *offset) {
    if (store->held.length + values->length > store->capacity) {
        store->held.length = 0;
        TRY(values->length > store->capacity ? grow(store, stream, values->length) : INGOT_OK);
    }
    *offset = store->held.length;
    store->held.failed = false;
    if (!text_reserve(&store->held, values->length)) {
        return text_status(&store->held);
    }
    /* The driver has read pageable memory by the time it returns. */
    TRY(CUDA_CALL(cuMemcpyHtoDAsync, store->address + *offset, values->data, values->length,
                  stream->handle));
    text_append(&store->held, values->data, values->length);
    return INGOT_OK;
}

ingot_status value_store_place(value_store *store, cuda_stream *stream, const command *commands,
                               uint64_t *address) {
    text *values = &store->next;
    values->length = 0;
    values->failed = false;
    bool writable = cuda_gather_values(commands, values);
    TRY(text_status(values));
    if (values->length == 0) {
        return INGOT_OK;
    }
    size_t *offset = hint_for(store, values);
    if (!holds_at(store, *offset, values)) {
        TRY(append(store, stream, values, offset));
    }
    *address = store->address + *offset;
    if (writable) {
        store->held.length = 0;
    }
    return INGOT_OK;
}

void value_store_free(value_store *store, cuda_device *device) {
    cuda_unreserve(device, store->address);
    text_free(&store->held);
    text_free(&store->next);
}

ingot_status values_upload_once(cuda_device *device, const command *commands, uint64_t *block) {
    text values = {0};
    cuda_gather_values(commands, &values);
    ingot_status status = text_status(&values);
    if (status == INGOT_OK && values.length > 0) {
        status = cuda_reserve(device, (int64_t)values.length, block);
    }
    if (status == INGOT_OK && values.length > 0) {
        status = CUDA_CALL(cuMemcpyHtoDAsync, *block, values.data, values.length,
                           device->service.handle);
    }
    text_free(&values);
    return status;
}
