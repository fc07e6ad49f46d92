/* Putting commands on a stream. The context is current. */
#ifndef INGOT_BACKENDS_CUDA_ENCODE_H
#define INGOT_BACKENDS_CUDA_ENCODE_H

#include "backends/cuda/device.h"

/* Appends the arguments that the commands pass by value. Returns whether a kernel may write one. */
bool cuda_gather_values(const command *commands, text *values);

/* How many statuses the Cholesky commands that have no buffer for them need in all. */
int64_t cuda_count_statuses(const command *commands);

/* The first failure among those statuses, once they are on the host. */
ingot_status cuda_check_statuses(const command *commands, const int32_t *statuses);

/* `values` and `statuses` are where the device has the two. */
void cuda_encode(cuda_stream *stream, const command *commands, uint64_t values, uint64_t statuses,
                 failure *failed);

#endif
