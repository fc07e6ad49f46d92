/* The runtime's side of a command_batch. */
#ifndef INGOT_RUNTIME_BATCH_H
#define INGOT_RUNTIME_BATCH_H

#include "runtime/command.h"

typedef struct held_handle {
    struct held_handle *next;
    void (*release)(void *handle);
    void *handle;
} held_handle;

/* Gives back what the batch took since its lists were these. Both grow at the front. */
void batch_release_back_to(command_batch *batch, const memory_use *uses,
                           const held_handle *handles);

/* Gives back all that it keeps alive and empties it, but keeps some storage. */
void batch_reset(command_batch *batch);

/* It may be NULL. */
void batch_free(command_batch *batch);

/* Whether nothing is left to do once its commands are launched: no memory to give back or to show
 * the host, no status or time to read, and nobody to tell. */
bool batch_can_detach(const command_batch *batch);

/* Whether it starts or ends with something that only the host can do. */
static inline bool batch_needs_host(const command_batch *batch) {
    return batch->gate.event || batch->signal.event || batch->notify;
}

#endif
