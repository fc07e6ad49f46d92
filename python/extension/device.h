/* Devices, with the queues that calls borrow, and their memory. */
#ifndef INGOT_PYTHON_DEVICE_H
#define INGOT_PYTHON_DEVICE_H

#include "array.h"

#include <pthread.h>

typedef struct pooled_queue {
    struct pooled_queue *next;
    ingot_queue *queue;
    stream on;
    pthread_t thread; /* that made it */
} pooled_queue;

typedef struct device_object {
    PyObject base;
    ingot_device *device;
    unsigned forks; /* that had led to the process which opened it */
    bool is_cpu;
    int gpu;                  /* CUDA's number for it, or NO_GPU */
    void *empty;              /* an allocation of no bytes, which stands for every empty array */
    pooled_queue *idle;       /* the latest used first; the GIL guards it */
    pthread_mutex_t wrapping; /* held while host arrays are wrapped, since wraps may not overlap */
} device_object;

typedef struct memory_object {
    PyObject base;
    device_object *owner;
    void *pointer;
} memory_object;

extern PyType_Spec device_spec;
extern PyType_Spec memory_spec;
extern PyTypeObject *device_type;
extern PyTypeObject *memory_type;

/* Whether it is a GPU that a parent process opened. Its memory and threads are still the parent's,
 * so nothing of it may be used, or even freed. */
bool device_is_inherited(const device_object *self);

/* A queue for the caller alone, on that stream if it is one. */
pooled_queue *device_take_queue(device_object *self, stream on);

/* One that may still hold commands is not `reusable`. */
void device_return_queue(device_object *self, pooled_queue *taken, bool reusable);

/* device_info(index): an entry of the list of devices, or None past its end. */
PyObject *device_list_entry(PyObject *module, PyObject *index);

#endif
