/* Timing each command for $INGOT_TRACE. Both do nothing if it is not set. */
#ifndef INGOT_RUNTIME_TRACING_H
#define INGOT_RUNTIME_TRACING_H

#include "runtime/device.h"

/* Before the batch is submitted: puts a timer around each command. */
void tracing_instrument(const ingot_device *device, command_batch *batch);

/* After it has ended: writes their spans on the track of `queue`. */
void tracing_report(const ingot_device *device, const void *queue, command_batch *batch);

#endif
