/* A sequence is a CUDA graph. */
#ifndef INGOT_BACKENDS_CUDA_SEQUENCE_H
#define INGOT_BACKENDS_CUDA_SEQUENCE_H

#include "backends/cuda/device.h"

/* The back end's functions of these names. */
ingot_status cuda_prepare_sequence(void *device, const command *commands, void **prepared);
void cuda_destroy_sequence(void *device, void *prepared);

/* As cuda_count_statuses() of its commands. */
int64_t cuda_sequence_statuses(const void *prepared);

/* The context is current. Those statuses go to `statuses`. */
ingot_status cuda_replay(const cuda_stream *stream, void *prepared, uint64_t statuses);

#endif
