/* A timer is a pair of events. */
#ifndef INGOT_BACKENDS_CUDA_TIMER_H
#define INGOT_BACKENDS_CUDA_TIMER_H

#include "backends/cuda/device.h"

/* The back end's functions of these names. */
ingot_status cuda_create_timer(void *device, void **created);
void cuda_destroy_timer(void *device, void *timer);
ingot_status cuda_read_timer(void *device, void *timer, double *seconds);
ingot_status cuda_place_timer(void *native, void *timer, double *start);

/* The context is current. */
ingot_status cuda_mark(const cuda_stream *stream, const mark_command *mark);

#endif
