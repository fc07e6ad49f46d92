/* A device made of host memory that keeps the contract of backends/mirror/link.h. Like a GPU it
 * carries transfers out late: only when something waits for them. */
#ifndef INGOT_TESTS_UNIT_MIRROR_MODEL_DEVICE_H
#define INGOT_TESTS_UNIT_MIRROR_MODEL_DEVICE_H

#include "backends/mirror/coherence.h"
#include "base/thread.h"

typedef struct model_device {
    coherence *shared;
    mutex lock;
    mirror_stage *stages;
    struct {
        int stage;
        transfer_direction direction;
        int pieces;
    } pending[STAGE_COUNT];
    int pending_count;
    _Atomic int64_t pushed_bytes;
    _Atomic int64_t pulled_bytes;
    bool has_no_room;
} model_device;

typedef struct model_buffer {
    mirror *shared;
    unsigned char *host;
    unsigned char *device;
    int64_t bytes;
    unsigned char *device_block;
} model_buffer;

/* Skips the test if this system lacks the mode. */
void model_open(model_device *device, sharing_mode mode);
/* The same, but gives its failure. */
ingot_status model_try_open(model_device *device, sharing_mode mode);
void model_close(model_device *device);

model_buffer model_alloc(model_device *device, unsigned char *wrapped, int64_t bytes);
void model_free(model_device *device, model_buffer *buffer);

/* What a commit does before its work starts, for work that uses one range. */
ingot_status model_commit(model_device *device, ledger *book, const model_buffer *buffer,
                          int64_t begin, int64_t end, bool written);

/* The end of one commit's work, and a wait. */
void model_wait(model_device *device, ledger *book);

#endif
