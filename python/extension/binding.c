#include "binding.h"

#include "texture.h"
#include "view.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool is_integer(ingot_type type) {
    return type >= INGOT_I8 && type <= INGOT_U64;
}

/* The bytes of a small integer are the first of a large one's on every processor that Ingot has. */
static bool take_integer(PyObject *given, ingot_type type, ingot_argument *argument) {
    int overflow = 0;
    long long value = PyLong_AsLongLongAndOverflow(given, &overflow);
    int64_t bits = 8 * ingot_type_size(type);
    bool fits = type >= INGOT_U8 ? value >= 0 && (bits == 64 || value >> bits == 0)
                                 : value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
    *argument = ingot_value(type, &value);
    return fits && !overflow;
}

static bool take_number(binding *self, const ingot_parameter_info *parameter) {
    PyObject *given = self->given;
    ingot_type type = parameter->layout->scalar;
    if (parameter->layout->kind != INGOT_LAYOUT_SCALAR || parameter->writable) {
        return false;
    }
    if (type == INGOT_F32) {
        double value = PyFloat_AsDouble(given);
        bool fits = fabs(value) <= FLT_MAX || !isfinite(value);
        self->argument = INGOT_VALUE(fits ? (float)value : 0.0F);
        return fits;
    }
    if (type == INGOT_BOOL && PyBool_Check(given)) {
        self->argument = INGOT_VALUE((bool)(given == Py_True));
        return true;
    }
    return is_integer(type) && take_integer(given, type, &self->argument);
}

/* Python has the last word on one that does not convert. */
static bool try_number(binding *self, const ingot_parameter_info *parameter) {
    bool taken = take_number(self, parameter) && !PyErr_Occurred();
    if (!taken) {
        PyErr_Clear();
    }
    return taken;
}

static bool suits(const array *read, const ingot_parameter_info *parameter) {
    const ingot_layout *layout = parameter->layout;
    if (!read->contiguous || (read->read_only && parameter->writable)) {
        return false;
    }
    if (layout->size == 0 || strcmp(layout->name, "char") == 0) {
        return read->type != INGOT_NO_TYPE;
    }
    bool plain = layout->kind == INGOT_LAYOUT_SCALAR ||
                 (layout->kind == INGOT_LAYOUT_VECTOR && layout->count != 3);
    bool same =
        read->type == layout->scalar || (is_integer(read->type) && is_integer(layout->scalar) &&
                                         read->item_bytes == ingot_type_size(layout->scalar));
    return plain && same && read->memory.end % layout->size == 0;
}

static void take_array(binding *self, const array *read, const ingot_parameter_info *parameter) {
    int64_t bytes = read->item_bytes;
    for (int axis = 0; axis < read->rank; axis++) {
        bytes *= read->shape[axis];
    }
    int64_t unit =
        parameter->layout->size > read->item_bytes ? parameter->layout->size : read->item_bytes;
    self->elements = unit > 0 ? bytes / unit : 0;
    self->memory = read->memory;
    self->memory.written = parameter->writable;
    self->argument = ingot_buffer_range(read->memory.data, read->memory.end);
}

static bool take_sampler(binding *self) {
    int state[7] = {0};
    if (!PyArg_ParseTuple(self->keep, "iiiiiii", &state[0], &state[1], &state[2], &state[3],
                          &state[4], &state[5], &state[6])) {
        return false;
    }
    self->sampler = (ingot_sampler_options){.size = sizeof self->sampler,
                                            .pixel_coordinates = state[0],
                                            .mag_filter = (ingot_filter)state[1],
                                            .min_filter = (ingot_filter)state[2],
                                            .address = {(ingot_address_mode)state[3],
                                                        (ingot_address_mode)state[4],
                                                        (ingot_address_mode)state[5]},
                                            .border_color = (ingot_border_color)state[6]};
    self->argument = ingot_sampler_argument(&self->sampler);
    return true;
}

/* A view, a texture, bytes, a sampler's state, or a size of threadgroup memory. */
static bool take_adapted(binding *self, const ingot_parameter_info *parameter) {
    PyObject *adapted = self->keep;
    if (Py_IS_TYPE(adapted, view_type)) {
        take_array(self, &((view_object *)adapted)->described, parameter);
    } else if (Py_IS_TYPE(adapted, texture_type)) {
        self->argument = ingot_texture_argument(((texture_object *)adapted)->texture);
    } else if (PyBytes_Check(adapted)) {
        self->argument = ingot_bytes(PyBytes_AsString(adapted), PyBytes_Size(adapted));
    } else if (PyTuple_Check(adapted)) {
        return take_sampler(self);
    } else {
        self->argument = ingot_threadgroup_memory(PyLong_AsLongLong(adapted));
    }
    return !PyErr_Occurred();
}

bool binding_fill(binding *self, const ingot_parameter_info *parameter, PyObject *kernel,
                  int64_t number) {
    if (parameter->kind == INGOT_PARAMETER_BUFFER) {
        array read;
        if (!array_read(self->given, true, &read)) {
            return false;
        }
        if (!read.keep && array_was_number(&read) && try_number(self, parameter)) {
            return true;
        }
        if (read.keep && suits(&read, parameter)) {
            self->keep = read.keep;
            take_array(self, &read, parameter);
            return true;
        }
        Py_XDECREF(read.keep);
    } else if (parameter->kind == INGOT_PARAMETER_THREADGROUP && PyLong_CheckExact(self->given)) {
        self->keep = Py_NewRef(self->given);
        return take_adapted(self, parameter);
    }
    self->keep = PyObject_CallMethod(kernel, "_adapt", "LO", (long long)number, self->given);
    return self->keep && take_adapted(self, parameter);
}
