#ifndef INGOT_PYTHON_DEVICE_H
#define INGOT_PYTHON_DEVICE_H

#include "array.h"

#include <pthread.h>

typedef struct device_object {
    PyObject base;
    ingot_device *device;
    unsigned forks; /* that had led to the process which opened it */
    bool is_cpu;
    int gpu;                   /* CUDA's number for it, or NO_GPU */
    void *empty;               /* an allocation of no bytes, which stands for every empty array */
    struct pooled_queue *idle; /* the latest used first; the GIL guards it */
    pthread_mutex_t wrapping;  /* held while host arrays are wrapped, since wraps may not overlap */
} device_object;

extern PyType_Spec device_spec;
extern PyTypeObject *device_type;

/* Whether it is a GPU that a parent process opened. Its memory and threads are still the parent's,
 * so nothing of it may be used, or even freed. */
bool device_is_inherited(const device_object *self);

/* Refuses such a one. */
bool device_check_process(const device_object *self);

/* device_info(index): an entry of the list of devices, or None past its end. */
PyObject *device_list_entry(PyObject *module, PyObject *index);

#endif
