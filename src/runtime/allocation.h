/* A block of a device's memory. */
#ifndef INGOT_RUNTIME_ALLOCATION_H
#define INGOT_RUNTIME_ALLOCATION_H

#include "base/host_memory.h"

#include <ingot/memory.h>

#include <stdatomic.h>

/* More than any address space holds, and small enough that sums of sizes cannot overflow. */
#define LARGEST_ALLOCATION (INT64_C(1) << 58)

typedef enum allocation_kind {
    ALLOCATION_SHARED,
    ALLOCATION_PRIVATE,
    ALLOCATION_COHERENT,
    ALLOCATION_WRAPPED,
    ALLOCATION_IMPORTED /* another library's; the back end neither makes nor frees it */
} allocation_kind;

typedef struct allocation {
    atomic_long references; /* the address table's, and one for each use by a command */
    ingot_device *device;
    allocation_kind kind;
    bool read_only;
    int64_t bytes;

    /* Set by the back end, unless the program gave them. */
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

/* Refuses a value that is not of the enum. */
ingot_status allocation_check_access(ingot_access access);

#endif
