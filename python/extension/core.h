/* ingot._core: what the Python package needs in C, which is the handles and whatever lies on the
 * path of a call. It keeps to the stable ABI of Python 3.10. A function that returns NULL or false
 * has set an exception. */
#ifndef INGOT_PYTHON_CORE_H
#define INGOT_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include <ingot/ingot.h>

/* ISO C has no conversion from a function to the `void *` of a type's slot. */
#define SLOT(name, function) {Py_##name, __extension__(void *)(function)}

/* Raises the exception for a status. A NULL message stands for the library's latest. */
bool check_with(ingot_status status, const char *message);

static inline bool check(ingot_status status) {
    return status == INGOT_OK || check_with(status, NULL);
}

/* Takes back the GIL, and checks the status of what was done without it. */
static inline bool resume(PyThreadState *thread, ingot_status status) {
    PyEval_RestoreThread(thread);
    return check(status);
}

/* A zeroed instance, and its end. */
void *object_new(PyTypeObject *type);
void object_free(void *self);

/* The strings of a tuple, which keeps them alive. The caller gives the array to PyMem_Free(). */
const char **strings_of(PyObject *tuple, int64_t *count);

#endif
