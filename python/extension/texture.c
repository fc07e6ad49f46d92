#include "texture.h"

#include "call.h"
#include "view.h"

typedef struct transfer {
    ingot_texture *texture;
    void *pixels;
    bool reads; /* the texture */
} transfer;

PyTypeObject *texture_type;

PyObject *texture_format_entry(PyObject *module, PyObject *index) {
    (void)module;
    const ingot_pixel_format_info *info = ingot_pixel_format_list(PyLong_AsLong(index));
    if (!info) {
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    }
    return Py_BuildValue("isLs", (int)info->format, info->name, (long long)info->channels,
                         ingot_type_name(info->channel_type));
}

/* Texture(device, format, type, width, height, depth, layers) */
static PyObject *texture_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    device_object *owner = NULL;
    int format = 0;
    int kind = 0;
    long long size[4] = {0};
    if (!PyArg_ParseTuple(arguments, "O!iiLLLL", device_type, &owner, &format, &kind, &size[0],
                          &size[1], &size[2], &size[3])) {
        return NULL;
    }
    ingot_texture_options options = {.size = sizeof options,
                                     .format = (ingot_pixel_format)format,
                                     .type = (ingot_texture_type)kind,
                                     .width = size[0],
                                     .height = size[1],
                                     .depth = size[2],
                                     .layers = size[3]};
    texture_object *self = object_new(type);
    if (self) {
        self->owner = (device_object *)Py_NewRef((PyObject *)owner);
        PyThreadState *thread = PyEval_SaveThread();
        if (!resume(thread, ingot_texture_create(owner->device, &options, &self->texture))) {
            Py_CLEAR(self);
        }
    }
    return (PyObject *)self;
}

static void texture_free(texture_object *self) {
    if (!device_is_inherited(self->owner)) {
        ingot_texture_destroy(self->texture);
    }
    Py_DECREF(self->owner);
    object_free(self);
}

static ingot_status record_transfer(ingot_queue *queue, const void *context) {
    const transfer *copy = context;
    return copy->reads ? ingot_copy_from_texture(queue, copy->pixels, 0, copy->texture)
                       : ingot_copy_to_texture(queue, copy->texture, copy->pixels, 0);
}

/* copy(view, reads), for a contiguous array of all the pixels. */
static PyObject *texture_copy(PyObject *object, PyObject *arguments) {
    texture_object *self = (texture_object *)object;
    view_object *view = NULL;
    int reads = 0;
    if (!PyArg_ParseTuple(arguments, "O!p", view_type, &view, &reads)) {
        return NULL;
    }
    span memory = view->described.memory;
    memory.written = reads;
    call made = {.device = self->owner,
                 .spans = &memory,
                 .span_count = 1,
                 .waits = true,
                 .record = record_transfer,
                 .context = &(transfer){self->texture, memory.data, reads},
                 .is_one_command = true};
    return call_run(&made) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef methods[] = {{"copy", texture_copy, METH_VARARGS, NULL}, {0}};

static PyType_Slot slots[] = {
    SLOT(tp_new, texture_new), SLOT(tp_dealloc, texture_free), {Py_tp_methods, methods}, {0}};

PyType_Spec texture_spec = {"ingot._core.Texture", sizeof(texture_object), 0, 0, slots};
