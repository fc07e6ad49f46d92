#include "device.h"

#include <stdlib.h>
#include <string.h>

/* PyTorch hands out 32 streams for each priority, and a queue on each is worth keeping. */
enum { MOST_IDLE_QUEUES = 160, PER_THREAD_STREAM = 2 };

PyTypeObject *device_type;
PyTypeObject *memory_type;

static unsigned forks;

static void count_fork(void) {
    forks++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

bool device_is_inherited(const device_object *self) {
    return self->device && !self->is_cpu && self->forks != forks;
}

static bool check_process(const device_object *self) {
    return !device_is_inherited(self) ||
           check_with(INGOT_ERROR_DEVICE,
                      "a forked child cannot use a GPU that its parent has opened: "
                      "use the spawn start method, or device=\"cpu\"");
}

static bool serves(const pooled_queue *pooled, stream on) {
    return pooled->on.exists == on.exists && pooled->on.handle == on.handle &&
           ((uintptr_t)on.handle != PER_THREAD_STREAM ||
            pthread_equal(pooled->thread, pthread_self()));
}

pooled_queue *device_take_queue(device_object *self, stream on) {
    if (!check_process(self)) {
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

static void destroy_queues(pooled_queue *list) {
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
        destroy_queues(taken);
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
        destroy_queues(older);
    }
}

static PyObject *describe(const ingot_device_info *info) {
    return Py_BuildValue("zzzz", info->name, info->description, info->unavailable, info->sharing);
}

PyObject *device_list_entry(PyObject *module, PyObject *index) {
    (void)module;
    long number = PyLong_AsLong(index);
    if (PyErr_Occurred()) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    const ingot_device_info *info = ingot_device_list(number);
    PyEval_RestoreThread(thread);
    return info ? describe(info) : Py_NewRef(Py_None);
}

static ingot_status open_device(device_object *self, const char *name,
                                const ingot_device_options *options) {
    ingot_status status = ingot_device_open_with(name, options, &self->device);
    if (status != INGOT_OK) {
        return status;
    }
    name = ingot_device_describe(self->device)->name;
    self->is_cpu = strcmp(name, "cpu") == 0;
    self->gpu = strncmp(name, "cuda:", 5) == 0 ? (int)strtol(name + 5, NULL, 10) : NO_GPU;
    return ingot_alloc(self->device, 0, INGOT_PRIVATE, &self->empty);
}

/* Device(name, threads, workspace_limit, check, time_limit, suppressions) */
static PyObject *device_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    const char *name = NULL;
    long long threads = 0;
    long long workspace_limit = 0;
    int checked = 0;
    PyObject *suppressed = NULL;
    ingot_check_options checking = {.size = sizeof checking};
    if (!PyArg_ParseTuple(arguments, "zLLpdO!", &name, &threads, &workspace_limit, &checked,
                          &checking.time_limit, &PyTuple_Type, &suppressed)) {
        return NULL;
    }
    const char **suppressions = strings_of(suppressed, &checking.suppression_count);
    checking.suppressions = suppressions;
    ingot_device_options options = {.size = sizeof options,
                                    .threads = threads,
                                    .workspace_limit = workspace_limit,
                                    .check = checked ? &checking : NULL};
    device_object *self = suppressions ? object_new(type) : NULL;
    if (self) {
        static pthread_once_t watching = PTHREAD_ONCE_INIT;
        pthread_once(&watching, watch_forks);
        self->forks = forks;
        pthread_mutex_init(&self->wrapping, NULL);
        PyThreadState *thread = PyEval_SaveThread();
        if (!resume(thread, open_device(self, name, &options))) {
            Py_CLEAR(self);
        }
    }
    PyMem_Free((void *)suppressions);
    return (PyObject *)self;
}

static void device_free(device_object *self) {
    if (!device_is_inherited(self)) {
        destroy_queues(self->idle);
        ingot_device_close(self->device);
        pthread_mutex_destroy(&self->wrapping);
    }
    object_free(self);
}

static PyObject *device_info(PyObject *self, PyObject *unused) {
    (void)unused;
    return describe(ingot_device_describe(((device_object *)self)->device));
}

static PyObject *device_memory(PyObject *self, PyObject *unused) {
    (void)unused;
    int64_t total = 0;
    int64_t available = 0;
    PyThreadState *thread = PyEval_SaveThread();
    if (!resume(thread, ingot_device_memory(((device_object *)self)->device, &total, &available))) {
        return NULL;
    }
    return Py_BuildValue("LL", (long long)total, (long long)available);
}

static PyObject *device_report(PyObject *self, PyObject *as_json) {
    char *report = NULL;
    ingot_report_format format = as_json == Py_True ? INGOT_REPORT_JSON : INGOT_REPORT_TEXT;
    if (!check(ingot_check_report(((device_object *)self)->device, format, &report))) {
        return NULL;
    }
    PyObject *words = PyUnicode_DecodeUTF8(report, (Py_ssize_t)strlen(report), "replace");
    free(report);
    return words;
}

static PyMethodDef device_methods[] = {{"info", device_info, METH_NOARGS, NULL},
                                       {"memory", device_memory, METH_NOARGS, NULL},
                                       {"report", device_report, METH_O, NULL},
                                       {0}};

static PyType_Slot device_slots[] = {
    SLOT(tp_new, device_new), SLOT(tp_dealloc, device_free), {Py_tp_methods, device_methods}, {0}};

PyType_Spec device_spec = {"ingot._core.Device", sizeof(device_object), 0, 0, device_slots};

/* Memory(device, bytes, shared) */
static PyObject *memory_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    device_object *owner = NULL;
    long long bytes = 0;
    int shared = 0;
    if (!PyArg_ParseTuple(arguments, "O!Lp", device_type, &owner, &bytes, &shared) ||
        !check_process(owner)) {
        return NULL;
    }
    memory_object *self = object_new(type);
    if (self) {
        self->owner = (device_object *)Py_NewRef((PyObject *)owner);
        ingot_storage storage = shared ? INGOT_SHARED : INGOT_PRIVATE;
        PyThreadState *thread = PyEval_SaveThread();
        if (!resume(thread, ingot_alloc(owner->device, bytes, storage, &self->pointer))) {
            Py_CLEAR(self);
        }
    }
    return (PyObject *)self;
}

static void memory_free(memory_object *self) {
    if (!device_is_inherited(self->owner)) {
        ingot_free(self->owner->device, self->pointer);
    }
    Py_DECREF(self->owner);
    object_free(self);
}

static PyObject *memory_address(PyObject *self, PyObject *unused) {
    (void)unused;
    return PyLong_FromVoidPtr(((memory_object *)self)->pointer);
}

static PyMethodDef memory_methods[] = {{"address", memory_address, METH_NOARGS, NULL}, {0}};

static PyType_Slot memory_slots[] = {
    SLOT(tp_new, memory_new), SLOT(tp_dealloc, memory_free), {Py_tp_methods, memory_methods}, {0}};

PyType_Spec memory_spec = {"ingot._core.Memory", sizeof(memory_object), 0, 0, memory_slots};
