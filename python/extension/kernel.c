#include "kernel.h"

#include "binding.h"
#include "call.h"

/* The keywords of a grid. In a kernel's table of keywords, number n of these is -1 - n. */
enum { THREADS, GROUPS, GROUP_SIZE, GRID_KEYWORDS };
static const char *const grid_keywords[] = {"threads", "groups", "group_size"};

enum { LARGEST_VALUE = 4096 };

typedef struct kernel_object {
    PyObject base;
    PyObject *library; /* which owns the reflection */
    const ingot_kernel_info *info;
    PyObject *keywords;  /* each to its number */
    PyObject *functions; /* by GPU */
} kernel_object;

typedef struct launch {
    const ingot_kernel_info *info;
    binding *bindings; /* for each parameter */
    PyObject *extents[GRID_KEYWORDS];
    ingot_kernel *kernel;
    ingot_grid grid;
    ingot_argument *arguments;
    int64_t argument_count;
    span *spans;
} launch;

PyTypeObject *kernel_type;

static bool add_keyword(PyObject *keywords, const char *name, int64_t number) {
    PyObject *value = PyLong_FromLongLong(number);
    bool ok = value && PyDict_SetItemString(keywords, name, value) == 0;
    Py_XDECREF(value);
    return ok;
}

/* Kernel(library, name) */
static int kernel_init(kernel_object *self, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    library_object *library = NULL;
    const char *name = NULL;
    const ingot_kernel_info *info = NULL;
    if (self->library) {
        PyErr_SetString(PyExc_TypeError, "a kernel is initialised once");
        return -1;
    }
    if (!PyArg_ParseTuple(arguments, "O!s", library_type, &library, &name)) {
        return -1;
    }
    /* Metal compiles a kernel to describe it. */
    PyThreadState *thread = PyEval_SaveThread();
    if (!resume(thread, ingot_library_describe(library->library, name, &info))) {
        return -1;
    }
    self->library = Py_NewRef((PyObject *)library);
    self->keywords = PyDict_New();
    self->functions = PyDict_New();
    bool ok = self->keywords && self->functions;
    for (int64_t i = 0; ok && i < info->parameter_count; i++) {
        ok = add_keyword(self->keywords, info->parameters[i]->name, i);
    }
    for (int i = 0; ok && i < GRID_KEYWORDS; i++) {
        ok = add_keyword(self->keywords, grid_keywords[i], -1 - i);
    }
    self->info = ok ? info : NULL;
    return ok ? 0 : -1;
}

static void kernel_free(kernel_object *self) {
    Py_XDECREF(self->functions);
    Py_XDECREF(self->keywords);
    Py_XDECREF(self->library);
    object_free(self);
}

/* A kernel prints as its name and its parameters. */
static bool sort_arguments(kernel_object *self, PyObject *positional, PyObject *named,
                           launch *work) {
    Py_ssize_t count = PyTuple_Size(positional);
    if (count > self->info->parameter_count) {
        PyErr_Format(PyExc_TypeError, "%S takes %lld arguments, not %zd", self,
                     (long long)self->info->parameter_count, count);
        return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        work->bindings[i].given = PyTuple_GetItem(positional, i);
    }
    PyObject *name = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t at = 0; named && PyDict_Next(named, &at, &name, &value);) {
        PyObject *found = PyDict_GetItemWithError(self->keywords, name);
        long number = found ? PyLong_AsLong(found) : 0;
        if (!found || (number >= 0 && number < count)) {
            PyErr_Format(PyExc_TypeError,
                         found ? "%S got two arguments for %R" : "%S has no parameter %R", self,
                         name);
            return false;
        }
        if (number >= 0) {
            work->bindings[number].given = value;
        } else {
            work->extents[-1 - number] = value == Py_None ? NULL : value;
        }
    }
    return true;
}

static bool bind_parameters(kernel_object *self, launch *work) {
    for (int64_t i = 0; i < self->info->parameter_count; i++) {
        const ingot_parameter_info *parameter = self->info->parameters[i];
        binding *bound = &work->bindings[i];
        if (!bound->given && !parameter->optional) {
            PyErr_Format(PyExc_TypeError, "%S lacks argument %lld, '%s'", self, (long long)i + 1,
                         parameter->name);
            return false;
        }
        if (bound->given && bound->given != Py_None &&
            !binding_fill(bound, parameter, (PyObject *)self, i)) {
            return false;
        }
    }
    return true;
}

static bool read_extent(PyObject *number, int64_t *extent) {
    *extent = number ? PyLong_AsLongLong(number) : -1;
    return *extent != -1 || !PyErr_Occurred();
}

static bool read_extents(const launch *work, int keyword, int64_t extents[3]) {
    PyObject *given = work->extents[keyword];
    bool is_sequence = PyTuple_Check(given) || PyList_Check(given);
    Py_ssize_t count = is_sequence ? PySequence_Size(given) : 1;
    bool ok = count >= 1 && count <= 3;
    extents[1] = 1;
    extents[2] = 1;
    for (Py_ssize_t axis = 0; ok && axis < count; axis++) {
        PyObject *number = is_sequence ? PySequence_GetItem(given, axis) : Py_NewRef(given);
        ok = read_extent(number, &extents[axis]);
        Py_XDECREF(number);
    }
    if (!ok) {
        PyErr_Clear();
        PyErr_Format(PyExc_TypeError,
                     "kernel %s: %s must be an integer, or a tuple of up to three, not %R",
                     work->info->name, grid_keywords[keyword], given);
    }
    return ok;
}

/* As in PyTorch's compile_shader: a thread for each element of the first array. */
static bool infer_threads(const launch *work, int64_t *threads) {
    for (int64_t i = 0; i < work->info->parameter_count; i++) {
        if (work->bindings[i].argument.kind == INGOT_ARGUMENT_BUFFER &&
            !work->info->parameters[i]->reference) {
            *threads = work->bindings[i].elements;
            return true;
        }
    }
    PyErr_Format(PyExc_TypeError, "kernel %s: with no array to count, it needs threads or groups",
                 work->info->name);
    return false;
}

static bool read_grid(launch *work) {
    int64_t size[3] = {1, 1, 1};
    if (work->extents[THREADS] && work->extents[GROUPS]) {
        PyErr_Format(PyExc_TypeError, "kernel %s: give threads or groups, not both",
                     work->info->name);
        return false;
    }
    int keyword = work->extents[GROUPS] ? GROUPS : THREADS;
    if (!(work->extents[keyword] ? read_extents(work, keyword, size) : infer_threads(work, size))) {
        return false;
    }
    work->grid = (keyword == GROUPS ? ingot_groups : ingot_threads)(size[0], size[1], size[2]);
    if (work->extents[GROUP_SIZE]) {
        if (!read_extents(work, GROUP_SIZE, size)) {
            return false;
        }
        work->grid = ingot_group_size(work->grid, size[0], size[1], size[2]);
    }
    return true;
}

/* It lives as long as the kernel. */
static function_object *function_for(kernel_object *self, int gpu) {
    PyObject *key = PyLong_FromLong(gpu);
    PyObject *function = key ? PyDict_GetItemWithError(self->functions, key) : NULL;
    if (!function && !PyErr_Occurred()) {
        PyObject *loaded = PyObject_CallMethod((PyObject *)self, "_load", "O", key);
        /* Another thread may have loaded it meanwhile, and be using its own. */
        function = loaded ? PyDict_GetItem(self->functions, key) : NULL;
        if (loaded && !function && PyDict_SetItem(self->functions, key, loaded) == 0) {
            function = loaded;
        }
        Py_XDECREF(loaded);
    }
    Py_XDECREF(key);
    return (function_object *)function;
}

/* Only by index may a parameter that must exist go unbound, but optional ones may share an index.
 */
static ingot_binding choose_binding(const launch *work) {
    bool all = true;
    bool by_name = true;
    for (int64_t i = 0; i < work->info->parameter_count; i++) {
        const ingot_parameter_info *parameter = work->info->parameters[i];
        bool bound = work->bindings[i].argument.kind != 0;
        all &= bound;
        by_name &= bound ? *parameter->name != '\0' : parameter->optional;
    }
    if (all) {
        return INGOT_BY_POSITION;
    }
    return by_name ? INGOT_BY_NAME : INGOT_BY_INDEX;
}

/* Beside GPU arrays, small host arrays go by value if none is written, so that the call need not
 * wait. */
static void list_arguments(launch *work, bool inlines, call *made) {
    ingot_binding way = choose_binding(work);
    for (int64_t i = 0; i < work->info->parameter_count; i++) {
        const ingot_parameter_info *parameter = work->info->parameters[i];
        const span *memory = &work->bindings[i].memory;
        ingot_argument argument = work->bindings[i].argument;
        bool is_buffer = argument.kind == INGOT_ARGUMENT_BUFFER;
        if (is_buffer && inlines && memory->gpu == NO_GPU && memory->lowest == 0 &&
            memory->end > 0 && memory->end <= LARGEST_VALUE) {
            argument = ingot_bytes(memory->data, memory->end);
        } else if (is_buffer) {
            made->spans[made->span_count++] = *memory;
            argument = memory->end > 0 ? argument : ingot_buffer_range(made->device->empty, 0);
        }
        made->waits |= argument.kind == INGOT_ARGUMENT_TEXTURE;
        if (argument.kind != 0) {
            argument = way == INGOT_BY_NAME ? ingot_named(parameter->name, argument) : argument;
            argument = way == INGOT_BY_INDEX ? ingot_at(parameter->index, argument) : argument;
            work->arguments[work->argument_count++] = argument;
        }
    }
    if (way == INGOT_BY_INDEX && work->argument_count == 0) {
        work->arguments[work->argument_count++] = ingot_at(0, ingot_buffer(NULL));
    }
}

static ingot_status record_launch(ingot_queue *queue, const void *context) {
    const launch *work = context;
    return ingot_dispatch(queue, work->kernel, work->grid, work->arguments, work->argument_count);
}

static bool run(kernel_object *self, launch *work) {
    int gpu = NO_GPU;
    bool writes_host = false;
    for (int64_t i = 0; i < self->info->parameter_count; i++) {
        const binding *bound = &work->bindings[i];
        if (bound->argument.kind == INGOT_ARGUMENT_BUFFER) {
            gpu = gpu == NO_GPU ? bound->memory.gpu : gpu;
            writes_host |= bound->memory.gpu == NO_GPU && bound->memory.written;
        }
    }
    function_object *function = function_for(self, gpu);
    if (!function) {
        return false;
    }
    work->kernel = function->kernel;
    call made = {.device = function->owner->owner,
                 .spans = work->spans,
                 .record = record_launch,
                 .context = work,
                 .is_one_command = true};
    list_arguments(work, gpu != NO_GPU && !writes_host, &made);
    return call_run(&made);
}

static PyObject *kernel_call(kernel_object *self, PyObject *positional, PyObject *named) {
    if (!self->info) {
        return PyErr_Format(PyExc_TypeError, "a kernel must come from a library");
    }
    size_t count = (size_t)self->info->parameter_count;
    launch work = {.info = self->info};
    work.bindings =
        PyMem_Calloc(count + 1, sizeof(binding) + sizeof(ingot_argument) + sizeof(span));
    if (!work.bindings) {
        return PyErr_NoMemory();
    }
    work.arguments = (ingot_argument *)(work.bindings + count);
    work.spans = (span *)(work.arguments + count);
    bool ok = sort_arguments(self, positional, named, &work) && bind_parameters(self, &work) &&
              read_grid(&work) && run(self, &work);
    for (size_t i = 0; i < count; i++) {
        Py_XDECREF(work.bindings[i].keep);
    }
    PyMem_Free(work.bindings);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyType_Slot slots[] = {SLOT(tp_new, PyType_GenericNew),
                              SLOT(tp_init, kernel_init),
                              SLOT(tp_dealloc, kernel_free),
                              SLOT(tp_call, kernel_call),
                              {0}};

PyType_Spec kernel_spec = {"ingot._core.Kernel", sizeof(kernel_object), 0, Py_TPFLAGS_BASETYPE,
                           slots};
