#include "runtime/allocation.h"

#include "base/status.h"
#include "runtime/device.h"

#include <stdlib.h>

ingot_status allocation_create(ingot_device *device, const allocation *wanted, int64_t alignment,
                               allocation **created) {
    allocation *memory = malloc(sizeof *memory);
    if (!memory) {
        return FAIL_NO_MEMORY("an allocation");
    }
    *memory = *wanted;
    memory->references = 1;
    memory->device = device;
    ingot_status status = memory->kind == ALLOCATION_IMPORTED
                              ? INGOT_OK
                              : device->backend->allocate(device->native, memory, alignment);
    if (status != INGOT_OK) {
        free(memory);
        return status;
    }
    *created = memory;
    return INGOT_OK;
}

void allocation_release(allocation *memory) {
    if (memory && --memory->references == 0) {
        if (memory->kind != ALLOCATION_IMPORTED) {
            memory->device->backend->deallocate(memory->device->native, memory);
        }
        free(memory);
    }
}

ingot_status allocation_check_access(ingot_access access) {
    if (access != INGOT_READ_WRITE && access != INGOT_READ_ONLY) {
        return FAIL(INGOT_ERROR_ARGUMENT, "access %d is not INGOT_READ_WRITE or INGOT_READ_ONLY",
                    (int)access);
    }
    return INGOT_OK;
}
