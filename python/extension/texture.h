/* Textures, and copies between them and arrays. */
#ifndef INGOT_PYTHON_TEXTURE_H
#define INGOT_PYTHON_TEXTURE_H

#include "device.h"

typedef struct texture_object {
    PyObject base;
    device_object *owner;
    ingot_texture *texture;
} texture_object;

extern PyType_Spec texture_spec;
extern PyTypeObject *texture_type;

/* pixel_format(index): its value, name, channels and type, or None past the last. */
PyObject *texture_format_entry(PyObject *module, PyObject *index);

#endif
