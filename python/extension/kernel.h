/* The base of ingot.Kernel, which is what a call runs. The subclass gives it _adapt(), and
 * _load(gpu), which returns the Function for arrays on that GPU. */
#ifndef INGOT_PYTHON_KERNEL_H
#define INGOT_PYTHON_KERNEL_H

#include "library.h"

extern PyType_Spec kernel_spec;
extern PyTypeObject *kernel_type;

#endif
