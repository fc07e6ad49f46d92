/* A batch runs on whichever thread gets to it first: the queue's own, which the first commit
 * starts, or one that waits for it. So a program that only ever waits pays for no hand-over. */
#include "backends/cpu/queue.h"

#include "backends/cpu/execute.h"
#include "base/thread.h"

#include <stdlib.h>

typedef struct cpu_queue {
    cpu_executor executor;
    thread_handle worker;
    bool has_worker;

    /* The lock guards what follows, and each batch's `native`, which links the unfinished ones. */
    mutex lock;
    condition changed;
    command_batch *oldest; /* unfinished */
    command_batch *newest;
    bool executing;
    bool closing;
} cpu_queue;

/* With the lock held: runs the oldest batch if it is free to be run, and otherwise sleeps. */
static void advance(cpu_queue *queue) {
    command_batch *batch = queue->oldest;
    if (!batch || queue->executing) {
        condition_wait(&queue->changed, &queue->lock);
        return;
    }
    queue->executing = true;
    mutex_unlock(&queue->lock);
    cpu_execute(&queue->executor, batch);
    mutex_lock(&queue->lock);
    queue->executing = false;
    queue->oldest = batch->native;
    condition_wake_all(&queue->changed);
}

static void *work_until_closed(void *context) {
    cpu_queue *queue = context;
    mutex_lock(&queue->lock);
    while (!queue->closing) {
        advance(queue);
    }
    mutex_unlock(&queue->lock);
    return NULL;
}

ingot_status cpu_create_queue(void *device, void **created) {
    cpu_queue *queue = malloc(sizeof *queue);
    if (!queue) {
        return FAIL_NO_MEMORY("a queue");
    }
    *queue =
        (cpu_queue){.executor = {.pool = device}, .lock = MUTEX_INIT, .changed = CONDITION_INIT};
    *created = queue;
    return INGOT_OK;
}

void cpu_destroy_queue(void *native) {
    cpu_queue *queue = native;
    if (queue->has_worker) {
        mutex_lock(&queue->lock);
        queue->closing = true;
        condition_wake_all(&queue->changed);
        mutex_unlock(&queue->lock);
        thread_join(queue->worker);
    }
    host_block_free(&queue->executor.scratch);
    free(queue);
}

void cpu_submit(void *native, command_batch *batch, bool awaited) {
    cpu_queue *queue = native;
    if (!awaited && !queue->has_worker) {
        /* With no thread to be had, the batch still runs when it is waited for. */
        queue->has_worker = thread_start(&queue->worker, work_until_closed, queue) == INGOT_OK;
    }
    mutex_lock(&queue->lock);
    if (queue->oldest) {
        queue->newest->native = batch;
    } else {
        queue->oldest = batch;
    }
    queue->newest = batch;
    if (!awaited) {
        condition_wake_all(&queue->changed);
    }
    mutex_unlock(&queue->lock);
}

bool cpu_complete(void *native, command_batch *batch, bool block) {
    cpu_queue *queue = native;
    mutex_lock(&queue->lock);
    while (block && queue->oldest == batch) {
        advance(queue);
    }
    bool ended = queue->oldest != batch;
    mutex_unlock(&queue->lock);
    return ended;
}
