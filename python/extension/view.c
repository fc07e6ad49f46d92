#include "view.h"

#include "allocation.h"

PyTypeObject *view_type;

static array *described_by(PyObject *self) {
    return &((view_object *)self)->described;
}

/* View.of(object): None if it is no array. */
static PyObject *view_of(PyObject *unused, PyObject *object) {
    (void)unused;
    PyObject *self = object_new(view_type);
    if (self && !array_read(object, false, described_by(self))) {
        Py_CLEAR(self);
    }
    if (self && !described_by(self)->keep) {
        Py_DECREF(self);
        return Py_NewRef(Py_None);
    }
    return self;
}

static void view_free(PyObject *self) {
    Py_XDECREF(described_by(self)->keep);
    object_free(self);
}

static PyObject *copy_of(PyObject *self, PyObject *keep) {
    PyObject *copy = object_new(view_type);
    if (copy) {
        *described_by(copy) = *described_by(self);
        described_by(copy)->keep = Py_NewRef(keep);
    }
    return copy;
}

/* with_axis(place): the same with an axis of length 1, which has `place` axes after it. */
static PyObject *view_with_axis(PyObject *self, PyObject *argument) {
    long after = PyLong_AsLong(argument);
    int rank = described_by(self)->rank;
    if (after < 0 || after > rank || rank == MOST_AXES) {
        return PyErr_Format(PyExc_ValueError, "an array of %d dimensions has no room for that axis",
                            rank);
    }
    PyObject *copy = copy_of(self, self);
    if (copy) {
        array *widened = described_by(copy);
        for (int axis = widened->rank++; axis > rank - after; axis--) {
            widened->shape[axis] = widened->shape[axis - 1];
            widened->strides[axis] = widened->strides[axis - 1];
        }
        widened->shape[rank - after] = 1;
    }
    return copy;
}

/* scratch(device): a contiguous array of this shape and type, in the device's private memory. */
static PyObject *view_scratch(PyObject *self, PyObject *device) {
    array packed = *described_by(self);
    array_pack(&packed);
    array_measure(&packed);
    PyObject *memory = PyObject_CallFunction((PyObject *)memory_type, "OLi", device,
                                             (long long)packed.memory.end, 0);
    PyObject *copy = memory ? object_new(view_type) : NULL;
    if (!copy) {
        Py_XDECREF(memory);
        return NULL;
    }
    packed.memory = (span){.data = ((memory_object *)memory)->pointer,
                           .end = packed.memory.end,
                           .gpu = NO_GPU,
                           .is_private = true};
    packed.keep = memory;
    packed.read_only = false;
    *described_by(copy) = packed;
    return copy;
}

static PyObject *get_shape(PyObject *self, void *unused) {
    (void)unused;
    const array *described = described_by(self);
    PyObject *shape = PyTuple_New(described->rank);
    for (int axis = 0; shape && axis < described->rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(described->shape[axis]);
        if (!extent || PyTuple_SetItem(shape, axis, extent) != 0) {
            Py_CLEAR(shape);
        }
    }
    return shape;
}

static PyObject *get_type(PyObject *self, void *unused) {
    (void)unused;
    return PyUnicode_FromString(ingot_type_name(described_by(self)->type));
}

static PyObject *get_itemsize(PyObject *self, void *unused) {
    (void)unused;
    return PyLong_FromLongLong(described_by(self)->item_bytes);
}

static PyObject *get_gpu(PyObject *self, void *unused) {
    (void)unused;
    return PyLong_FromLong(described_by(self)->memory.gpu);
}

static PyObject *get_read_only(PyObject *self, void *unused) {
    (void)unused;
    return PyBool_FromLong(described_by(self)->read_only);
}

static PyObject *get_contiguous(PyObject *self, void *unused) {
    (void)unused;
    return PyBool_FromLong(described_by(self)->contiguous);
}

static PyGetSetDef properties[] = {{.name = "shape", .get = get_shape},
                                   {.name = "type", .get = get_type},
                                   {.name = "itemsize", .get = get_itemsize},
                                   {.name = "gpu", .get = get_gpu},
                                   {.name = "read_only", .get = get_read_only},
                                   {.name = "contiguous", .get = get_contiguous},
                                   {0}};

static PyMethodDef methods[] = {{"of", view_of, METH_O | METH_STATIC, NULL},
                                {"with_axis", view_with_axis, METH_O, NULL},
                                {"scratch", view_scratch, METH_O, NULL},
                                {0}};

static PyType_Slot slots[] = {
    SLOT(tp_dealloc, view_free), {Py_tp_getset, properties}, {Py_tp_methods, methods}, {0}};

PyType_Spec view_spec = {"ingot._core.View", sizeof(view_object), 0,
                         Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
