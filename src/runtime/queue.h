#ifndef INGOT_RUNTIME_QUEUE_H
#define INGOT_RUNTIME_QUEUE_H

#include "runtime/device.h"

struct ingot_queue {
    ingot_device *device;
    void *native;
    command_batch *open;    /* being recorded; NULL before its first command */
    command_batch *running; /* committed, oldest first */
    int running_count;
    command_batch *spare; /* kept for reuse */
    failure failed;       /* since the last wait */
};

/* Makes sure that there is an open batch. */
ingot_status queue_open_batch(ingot_queue *queue);

#endif
