/* All that coherence asks of a device. It calls from any thread, but from one at a time, and the
 * device carries the calls out in order, beside whatever work is running. */
#ifndef INGOT_BACKENDS_MIRROR_LINK_H
#define INGOT_BACKENDS_MIRROR_LINK_H

#include "backends/mirror/piece.h"

#include <ingot/status.h>

enum { STAGE_COUNT = 4 };

typedef enum transfer_direction { TRANSFER_PUSH, TRANSFER_PULL } transfer_direction;

typedef struct device_link {
    void *context;
    /* Waits until the device has done with a stage. */
    ingot_status (*claim_stage)(void *context, int number, mirror_stage **stage);
    /* Starts on the stage's first `pieces`. */
    ingot_status (*start)(void *context, int number, transfer_direction direction, int pieces);
    /* A copy of some device memory, at the same address modulo PIECE_ALIGNMENT. */
    ingot_status (*make_twin)(void *context, uint64_t device, int64_t bytes, uint64_t *twin);
    void (*free_twin)(void *context, uint64_t twin);
} device_link;

#endif
