/* The back end's functions of these names. */
#ifndef INGOT_BACKENDS_CUDA_QUEUE_H
#define INGOT_BACKENDS_CUDA_QUEUE_H

#include "runtime/backend.h"

ingot_status cuda_create_queue(void *device, void **created);
void cuda_destroy_queue(void *native);
void cuda_submit(void *native, command_batch *batch, bool awaited);
bool cuda_complete(void *native, command_batch *batch, bool block);
ingot_status cuda_settle(void *native);

/* Those of its backend_interop. */
ingot_status cuda_create_queue_on_stream(void *device, void *stream, void **created);
ingot_status cuda_launch_detached(void *native, const command *commands);

#endif
