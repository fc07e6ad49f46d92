/* A block of a device's memory. */
#ifndef INGOT_RUNTIME_ALLOCATION_H
#define INGOT_RUNTIME_ALLOCATION_H

#include "base/host_memory.h"

#include <stdatomic.h>

typedef enum allocation_kind {
    ALLOCATION_SHARED,
    ALLOCATION_PRIVATE,
    ALLOCATION_COHERENT,
    ALLOCATION_WRAPPED
} allocation_kind;

typedef struct allocation {
    atomic_long references; /* the address table's, and one for each use by a command */
    ingot_device *device;
    allocation_kind kind;
    bool read_only;
    int64_t bytes;

    /* Set by the back end, except for a wrapped allocation's pointer. */
    char *pointer; /* what the program holds */
    uint64_t device_address;
    host_block host;
    void *native;
} allocation;

/* A new allocation like `wanted`, with one reference. */
ingot_status allocation_create(ingot_device *device, const allocation *wanted, int64_t alignment,
                               allocation **created);

static inline void allocation_retain(allocation *memory) {
    memory->references++;
}

void allocation_release(allocation *memory);

#endif
