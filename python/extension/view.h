/* An array's description as an object, for the package's Python code. */
#ifndef INGOT_PYTHON_VIEW_H
#define INGOT_PYTHON_VIEW_H

#include "device.h"

typedef struct view_object {
    PyObject base;
    array described;
} view_object;

extern PyType_Spec view_spec;
extern PyTypeObject *view_type;

#endif
