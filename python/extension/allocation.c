#include "allocation.h"

PyTypeObject *memory_type;

/* Memory(device, bytes, shared) */
static PyObject *memory_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    device_object *owner = NULL;
    long long bytes = 0;
    int shared = 0;
    if (!PyArg_ParseTuple(arguments, "O!Lp", device_type, &owner, &bytes, &shared) ||
        !device_check_process(owner)) {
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
