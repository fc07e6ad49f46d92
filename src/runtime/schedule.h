/* A queue's committed batches. Each is held until its gate is open, then runs on the back end, and
 * is retired, in order, by whichever thread is free to: the program's in a commit or a wait, or the
 * steward, which exists only for queues that use events, notifications or time limits. */
#ifndef INGOT_RUNTIME_SCHEDULE_H
#define INGOT_RUNTIME_SCHEDULE_H

#include "runtime/device.h"

typedef struct schedule {
    ingot_device *device;
    void *native;
    bool on_stream; /* the program's */
    thread_handle steward;
    bool has_steward;
    failure failed; /* since the last wait; it is the retiring thread's */

    mutex lock; /* for what follows */
    condition changed;
    command_batch *oldest;
    command_batch *newest;
    command_batch *held; /* the first that the back end has not been given */
    command_batch *spare;
    int running_count;
    int attended_count; /* batches that the steward must see through */
    bool retiring;
    bool closing;
} schedule;

/* `stream` is as for queue_create(). */
ingot_status schedule_open(ingot_device *device, void *const *stream, schedule *self);

/* Waits for every batch first. */
void schedule_close(schedule *self);

/* An empty batch; NULL when memory runs out. */
command_batch *schedule_new_batch(schedule *self);

/* Call this before committing a batch that needs the host. */
ingot_status schedule_hire_steward(schedule *self);

/* Each takes over a list of batches, which may be empty. */
void schedule_commit(schedule *self, command_batch *batches);
ingot_status schedule_wait(schedule *self, command_batch *batches);

/* On the program's stream, a commit that leaves nothing to retire costs no more than its launches.
 * The second takes over a list for which the first holds. */
bool schedule_can_launch(schedule *self, const command_batch *batches);
ingot_status schedule_launch(schedule *self, command_batch *batch);

/* Whether every batch has ended by the deadline. */
ingot_status schedule_is_idle_by(schedule *self, double deadline, bool *idle);

#endif
