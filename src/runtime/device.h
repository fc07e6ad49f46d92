#ifndef INGOT_RUNTIME_DEVICE_H
#define INGOT_RUNTIME_DEVICE_H

#include "runtime/address_table.h"
#include "runtime/backend.h"

struct ingot_device {
    atomic_long references; /* the program's, and one for each handle made from it */
    const backend *backend;
    const ingot_device_info *info;
    void *native;
    address_table addresses;
    atomic_bool lost;
    struct checker *checker; /* NULL unless its kernels are checked */
};

/* ingot_device_close() gives the reference back. */
static inline ingot_device *device_retain(ingot_device *device) {
    device->references++;
    return device;
}

/* The allocation of a program's pointer, with a new reference; or an error that says that the
 * pointer is foreign. */
ingot_status device_find(ingot_device *device, const void *pointer, allocation **memory);

#endif
