#include "runtime/queue.h"

#include "runtime/recording.h"

#include <ingot/queue.h>

#include <stdlib.h>

/* A commit past this many unfinished ones waits for the oldest, as in Metal, so that a program
 * that never waits still runs in bounded memory. */
enum { MOST_RUNNING = 64 };

ingot_status ingot_queue_create(ingot_device *device, ingot_queue **queue) {
    REQUIRE(queue);
    *queue = NULL;
    REQUIRE(device);
    ingot_queue *created = calloc(1, sizeof *created);
    if (!created) {
        return FAIL_NO_MEMORY("a queue");
    }
    ingot_status status = device->backend->create_queue(device->native, &created->native);
    if (status != INGOT_OK) {
        free(created);
        return status;
    }
    created->device = device_retain(device);
    *queue = created;
    return INGOT_OK;
}

ingot_status queue_open_batch(ingot_queue *queue) {
    if (!queue->open) {
        queue->open = queue->spare ? queue->spare : calloc(1, sizeof *queue->open);
        queue->spare = NULL;
    }
    return queue->open ? INGOT_OK : FAIL_NO_MEMORY("commands");
}

static void free_batch(command_batch *batch) {
    if (batch) {
        arena_free(&batch->storage);
        free(batch);
    }
}

static void recycle_batch(ingot_queue *queue, command_batch *batch) {
    batch_release_all(batch);
    arena_reset(&batch->storage);
    *batch = (command_batch){.storage = batch->storage};
    free_batch(queue->spare);
    queue->spare = batch;
}

/* Retires the batches that have ended, waiting while more than `allowed` are left. */
static void retire_batches(ingot_queue *queue, int allowed) {
    const backend *table = queue->device->backend;
    while (queue->running &&
           table->complete(queue->native, queue->running, queue->running_count > allowed)) {
        command_batch *batch = queue->running;
        queue->running = batch->next;
        queue->running_count--;
        failure_keep(&queue->failed, failure_raise(&batch->failed));
        recycle_batch(queue, batch);
    }
}

static void submit_open_batch(ingot_queue *queue, bool awaited) {
    command_batch *batch = queue->open;
    queue->open = NULL;
    if (batch && !batch->commands) {
        recycle_batch(queue, batch);
    } else if (batch) {
        command_batch **end = &queue->running;
        while (*end) {
            end = &(*end)->next;
        }
        *end = batch;
        queue->running_count++;
        queue->device->backend->submit(queue->native, batch, awaited);
    }
}

static void finish_batches(ingot_queue *queue) {
    retire_batches(queue, 0);
    if (queue->device->backend->settle) {
        failure_keep(&queue->failed, queue->device->backend->settle(queue->native));
    }
}

ingot_status ingot_commit(ingot_queue *queue) {
    REQUIRE(queue);
    retire_batches(queue, MOST_RUNNING - 1);
    submit_open_batch(queue, false);
    return INGOT_OK;
}

ingot_status ingot_wait(ingot_queue *queue) {
    REQUIRE(queue);
    submit_open_batch(queue, true);
    finish_batches(queue);
    return failure_raise(&queue->failed);
}

void ingot_queue_destroy(ingot_queue *queue) {
    if (!queue) {
        return;
    }
    finish_batches(queue);
    if (queue->open) {
        recycle_batch(queue, queue->open);
    }
    free_batch(queue->spare);
    free(queue->failed.message);
    queue->device->backend->destroy_queue(queue->native);
    ingot_device_close(queue->device);
    free(queue);
}
