#include "queues.h"

/* PyTorch hands out 32 streams for each priority, and a queue on each is worth keeping. */
enum { MOST_IDLE_QUEUES = 160, PER_THREAD_STREAM = 2 };

static bool serves(const pooled_queue *pooled, stream on) {
    return pooled->on.exists == on.exists && pooled->on.handle == on.handle &&
           ((uintptr_t)on.handle != PER_THREAD_STREAM ||
            pthread_equal(pooled->thread, pthread_self()));
}

pooled_queue *device_take_queue(device_object *self, stream on) {
    if (!device_check_process(self)) {
        return NULL;
    }
    for (pooled_queue **link = &self->idle; *link; link = &(*link)->next) {
        pooled_queue *pooled = *link;
        if (serves(pooled, on)) {
            *link = pooled->next;
            return pooled;
        }
    }
    pooled_queue *made = PyMem_Malloc(sizeof *made);
    if (!made) {
        PyErr_NoMemory();
        return NULL;
    }
    *made = (pooled_queue){.on = on, .thread = pthread_self()};
    if (!check(on.exists ? ingot_queue_create_on_stream(self->device, on.handle, &made->queue)
                         : ingot_queue_create(self->device, &made->queue))) {
        PyMem_Free(made);
        return NULL;
    }
    /* While the stream lives, no other can get its handle. */
    Py_XINCREF(on.owner);
    return made;
}

void queues_destroy(pooled_queue *list) {
    while (list) {
        pooled_queue *next = list->next;
        PyThreadState *thread = PyEval_SaveThread();
        ingot_queue_destroy(list->queue);
        PyEval_RestoreThread(thread);
        Py_XDECREF(list->on.owner);
        PyMem_Free(list);
        list = next;
    }
}

void device_return_queue(device_object *self, pooled_queue *taken, bool reusable) {
    taken->next = reusable ? self->idle : NULL;
    if (!reusable) {
        queues_destroy(taken);
        return;
    }
    self->idle = taken;
    /* Destroying one waits for the GPU, so the older half goes at once. */
    pooled_queue *middle = NULL;
    int count = 0;
    for (pooled_queue *pooled = taken; pooled; pooled = pooled->next) {
        middle = ++count == MOST_IDLE_QUEUES / 2 ? pooled : middle;
    }
    if (middle && count > MOST_IDLE_QUEUES) {
        pooled_queue *older = middle->next;
        middle->next = NULL;
        queues_destroy(older);
    }
}
