#include "call.h"

#include "queues.h"

#include <stdlib.h>
#include <string.h>

static char *first_of(const span *memory) {
    return memory->data + memory->lowest;
}

static int64_t bytes_of(const span *memory) {
    return memory->end - memory->lowest;
}

static ingot_access access_of(const span *memory) {
    return memory->written ? INGOT_READ_WRITE : INGOT_READ_ONLY;
}

static bool is_on_host(const span *memory) {
    return memory->gpu == NO_GPU && !memory->is_private && bytes_of(memory) > 0;
}

static bool drain(device_object *device, stream other) {
    pooled_queue *taken = device_take_queue(device, other);
    if (!taken) {
        return false;
    }
    PyThreadState *thread = PyEval_SaveThread();
    bool ok = resume(thread, ingot_wait(taken->queue));
    device_return_queue(device, taken, true);
    return ok;
}

/* Takes the stream of the first GPU array. If another library works in another, the host orders the
 * two, by waiting before the call and after it. */
static bool choose_stream(call *self, stream *chosen) {
    const PyObject *asked = NULL;
    for (const span *memory = self->spans; memory < self->spans + self->span_count; memory++) {
        self->waits |= is_on_host(memory) || memory->is_private;
        if (memory->gpu != NO_GPU && memory->gpu != self->device->gpu) {
            PyErr_Format(PyExc_ValueError, "an array is on cuda:%d, but the call runs on %s",
                         memory->gpu, ingot_device_describe(self->device->device)->name);
            return false;
        }
        if (memory->gpu == NO_GPU || memory->reader == asked) {
            continue;
        }
        asked = memory->reader;
        stream current;
        if (!span_stream(memory, &current)) {
            return false;
        }
        self->waits |= !current.is_known;
        if (!chosen->exists) {
            *chosen = current;
            continue;
        }
        bool differs = current.handle != chosen->handle;
        bool ok = !differs || drain(self->device, current);
        self->waits |= differs;
        Py_XDECREF(current.owner);
        if (!ok) {
            return false;
        }
    }
    self->waits |= !chosen->exists;
    return true;
}

static ingot_status import_spans(const call *self, ingot_queue *queue) {
    ingot_status status = INGOT_OK;
    for (int64_t i = 0; i < self->span_count && status == INGOT_OK; i++) {
        const span *memory = &self->spans[i];
        if (bytes_of(memory) > 0 &&
            (self->device->is_cpu ? is_on_host(memory) : memory->gpu != NO_GPU)) {
            status = ingot_import(queue, first_of(memory), bytes_of(memory), access_of(memory));
        }
    }
    return status;
}

static bool is_shared_buffer(ingot_device *device, const span *memory) {
    void *start = NULL;
    int64_t bytes = 0;
    return ingot_find_allocation(device, first_of(memory), &start, &bytes) == INGOT_OK &&
           first_of(memory) - (char *)start + bytes_of(memory) <= bytes;
}

static int by_address(const void *left, const void *right) {
    uintptr_t first = (uintptr_t)first_of(left);
    uintptr_t second = (uintptr_t)first_of(right);
    return (first > second) - (first < second);
}

/* Replaces the spans with those that must be wrapped, none overlapping another. */
static void gather_host_spans(call *self) {
    span *spans = self->spans;
    int64_t count = 0;
    for (int64_t i = 0; i < self->span_count; i++) {
        if (is_on_host(&spans[i]) && !is_shared_buffer(self->device->device, &spans[i])) {
            spans[count++] = spans[i];
        }
    }
    qsort(spans, (size_t)count, sizeof *spans, by_address);
    self->span_count = 0;
    for (int64_t i = 0; i < count; i++) {
        span *last = self->span_count > 0 ? &spans[self->span_count - 1] : NULL;
        if (last && first_of(&spans[i]) < last->data + last->end) {
            int64_t end = spans[i].data + spans[i].end - last->data;
            last->end = end > last->end ? end : last->end;
            last->written |= spans[i].written;
        } else {
            spans[self->span_count++] = spans[i];
        }
    }
}

static bool needs_wrapping(const call *self) {
    bool found = false;
    for (int64_t i = 0; i < self->span_count; i++) {
        found |= is_on_host(&self->spans[i]);
    }
    return found && !self->device->is_cpu;
}

/* After a failure `message` is the caller's to free, since cleaning up may change the library's. */
static ingot_status perform(call *self, pooled_queue *taken, bool *reusable, char **message) {
    device_object *device = self->device;
    ingot_status status = import_spans(self, taken->queue);
    bool wraps = needs_wrapping(self);
    int64_t wrapped = 0;
    if (wraps) {
        pthread_mutex_lock(&device->wrapping);
        gather_host_spans(self);
    }
    while (wraps && wrapped < self->span_count && status == INGOT_OK) {
        const span *memory = &self->spans[wrapped];
        status = ingot_wrap(device->device, first_of(memory), bytes_of(memory), access_of(memory));
        wrapped += status == INGOT_OK;
    }
    status = status == INGOT_OK ? self->record(taken->queue, self->context) : status;
    bool refused = status != INGOT_OK;
    if (!refused) {
        status = self->waits ? ingot_wait(taken->queue) : ingot_commit(taken->queue);
    }
    *message = status == INGOT_OK ? NULL : strdup(ingot_error_message());
    /* Committing nothing makes the queue forget its imports. */
    *reusable = !refused || (self->is_one_command && ingot_commit(taken->queue) == INGOT_OK);
    while (wrapped > 0) {
        ingot_free(device->device, first_of(&self->spans[--wrapped]));
    }
    if (wraps) {
        pthread_mutex_unlock(&device->wrapping);
    }
    return status;
}

bool call_run(call *self) {
    stream chosen = {0};
    pooled_queue *taken =
        choose_stream(self, &chosen) ? device_take_queue(self->device, chosen) : NULL;
    Py_XDECREF(chosen.owner);
    if (!taken) {
        return false;
    }
    bool reusable = false;
    char *message = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    ingot_status status = perform(self, taken, &reusable, &message);
    PyEval_RestoreThread(thread);
    device_return_queue(self->device, taken, reusable);
    bool ok = check_with(status, message);
    free(message);
    return ok;
}
