#include "runtime/schedule.h"

#include "base/clock.h"
#include "base/trace.h"
#include "runtime/batch.h"
#include "runtime/interop.h"
#include "runtime/suspects.h"
#include "runtime/tracing.h"

#include <math.h>
#include <stdlib.h>

/* A commit past this many running batches waits for the oldest, as in Metal, so that a program
 * that never waits still runs in bounded memory. */
enum { MOST_RUNNING = 64 };

ingot_status schedule_open(ingot_device *device, void *const *stream, schedule *self) {
    *self = (schedule){.device = device,
                       .on_stream = stream != NULL,
                       .lock = MUTEX_INIT,
                       .changed = CONDITION_INIT};
    return stream ? device->backend->interop->create_queue(device->native, *stream, &self->native)
                  : device->backend->create_queue(device->native, &self->native);
}

static bool goes_to_backend(const schedule *self, const command_batch *batch) {
    return batch->commands || self->on_stream;
}

command_batch *schedule_new_batch(schedule *self) {
    mutex_lock(&self->lock);
    command_batch *batch = self->spare;
    self->spare = NULL;
    mutex_unlock(&self->lock);
    return batch ? batch : calloc(1, sizeof *batch);
}

static void settle(schedule *self) {
    if (self->device->backend->settle) {
        failure_keep(&self->failed, self->device->backend->settle(self->native));
    }
}

/* The batch has ended: takes its failure, and tells whoever asked to be told. */
static void conclude(schedule *self, command_batch *batch) {
    tracing_report(self->device, self, batch);
    failure_keep(&self->failed, failure_raise(&batch->failed));
    batch_release_back_to(batch, NULL, NULL);
    if (batch->signal.event || batch->notify) {
        settle(self);
    }
    if (batch->signal.event) {
        ingot_event_signal(batch->signal.event, batch->signal.value);
    }
    if (batch->notify) {
        message_set("%s", self->failed.message ? self->failed.message : "");
        batch->notify(batch->notify_context, self->failed.status);
    }
}

/* From here on, the lock is held on entry to each static function and on return from it. */

static void submit_ready(schedule *self, bool awaited) {
    while (self->held && ingot_event_value(self->held->gate.event) >= self->held->gate.value) {
        command_batch *batch = self->held;
        self->held = batch->next;
        self->running_count++;
        if (goes_to_backend(self, batch)) {
            batch->suspected = !self->device->lost;
            tracing_instrument(self->device, batch);
            self->device->backend->submit(self->native, batch,
                                          awaited && !batch->next && self->attended_count == 0);
        }
    }
}

static void drop_oldest(schedule *self) {
    command_batch *batch = self->oldest;
    self->oldest = batch->next;
    self->running_count--;
    self->attended_count -= batch->attended;
    batch_reset(batch);
    batch_free(self->spare);
    self->spare = batch;
}

/* Nobody else is retiring. False if the oldest batch has not ended. */
static bool retire_oldest(schedule *self, bool block) {
    command_batch *batch = self->oldest;
    bool held = batch == self->held;
    self->retiring = true;
    mutex_unlock(&self->lock);
    bool ended = false;
    if (held) {
        ingot_event_wait(batch->gate.event, batch->gate.value, block ? INFINITY : 0);
    } else {
        ended = !goes_to_backend(self, batch) ||
                self->device->backend->complete(self->native, batch, block);
    }
    if (ended && batch->lost) {
        mutex_lock(&self->lock);
        self->device->lost = true;
        suspects_name(batch);
        mutex_unlock(&self->lock);
    }
    if (ended) {
        conclude(self, batch);
    }
    mutex_lock(&self->lock);
    if (ended) {
        drop_oldest(self);
    }
    submit_ready(self, false);
    self->retiring = false;
    condition_wake_all(&self->changed);
    return ended;
}

static void advance(schedule *self) {
    if (self->retiring) {
        condition_wait(&self->changed, &self->lock);
    } else {
        retire_oldest(self, true);
    }
}

static void retire_ended(schedule *self) {
    bool ended = true;
    while (ended && self->oldest && !self->retiring && self->attended_count == 0) {
        ended = retire_oldest(self, false);
    }
}

static void attend(schedule *self, command_batch *batch) {
    self->attended_count += !batch->attended;
    batch->attended = true;
    condition_wake_all(&self->changed);
}

static void append(schedule *self, command_batch *batches, bool awaited) {
    if (!batches) {
        return;
    }
    *(self->oldest ? &self->newest->next : &self->oldest) = batches;
    self->held = self->held ? self->held : batches;
    for (command_batch *batch = batches; batch; batch = batch->next) {
        self->newest = batch;
        if (batch_needs_host(batch)) {
            attend(self, batch);
        }
    }
    submit_ready(self, awaited);
}

/* The lock is not held from here on. */

static void *steward(void *context) {
    schedule *self = context;
    mutex_lock(&self->lock);
    while (!self->closing) {
        if (self->attended_count > 0) {
            advance(self);
        } else {
            condition_wait(&self->changed, &self->lock);
        }
    }
    mutex_unlock(&self->lock);
    return NULL;
}

ingot_status schedule_hire_steward(schedule *self) {
    if (!self->has_steward) {
        TRY(thread_start(&self->steward, steward, self));
        self->has_steward = true;
    }
    return INGOT_OK;
}

void schedule_commit(schedule *self, command_batch *batches) {
    mutex_lock(&self->lock);
    while (self->running_count >= MOST_RUNNING) {
        advance(self);
    }
    append(self, batches, false);
    retire_ended(self);
    mutex_unlock(&self->lock);
}

bool schedule_can_launch(schedule *self, const command_batch *batches) {
    if (!self->on_stream || !batches || batches->next || !batch_can_detach(batches) ||
        trace_is_on()) {
        return false;
    }
    mutex_lock(&self->lock);
    bool in_turn = !self->held;
    mutex_unlock(&self->lock);
    return in_turn;
}

ingot_status schedule_launch(schedule *self, command_batch *batch) {
    ingot_status status = self->device->backend->interop->launch(self->native, batch->commands);
    batch_reset(batch);
    mutex_lock(&self->lock);
    batch_free(self->spare);
    self->spare = batch;
    retire_ended(self);
    mutex_unlock(&self->lock);
    return status;
}

ingot_status schedule_wait(schedule *self, command_batch *batches) {
    mutex_lock(&self->lock);
    append(self, batches, true);
    while (self->oldest) {
        advance(self);
    }
    mutex_unlock(&self->lock);
    settle(self);
    return failure_raise(&self->failed);
}

ingot_status schedule_is_idle_by(schedule *self, double deadline, bool *idle) {
    bool waits = clock_seconds() < deadline;
    TRY(waits ? schedule_hire_steward(self) : INGOT_OK);
    mutex_lock(&self->lock);
    if (self->oldest && waits) {
        attend(self, self->newest);
    }
    while (self->oldest && clock_seconds() < deadline) {
        condition_wait_until(&self->changed, &self->lock, deadline);
    }
    *idle = !self->oldest;
    mutex_unlock(&self->lock);
    return INGOT_OK;
}

void schedule_close(schedule *self) {
    schedule_wait(self, NULL);
    if (self->has_steward) {
        mutex_lock(&self->lock);
        self->closing = true;
        condition_wake_all(&self->changed);
        mutex_unlock(&self->lock);
        thread_join(self->steward);
    }
    batch_free(self->spare);
    self->device->backend->destroy_queue(self->native);
}
