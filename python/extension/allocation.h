#ifndef INGOT_PYTHON_ALLOCATION_H
#define INGOT_PYTHON_ALLOCATION_H

#include "device.h"

typedef struct memory_object {
    PyObject base;
    device_object *owner;
    void *pointer;
} memory_object;

extern PyType_Spec memory_spec;
extern PyTypeObject *memory_type;

#endif
