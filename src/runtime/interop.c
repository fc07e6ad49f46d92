/* The public calls that take another library's memory and streams. */
#include "runtime/interop.h"

#include "runtime/queue.h"

#include <ingot/interop.h>

#include <inttypes.h>

static ingot_status check_reach(const ingot_device *device, const void *pointer, int64_t bytes) {
    if (device->backend->interop) {
        return bytes > 0 ? device->backend->interop->check_import(device->native, pointer, bytes)
                         : INGOT_OK;
    }
    /* A back end with a compiler of its own leaves `target` unset. */
    if (device->backend->maker || device->backend->target != TARGET_CPU) {
        return FAIL(INGOT_ERROR_UNSUPPORTED, "device %s cannot import memory; use ingot_wrap",
                    device->info->name);
    }
    return INGOT_OK;
}

ingot_status ingot_import(ingot_queue *queue, const void *pointer, int64_t bytes,
                          ingot_access access) {
    REQUIRE(queue);
    REQUIRE(pointer);
    TRY(allocation_check_access(access));
    if (bytes < 0 || bytes > LARGEST_ALLOCATION || (uintptr_t)pointer > UINTPTR_MAX - bytes) {
        return FAIL(INGOT_ERROR_ARGUMENT, "there cannot be %" PRId64 " bytes at %p", bytes,
                    pointer);
    }
    TRY(check_reach(queue->device, pointer, bytes));
    allocation wanted = {.kind = ALLOCATION_IMPORTED,
                         .read_only = access == INGOT_READ_ONLY,
                         .bytes = bytes,
                         .pointer = (char *)pointer,
                         .device_address = (uintptr_t)pointer};
    allocation *memory = NULL;
    TRY(allocation_create(queue->device, &wanted, 1, &memory));
    ingot_status status = address_table_merge(&queue->imports, memory);
    if (status != INGOT_OK) {
        allocation_release(memory);
    }
    return status;
}

ingot_status ingot_queue_create_on_stream(ingot_device *device, void *stream, ingot_queue **queue) {
    REQUIRE(queue);
    *queue = NULL;
    REQUIRE(device);
    if (!device->backend->interop) {
        return FAIL(INGOT_ERROR_UNSUPPORTED, "device %s has no streams", device->info->name);
    }
    return queue_create(device, &stream, queue);
}
