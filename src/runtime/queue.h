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
    schedule committed;
};

/* The batch that takes the next command. */
ingot_status queue_open_batch(ingot_queue *queue, command_batch **batch);

/* Refuses a NULL queue, and `what` while a sequence is being recorded. */
ingot_status queue_check_live(const ingot_queue *queue, const char *what);

#endif
