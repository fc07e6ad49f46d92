/* The public calls that make, find and free memory. */
#include "base/integer.h"
#include "runtime/device.h"

#include <ingot/memory.h>

#include <inttypes.h>

enum { DEFAULT_ALIGNMENT = 256 };

static ingot_status check_size(int64_t bytes) {
    if (bytes < 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the size %" PRId64 " is negative", bytes);
    }
    if (bytes > LARGEST_ALLOCATION) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY, "out of memory: cannot allocate %" PRId64 " bytes",
                    bytes);
    }
    return INGOT_OK;
}

static ingot_status add_allocation(ingot_device *device, const allocation *wanted,
                                   int64_t alignment, void **pointer) {
    allocation *memory = NULL;
    TRY(allocation_create(device, wanted, max_i64(alignment, DEFAULT_ALIGNMENT), &memory));
    void *start = memory->pointer;
    ingot_status status = address_table_insert(&device->addresses, memory);
    if (status != INGOT_OK) {
        allocation_release(memory);
        return status;
    }
    *pointer = start;
    return INGOT_OK;
}

ingot_status ingot_alloc_aligned(ingot_device *device, int64_t bytes, int64_t alignment,
                                 ingot_storage storage, void **pointer) {
    REQUIRE(pointer);
    *pointer = NULL;
    REQUIRE(device);
    static const allocation_kind kinds[] = {[INGOT_SHARED] = ALLOCATION_SHARED,
                                            [INGOT_PRIVATE] = ALLOCATION_PRIVATE,
                                            [INGOT_COHERENT] = ALLOCATION_COHERENT};
    if ((unsigned)storage >= COUNT_OF(kinds)) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "storage %d is not INGOT_SHARED, INGOT_PRIVATE or INGOT_COHERENT",
                    (int)storage);
    }
    if (alignment <= 0 || (alignment & (alignment - 1)) != 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the alignment %" PRId64 " is not a power of two",
                    alignment);
    }
    TRY(check_size(bytes));
    TRY(check_size(alignment));
    allocation wanted = {.kind = kinds[storage], .bytes = bytes};
    return add_allocation(device, &wanted, alignment, pointer);
}

ingot_status ingot_alloc(ingot_device *device, int64_t bytes, ingot_storage storage,
                         void **pointer) {
    return ingot_alloc_aligned(device, bytes, DEFAULT_ALIGNMENT, storage, pointer);
}

ingot_status ingot_wrap(ingot_device *device, const void *pointer, int64_t bytes,
                        ingot_access access) {
    REQUIRE(device);
    REQUIRE(pointer);
    TRY(allocation_check_access(access));
    TRY(check_size(bytes));
    allocation wanted = {.kind = ALLOCATION_WRAPPED,
                         .read_only = access == INGOT_READ_ONLY,
                         .bytes = bytes,
                         .pointer = (char *)pointer};
    void *same = NULL;
    return add_allocation(device, &wanted, DEFAULT_ALIGNMENT, &same);
}

ingot_status ingot_free(ingot_device *device, const void *pointer) {
    if (!pointer) {
        return INGOT_OK;
    }
    REQUIRE(device);
    ingot_status status = INGOT_OK;
    allocation *memory = address_table_remove(&device->addresses, pointer);
    if (!memory) {
        TRY(device_find(device, pointer, &memory));
        status = FAIL(INGOT_ERROR_ARGUMENT,
                      "pointer %p is %td bytes into an allocation; free it by its first byte",
                      pointer, (const char *)pointer - memory->pointer);
    }
    allocation_release(memory);
    return status;
}

ingot_status ingot_device_address(ingot_device *device, const void *pointer, uint64_t *address) {
    REQUIRE(device);
    REQUIRE(address);
    allocation *memory = NULL;
    TRY(device_find(device, pointer, &memory));
    *address = memory->device_address + (uint64_t)((const char *)pointer - memory->pointer);
    allocation_release(memory);
    return INGOT_OK;
}

ingot_status ingot_find_allocation(ingot_device *device, const void *pointer, void **start,
                                   int64_t *bytes) {
    REQUIRE(device);
    allocation *memory = NULL;
    TRY(device_find(device, pointer, &memory));
    if (start) {
        *start = memory->pointer;
    }
    if (bytes) {
        *bytes = memory->bytes;
    }
    allocation_release(memory);
    return INGOT_OK;
}
