#include "device.h"

#include "queues.h"

#include <stdlib.h>
#include <string.h>

PyTypeObject *device_type;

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

bool device_check_process(const device_object *self) {
    return !device_is_inherited(self) ||
           check_with(INGOT_ERROR_DEVICE,
                      "a forked child cannot use a GPU that its parent has opened: "
                      "use the spawn start method, or device=\"cpu\"");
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
        queues_destroy(self->idle);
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
