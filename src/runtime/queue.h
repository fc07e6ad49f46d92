#ifndef INGOT_RUNTIME_QUEUE_H
#define INGOT_RUNTIME_QUEUE_H

#include "runtime/schedule.h"

struct ingot_queue {
    ingot_device *device;
    /* Batches that are recorded but not committed. A pause begins one; a signal or a notification
     * ends one. */
    command_batch *first;
    command_batch *last;
    command_batch *sequence; /* being recorded, in their place */
    address_table imports;   /* since the last commit */
    bool timed_out;          /* the latest commit was a wait that did */
    schedule committed;
};

/* `stream` points to the program's, or is NULL for a queue of the device's own. */
ingot_status queue_create(ingot_device *device, void *const *stream, ingot_queue **queue);

/* device_find() for a command of this queue, which may use what the queue has imported. */
ingot_status queue_find(ingot_queue *queue, const void *pointer, allocation **memory);

/* The batch that takes the next command. */
ingot_status queue_open_batch(ingot_queue *queue, command_batch **batch);

/* Refuses a NULL queue, and `what` while a sequence is being recorded. */
ingot_status queue_check_live(const ingot_queue *queue, const char *what);

#endif
