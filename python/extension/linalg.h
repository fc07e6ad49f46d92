/* Linear algebra on stacks of matrices, as NumPy has them. */
#ifndef INGOT_PYTHON_LINALG_H
#define INGOT_PYTHON_LINALG_H

#include "view.h"

/* run_linalg(device, precision, step...), where a step is an operation of ingot._linalg, its flags,
 * and the views of its inputs and then of its output. The last two axes of each are a matrix's. The
 * inputs' others broadcast to the output's. */
PyObject *linalg_run(PyObject *module, PyObject *arguments);

#endif
