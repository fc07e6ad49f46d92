/* The entries for queues in the back-end table. */
#ifndef INGOT_BACKENDS_METAL_QUEUE_H
#define INGOT_BACKENDS_METAL_QUEUE_H

#include "runtime/command.h"

ingot_status metal_create_queue(void *device, void **created);
void metal_destroy_queue(void *native);
void metal_submit(void *native, command_batch *batch, bool awaited);
bool metal_complete(void *native, command_batch *batch, bool block);

#endif
