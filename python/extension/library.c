#include "library.h"

PyTypeObject *library_type;
PyTypeObject *function_type;

/* Library(device, name, contents, include_directories, defines, precise_math). With None for its
 * contents, the name is a path. */
static PyObject *library_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    device_object *owner = NULL;
    const char *name = NULL;
    const char *contents = NULL;
    Py_ssize_t bytes = 0;
    PyObject *lists[2] = {NULL};
    int precise = 0;
    if (!PyArg_ParseTuple(arguments, "O!yz#O!O!p", device_type, &owner, &name, &contents, &bytes,
                          &PyTuple_Type, &lists[0], &PyTuple_Type, &lists[1], &precise)) {
        return NULL;
    }
    ingot_library_options options = {.size = sizeof options, .precise_math = precise};
    const char **folders = strings_of(lists[0], &options.include_directory_count);
    const char **defines = folders ? strings_of(lists[1], &options.define_count) : NULL;
    options.include_directories = folders;
    options.defines = defines;
    library_object *self = defines ? object_new(type) : NULL;
    if (self) {
        self->owner = (device_object *)Py_NewRef((PyObject *)owner);
        PyThreadState *thread = PyEval_SaveThread();
        ingot_status status =
            contents ? ingot_library_open_memory(owner->device, name, contents, bytes, &options,
                                                 &self->library)
                     : ingot_library_open(owner->device, name, &options, &self->library);
        if (!resume(thread, status)) {
            Py_CLEAR(self);
        }
    }
    PyMem_Free((void *)folders);
    PyMem_Free((void *)defines);
    return (PyObject *)self;
}

static void library_free(library_object *self) {
    if (!device_is_inherited(self->owner)) {
        PyThreadState *thread = PyEval_SaveThread();
        ingot_library_close(self->library);
        PyEval_RestoreThread(thread);
    }
    Py_DECREF(self->owner);
    object_free(self);
}

static PyObject *list_of(const void *owner, int64_t count,
                         PyObject *(*item)(const void *, int64_t)) {
    PyObject *list = PyList_New(count);
    for (int64_t i = 0; list && i < count; i++) {
        PyObject *made = item(owner, i);
        if (!made || PyList_SetItem(list, i, made) != 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static PyObject *name_at(const void *library, int64_t index) {
    return PyUnicode_FromString(ingot_library_kernel_name(library, index));
}

static PyObject *library_names(PyObject *self, PyObject *unused) {
    (void)unused;
    const ingot_library *library = ((library_object *)self)->library;
    int64_t count = 0;
    while (ingot_library_kernel_name(library, count)) {
        count++;
    }
    return list_of(library, count, name_at);
}

static PyObject *describe_layout(const ingot_layout *layout);

static PyObject *field_at(const void *layout, int64_t index) {
    const ingot_field *field = ((const ingot_layout *)layout)->fields[index];
    return Py_BuildValue("sLN", field->name, (long long)field->offset,
                         describe_layout(field->layout));
}

static PyObject *describe_layout(const ingot_layout *layout) {
    if (!layout) {
        return Py_NewRef(Py_None);
    }
    int64_t fields = layout->kind == INGOT_LAYOUT_STRUCT ? layout->count : 0;
    return Py_BuildValue("isLsLNN", (int)layout->kind, layout->name, (long long)layout->size,
                         ingot_type_name(layout->scalar), (long long)layout->count,
                         describe_layout(layout->element), list_of(layout, fields, field_at));
}

static PyObject *parameter_at(const void *info, int64_t index) {
    const ingot_parameter_info *parameter = ((const ingot_kernel_info *)info)->parameters[index];
    return Py_BuildValue("issLNiii", (int)parameter->kind, parameter->name, parameter->declaration,
                         (long long)parameter->index, describe_layout(parameter->layout),
                         parameter->reference, parameter->writable, parameter->optional);
}

static PyObject *constant_at(const void *info, int64_t index) {
    const ingot_constant_info *constant = ((const ingot_kernel_info *)info)->constants[index];
    return Py_BuildValue("sLN", constant->name, (long long)constant->index,
                         describe_layout(constant->layout));
}

/* describe(name): its parameters, its constants and its limit on a group's threads. */
static PyObject *library_describe(PyObject *self, PyObject *argument) {
    const char *name = NULL;
    const ingot_kernel_info *info = NULL;
    if (!PyArg_Parse(argument, "s", &name) ||
        !check(ingot_library_describe(((library_object *)self)->library, name, &info))) {
        return NULL;
    }
    return Py_BuildValue("NNL", list_of(info, info->parameter_count, parameter_at),
                         list_of(info, info->constant_count, constant_at),
                         (long long)info->max_threads_per_group);
}

static bool read_constants(PyObject *pairs, ingot_argument *values) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(pairs); i++) {
        const char *name = NULL;
        const char *data = NULL;
        Py_ssize_t bytes = 0;
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "sy#", &name, &data, &bytes)) {
            return false;
        }
        values[i] = ingot_named(name, ingot_bytes(data, bytes));
    }
    return true;
}

/* function(name, constants), where each constant is a name and its bytes. */
static PyObject *library_function(PyObject *self, PyObject *arguments) {
    const char *name = NULL;
    PyObject *pairs = NULL;
    if (!PyArg_ParseTuple(arguments, "sO!", &name, &PyTuple_Type, &pairs)) {
        return NULL;
    }
    ingot_argument *values = PyMem_Calloc((size_t)PyTuple_Size(pairs) + 1, sizeof *values);
    if (!values) {
        return PyErr_NoMemory();
    }
    ingot_constants constants = {sizeof constants, values, PyTuple_Size(pairs)};
    function_object *made = read_constants(pairs, values) ? object_new(function_type) : NULL;
    if (made) {
        made->owner = (library_object *)Py_NewRef(self);
        PyThreadState *thread = PyEval_SaveThread();
        if (!resume(thread,
                    ingot_kernel_get(made->owner->library, name, &constants, &made->kernel))) {
            Py_CLEAR(made);
        }
    }
    PyMem_Free(values);
    return (PyObject *)made;
}

static PyMethodDef library_methods[] = {{"names", library_names, METH_NOARGS, NULL},
                                        {"describe", library_describe, METH_O, NULL},
                                        {"function", library_function, METH_VARARGS, NULL},
                                        {0}};

static PyType_Slot library_slots[] = {SLOT(tp_new, library_new),
                                      SLOT(tp_dealloc, library_free),
                                      {Py_tp_methods, library_methods},
                                      {0}};

PyType_Spec library_spec = {"ingot._core.Library", sizeof(library_object), 0, 0, library_slots};

static void function_free(function_object *self) {
    Py_DECREF(self->owner);
    object_free(self);
}

static PyType_Slot function_slots[] = {SLOT(tp_dealloc, function_free), {0}};

PyType_Spec function_spec = {"ingot._core.Function", sizeof(function_object), 0,
                             Py_TPFLAGS_DISALLOW_INSTANTIATION, function_slots};
