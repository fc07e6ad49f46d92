#include "allocation.h"
#include "kernel.h"
#include "linalg.h"
#include "texture.h"

#include <string.h>

static PyObject *make_error;

bool check_with(ingot_status status, const char *message) {
    if (status == INGOT_OK) {
        return true;
    }
    message = message ? message : ingot_error_message();
    PyObject *words = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
    PyObject *error = words ? PyObject_CallFunction(make_error, "iN", (int)status, words) : NULL;
    if (error) {
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
        Py_DECREF(error);
    }
    return false;
}

void *object_new(PyTypeObject *type) {
    return PyType_GenericAlloc(type, 0);
}

void object_free(void *self) {
    PyTypeObject *type = Py_TYPE((PyObject *)self);
    freefunc release = __extension__(freefunc) PyType_GetSlot(type, Py_tp_free);
    release(self);
    Py_DECREF(type);
}

const char **strings_of(PyObject *tuple, int64_t *count) {
    *count = PyTuple_Size(tuple);
    const char **strings = (const char **)PyMem_Calloc((size_t)*count + 1, sizeof *strings);
    if (!strings) {
        PyErr_NoMemory();
    }
    for (int64_t i = 0; strings && i < *count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &strings[i])) {
            PyMem_Free((void *)strings);
            strings = NULL;
        }
    }
    return strings;
}

static PyMethodDef functions[] = {
    {"device_info", device_list_entry, METH_O, NULL},
    {"pixel_format", texture_format_entry, METH_O, NULL},
    {"run_linalg", linalg_run, METH_VARARGS, NULL},
    {0},
};

static bool add_types(PyObject *module) {
    const struct {
        PyType_Spec *spec;
        PyTypeObject **type;
    } types[] = {{&device_spec, &device_type},     {&memory_spec, &memory_type},
                 {&view_spec, &view_type},         {&library_spec, &library_type},
                 {&function_spec, &function_type}, {&kernel_spec, &kernel_type},
                 {&texture_spec, &texture_type}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        *types[i].type = (PyTypeObject *)PyType_FromSpec(types[i].spec);
        if (!*types[i].type || PyModule_AddType(module, *types[i].type) != 0) {
            return false;
        }
    }
    return true;
}

static PyObject *import_from(const char *module_name, const char *name) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

static bool fill_module(PyObject *module) {
    make_error = import_from("ingot._errors", "error_for");
    PyObject *find_reader = make_error ? import_from("ingot._frameworks", "reader_for") : NULL;
    return find_reader && array_start(find_reader) && add_types(module) &&
           PyModule_AddStringConstant(module, "version", ingot_version()) == 0;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): Python derives it from the module's name. */
PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ingot._core", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module)) {
        Py_CLEAR(module);
    }
    return module;
}
