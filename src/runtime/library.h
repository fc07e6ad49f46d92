#ifndef INGOT_RUNTIME_LIBRARY_H
#define INGOT_RUNTIME_LIBRARY_H

#include "runtime/device.h"

struct ingot_kernel {
    ingot_kernel *next; /* in its library */
    ingot_library *library;
    const ingot_kernel_info *info;
    ingot_kernel_limits limits;
    void *native;
    constant_value constants[]; /* one for each of the reflection's */
};

struct ingot_library {
    atomic_long references; /* the program's, and one for each use by a command */
    ingot_device *device;
    const library_maker *maker;
    void *made;
    mutex lock; /* for `kernels` */
    ingot_kernel *kernels;
};

/* Ingot's compiler, for the back ends that have none of their own. */
extern const library_maker own_maker;

/* A kernel's number in the program, and its reflection. */
ingot_status library_find(ingot_library *library, const char *name, int64_t *number,
                          const ingot_kernel_info **info);

/* Unloads and frees a kernel, which may be NULL. */
void kernel_destroy(ingot_kernel *kernel);

#endif
