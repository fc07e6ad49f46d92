/* What a back end adds so that other libraries can share its device's memory and streams. */
#ifndef INGOT_RUNTIME_INTEROP_H
#define INGOT_RUNTIME_INTEROP_H

#include "runtime/command.h"

typedef struct backend_interop {
    /* Refuses a range, which is not empty, that the device's kernels cannot reach at that address.
     */
    ingot_status (*check_import)(void *device, const void *pointer, int64_t bytes);

    /* Like create_queue, on the program's stream. It is given even a batch with no commands, which
     * ends when the stream's earlier work has. */
    ingot_status (*create_queue)(void *device, void *stream, void **queue);

    /* On such a queue, starts commands for which batch_can_detach() holds, and keeps nothing of the
     * batch. The back end sees to it that their kernels outlast them. */
    ingot_status (*launch)(void *queue, const command *commands);
} backend_interop;

#endif
