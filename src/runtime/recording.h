/* Recording a public call's commands, all or nothing:
 *
 *     recording record;
 *     TRY(recording_begin(queue, &record));
 *     return recording_end(&record, record_the_commands(&record, ...));
 */
#ifndef INGOT_RUNTIME_RECORDING_H
#define INGOT_RUNTIME_RECORDING_H

#include "runtime/device.h"

typedef struct recording {
    ingot_device *device;
    ingot_queue *queue;
    command_batch *batch;

    /* The batch as it was. */
    command *last_command;
    memory_use *uses;
    struct held_handle *handles;
} recording;

ingot_status recording_begin(ingot_queue *queue, recording *record);

/* Returns `status`, having undone everything since the beginning if it is a failure. */
ingot_status recording_end(recording *record, ingot_status status);

/* Appends a copy of the command. */
ingot_status recording_add(recording *record, const command *added);

/* Zeroed memory that lasts as long as the batch; NULL when memory runs out. */
void *recording_alloc(recording *record, size_t bytes);

/* Keeps the allocation of a program's pointer alive, and declares the use of all of it. The caller
 * may narrow the use. Writing to read-only memory is refused. */
ingot_status recording_use(recording *record, const void *pointer, bool written, memory_use **use);

/* The same for the bytes from `pointer + lowest` up to `pointer + end`, which must lie in that
 * allocation. Gives the pointer's device address. */
ingot_status recording_use_range(recording *record, const void *pointer, int64_t lowest,
                                 int64_t end, bool written, uint64_t *address);

/* Declares a use that was declared before, even if the program has since freed the memory. */
ingot_status recording_use_again(recording *record, const memory_use *use);

/* Takes over a reference to a handle, which `release` gives back once the batch has ended, or at
 * once if this fails. */
ingot_status recording_hold(recording *record, void (*release)(void *handle), void *handle);

#endif
