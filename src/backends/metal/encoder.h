/* Turns a queue's commands into as few command buffers and encoders as their kinds allow, and notes
 * in their batch what is left to do when it has ended. Metal orders the work itself: encoders are
 * serial, and every resource's hazards are tracked.
 *
 * One thread at a time uses an encoder, inside an autorelease pool. */
#ifndef INGOT_BACKENDS_METAL_ENCODER_H
#define INGOT_BACKENDS_METAL_ENCODER_H

#include "backends/metal/memory.h"

typedef enum step_kind {
    STEP_GPU,     /* `object` is a command buffer */
    STEP_HOST,    /* work that the host did, from `start` to `end` */
    STEP_MARK,    /* of a timer, reached at `start` */
    STEP_VERDICT, /* `object` is a shared buffer, in which the GPU says whether `work` failed */
    STEP_FAILURE
} step_kind;

/* A batch's `native` is a list of these, in order. Each owns its object. */
typedef struct metal_step {
    struct metal_step *next;
    step_kind kind;
    objc_id object;
    const command *work;
    double start;
    double end;
    failure failed;
} metal_step;

enum { WORKSPACE_COUNT = 3 };

typedef struct metal_encoder {
    metal_device *device;
    objc_id queue;
    objc_id committed; /* the latest command buffer that was */
    metal_place workspaces[WORKSPACE_COUNT];
    struct mps_cache *mps;

    command_batch *batch;
    metal_step *last_step;
    objc_id commands; /* the open command buffer, or NULL */
    objc_id open;     /* its open encoder, or NULL */
    bool open_is_blit;
    int operations; /* in that command buffer */
} metal_encoder;

/* Appends a copy of the step to the batch. If that fails, it releases the object. */
ingot_status metal_add_step(metal_encoder *self, metal_step step);

/* Each gives what takes the next operation, until any of these functions is called again: a compute
 * encoder, a blit encoder, or a command buffer that has no open encoder. */
ingot_status metal_compute(metal_encoder *self, objc_id *compute);
ingot_status metal_blit(metal_encoder *self, objc_id *blit);
ingot_status metal_commands(metal_encoder *self, objc_id *commands);

/* Commits what has been encoded. The second then waits for all the queue's work. */
void metal_flush(metal_encoder *self);
void metal_drain(metal_encoder *self);

/* How a command buffer ended. */
ingot_status metal_outcome(objc_id commands);

/* Private memory that the queue keeps for the next command, with whatever the last one left. */
ingot_status metal_workspace(metal_encoder *self, int which, int64_t bytes, metal_place *place);

/* A run of a kernel of kernels.metal, which says what it takes. */
typedef struct builtin_launch {
    metal_builtin kernel;
    int64_t threads[3];
    const void *parameters;
    size_t parameter_bytes;
    objc_id buffers[3]; /* each from its start, up to the first NULL */
} builtin_launch;

ingot_status metal_launch(metal_encoder *self, const builtin_launch *launch);

#endif
