/* Turning a Python object into a kernel's argument.
 *
 * A number or an array that plainly suits its parameter is taken here. All else goes to the
 * kernel's _adapt(), in ingot._arguments, which converts it or says what is wrong with it. */
#ifndef INGOT_PYTHON_BINDING_H
#define INGOT_PYTHON_BINDING_H

#include "array.h"

typedef struct binding {
    PyObject *given;         /* NULL if the call leaves it out */
    PyObject *keep;          /* a reference to what the argument points into */
    ingot_argument argument; /* of no kind if it is unbound */
    span memory;             /* of a buffer */
    int64_t elements;        /* of a buffer: the parameter's, or the array's if those are larger */
    ingot_sampler_options sampler;
} binding;

/* `number` is the parameter's place in the kernel's. */
bool binding_fill(binding *self, const ingot_parameter_info *parameter, PyObject *kernel,
                  int64_t number);

#endif
