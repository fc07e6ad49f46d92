/* The queues that calls borrow from a device. */
#ifndef INGOT_PYTHON_QUEUES_H
#define INGOT_PYTHON_QUEUES_H

#include "device.h"

typedef struct pooled_queue {
    struct pooled_queue *next;
    ingot_queue *queue;
    stream on;
    pthread_t thread; /* that made it */
} pooled_queue;

/* A queue for the caller alone, on that stream if it is one. */
pooled_queue *device_take_queue(device_object *self, stream on);

/* One that may still hold commands is not `reusable`. */
void device_return_queue(device_object *self, pooled_queue *taken, bool reusable);

/* This waits for their work, without the GIL. */
void queues_destroy(pooled_queue *list);

#endif
