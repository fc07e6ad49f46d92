/* The CPU's entries for queues in the back-end table. The device is its thread pool. */
#ifndef INGOT_BACKENDS_CPU_QUEUE_H
#define INGOT_BACKENDS_CPU_QUEUE_H

#include "runtime/command.h"

ingot_status cpu_create_queue(void *device, void **created);
void cpu_destroy_queue(void *native);
void cpu_submit(void *native, command_batch *batch, bool awaited);
bool cpu_complete(void *native, command_batch *batch, bool block);

#endif
