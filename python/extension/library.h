/* A library on one device, its reflection, and the kernels that it has made ready. */
#ifndef INGOT_PYTHON_LIBRARY_H
#define INGOT_PYTHON_LIBRARY_H

#include "device.h"

typedef struct library_object {
    PyObject base;
    device_object *owner;
    ingot_library *library;
} library_object;

typedef struct function_object {
    PyObject base;
    library_object *owner;
    ingot_kernel *kernel;
} function_object;

extern PyType_Spec library_spec;
extern PyType_Spec function_spec;
extern PyTypeObject *library_type;
extern PyTypeObject *function_type;

#endif
