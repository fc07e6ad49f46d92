/* Moving ranges of bytes through a ring of stages: the host works on one while the device works on
 * the others. Many small ranges share a stage, and so a launch. One thread at a time may call. */
#ifndef INGOT_BACKENDS_MIRROR_TRANSFER_H
#define INGOT_BACKENDS_MIRROR_TRANSFER_H

#include "backends/mirror/link.h"
#include "base/pool.h"

typedef struct transfer_lane {
    mirror_stage *stage;
    unsigned char *hosts[STAGE_PIECES];
    int pieces; /* that the host has yet to stage, or to apply */
    uint32_t bytes;
} transfer_lane;

typedef struct transfer {
    device_link link;
    thread_pool *pool; /* made for the first large transfer */
    transfer_direction direction;
    ingot_status status; /* after a failure, nothing more is moved */
    int current;
    bool filling;
    double started; /* for traces */
    int64_t moved_bytes;
    transfer_lane lanes[STAGE_COUNT];
} transfer;

/* Runs tasks on up to `threads` of the threads that do the host's part of transfers. */
void transfer_share(transfer *self, int64_t threads, int64_t count, pool_task *task, void *context);

void transfer_begin(transfer *self, transfer_direction direction);

/* `twin` may be 0 in a push. */
void transfer_add(transfer *self, char *host, uint64_t device, uint64_t twin, int64_t bytes);

/* A pull has now reached the host. A push has been read from it, and is in the device's order. */
ingot_status transfer_end(transfer *self);

void transfer_free(transfer *self);

#endif
