#include "runtime/queue.h"

#include "runtime/batch.h"
#include "runtime/event.h"

#include <ingot/queue.h>

#include <stdlib.h>

ingot_status queue_create(ingot_device *device, void *const *stream, ingot_queue **queue) {
    ingot_queue *created = calloc(1, sizeof *created);
    if (!created) {
        return FAIL_NO_MEMORY("a queue");
    }
    ingot_status status = schedule_open(device, stream, &created->committed);
    if (status != INGOT_OK) {
        free(created);
        return status;
    }
    created->device = device_retain(device);
    created->imports.lock = MUTEX_INIT;
    *queue = created;
    return INGOT_OK;
}

ingot_status ingot_queue_create(ingot_device *device, ingot_queue **queue) {
    REQUIRE(queue);
    *queue = NULL;
    REQUIRE(device);
    return queue_create(device, NULL, queue);
}

ingot_status queue_find(ingot_queue *queue, const void *pointer, allocation **memory) {
    allocation *imported =
        queue->imports.leaf_count > 0 ? address_table_find(&queue->imports, pointer) : NULL;
    if (!imported) {
        return device_find(queue->device, pointer, memory);
    }
    /* One of the device's allocations may begin where the import ends. */
    allocation *own = pointer == imported->pointer + imported->bytes
                          ? address_table_find(&queue->device->addresses, pointer)
                          : NULL;
    allocation_release(own ? imported : NULL);
    *memory = own ? own : imported;
    return INGOT_OK;
}

static ingot_status add_batch(ingot_queue *queue) {
    command_batch *batch = schedule_new_batch(&queue->committed);
    if (!batch) {
        return FAIL_NO_MEMORY("commands");
    }
    *(queue->last ? &queue->last->next : &queue->first) = batch;
    queue->last = batch;
    return INGOT_OK;
}

ingot_status queue_open_batch(ingot_queue *queue, command_batch **batch) {
    if (!queue->sequence && (!queue->last || queue->last->signal.event || queue->last->notify)) {
        TRY(add_batch(queue));
    }
    *batch = queue->sequence ? queue->sequence : queue->last;
    return INGOT_OK;
}

ingot_status queue_check_live(const ingot_queue *queue, const char *what) {
    if (!queue) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the queue is NULL");
    }
    if (queue->sequence) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%s cannot be part of a sequence: end the sequence first",
                    what);
    }
    return INGOT_OK;
}

static command_batch *take_recorded(ingot_queue *queue) {
    command_batch *batches = queue->first;
    queue->first = NULL;
    queue->last = NULL;
    queue->timed_out = false;
    address_table_clear(&queue->imports);
    return batches;
}

/* Work in the program's stream may have no batch, so a wait there needs one that comes after it. */
static ingot_status prepare_wait(ingot_queue *queue) {
    TRY(queue_check_live(queue, "a wait"));
    return queue->committed.on_stream && !queue->last ? add_batch(queue) : INGOT_OK;
}

ingot_status ingot_commit(ingot_queue *queue) {
    TRY(queue_check_live(queue, "a commit"));
    command_batch *batches = take_recorded(queue);
    if (schedule_can_launch(&queue->committed, batches)) {
        return schedule_launch(&queue->committed, batches);
    }
    schedule_commit(&queue->committed, batches);
    return INGOT_OK;
}

ingot_status ingot_wait(ingot_queue *queue) {
    TRY(prepare_wait(queue));
    return schedule_wait(&queue->committed, take_recorded(queue));
}

ingot_status ingot_wait_for(ingot_queue *queue, double seconds) {
    TRY(queue_check_live(queue, "a wait"));
    double deadline = 0;
    bool idle = false;
    TRY(deadline_after(seconds, &deadline));
    TRY(queue->timed_out ? INGOT_OK : prepare_wait(queue));
    schedule_commit(&queue->committed, take_recorded(queue));
    TRY(schedule_is_idle_by(&queue->committed, deadline, &idle));
    if (!idle) {
        queue->timed_out = true;
        return FAIL(INGOT_ERROR_TIMEOUT, "the queue is still at work after %g seconds", seconds);
    }
    return schedule_wait(&queue->committed, NULL);
}

/* The open batch, for a step that the host takes when its turn comes. */
static ingot_status open_for_host(ingot_queue *queue, const char *what, command_batch **batch) {
    TRY(queue_check_live(queue, what));
    TRY(schedule_hire_steward(&queue->committed));
    return queue_open_batch(queue, batch);
}

ingot_status ingot_notify(ingot_queue *queue, ingot_notification *callback, void *context) {
    REQUIRE(callback);
    command_batch *batch = NULL;
    TRY(open_for_host(queue, "a notification", &batch));
    batch->notify = callback;
    batch->notify_context = context;
    return INGOT_OK;
}

ingot_status ingot_signal(ingot_queue *queue, ingot_event *event, uint64_t value) {
    REQUIRE(event);
    command_batch *batch = NULL;
    TRY(open_for_host(queue, "a signal", &batch));
    batch->signal = (event_point){event_retain(event), value};
    return INGOT_OK;
}

ingot_status ingot_await(ingot_queue *queue, ingot_event *event, uint64_t value) {
    REQUIRE(event);
    command_batch *batch = NULL;
    TRY(open_for_host(queue, "a pause for an event", &batch));
    if (batch->commands || batch->gate.event) {
        TRY(add_batch(queue));
    }
    queue->last->gate = (event_point){event_retain(event), value};
    return INGOT_OK;
}

void ingot_queue_destroy(ingot_queue *queue) {
    if (!queue) {
        return;
    }
    schedule_close(&queue->committed);
    while (queue->first) {
        command_batch *batch = queue->first;
        queue->first = batch->next;
        batch_free(batch);
    }
    batch_free(queue->sequence);
    address_table_clear(&queue->imports);
    ingot_device_close(queue->device);
    free(queue);
}
