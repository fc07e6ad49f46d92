#include "array.h"

#include "protocols.h"

/* The members of ingot._frameworks.Reader, and the values of the first. */
enum { READER_KIND, READER_SOURCE, READER_STREAM, READER_HANDLE };
enum { READ_NOTHING, READ_NUMBER, READ_NUMPY, READ_CUPY, READ_EXCHANGE, READ_CAPSULE };
enum { LEGACY_STREAM = 1 };

#define ATTRIBUTES(X) \
    X(data)           \
    X(device_id)      \
    X(dtype)          \
    X(flags)          \
    X(itemsize)       \
    X(kind)           \
    X(name)           \
    X(ptr)            \
    X(shape)          \
    X(size)           \
    X(strides)        \
    X(writeable)
#define MEMBER(name) PyObject *name;
static struct {
    ATTRIBUTES(MEMBER)
    PyObject *array_struct;
    PyObject *c_contiguous;
} names;

static PyObject *reader_for;
static PyObject *readers; /* by type */

bool array_start(PyObject *find_reader) {
#define INTERN(name) names.name = PyUnicode_InternFromString(#name);
    ATTRIBUTES(INTERN)
    names.array_struct = PyUnicode_InternFromString("__array_struct__");
    names.c_contiguous = PyUnicode_InternFromString("_c_contiguous");
    reader_for = find_reader;
    readers = PyDict_New();
    return !PyErr_Occurred();
}

static PyObject *reader_of(PyObject *object) {
    PyObject *type = (PyObject *)Py_TYPE(object);
    PyObject *reader = PyDict_GetItemWithError(readers, type);
    if (reader || PyErr_Occurred()) {
        return reader;
    }
    /* Its reference is never given back, so it survives another thread's taking its place. */
    reader = PyObject_CallFunctionObjArgs(reader_for, type, NULL);
    return reader && PyDict_SetItem(readers, type, reader) == 0 ? reader : NULL;
}

static long kind_of(PyObject *reader) {
    return PyLong_AsLong(PyTuple_GetItem(reader, READER_KIND));
}

void array_measure(array *self) {
    int64_t packed = self->item_bytes;
    self->memory.lowest = 0;
    self->memory.end = self->item_bytes;
    self->contiguous = true;
    for (int axis = self->rank - 1; axis >= 0; axis--) {
        int64_t reach = (self->shape[axis] - 1) * self->strides[axis];
        *(reach < 0 ? &self->memory.lowest : &self->memory.end) += reach;
        self->contiguous &= self->shape[axis] == 1 || self->strides[axis] == packed;
        packed *= self->shape[axis];
    }
    if (packed == 0) {
        self->memory.lowest = 0;
        self->memory.end = 0;
        self->contiguous = true;
    }
}

void array_pack(array *self) {
    int64_t stride = self->item_bytes;
    for (int axis = self->rank - 1; axis >= 0; axis--) {
        self->strides[axis] = stride;
        stride *= self->shape[axis];
    }
}

static bool set_rank(array *read, Py_ssize_t rank) {
    if (rank < 0 || rank > MOST_AXES) {
        PyErr_Format(PyExc_ValueError, "an array cannot have %zd dimensions", rank);
        return false;
    }
    read->rank = (int)rank;
    return true;
}

/* From NumPy's letter for a kind of number. */
static ingot_type type_of_kind(long kind, int64_t bytes) {
    static const ingot_type floats[9] = {[2] = INGOT_F16, [4] = INGOT_F32, [8] = INGOT_F64};
    static const ingot_type integers[9] = {
        [1] = INGOT_I8, [2] = INGOT_I16, [4] = INGOT_I32, [8] = INGOT_I64};
    static const ingot_type naturals[9] = {
        [1] = INGOT_U8, [2] = INGOT_U16, [4] = INGOT_U32, [8] = INGOT_U64};
    switch (bytes >= 1 && bytes <= 8 ? kind : 0) {
    case 'f':
        return floats[bytes];
    case 'i':
        return integers[bytes];
    case 'u':
        return naturals[bytes];
    case 'b':
        return bytes == 1 ? INGOT_BOOL : INGOT_NO_TYPE;
    default:
        return INGOT_NO_TYPE;
    }
}

/* object.first.second */
static PyObject *inner_attribute(PyObject *object, PyObject *first, PyObject *second) {
    PyObject *outer = PyObject_GetAttr(object, first);
    PyObject *inner = outer ? PyObject_GetAttr(outer, second) : NULL;
    Py_XDECREF(outer);
    return inner;
}

static bool integer_attribute(PyObject *object, PyObject *name, int64_t *value) {
    PyObject *number = PyObject_GetAttr(object, name);
    *value = number ? PyLong_AsLong(number) : -1;
    Py_XDECREF(number);
    return *value != -1 || !PyErr_Occurred();
}

/* NumPy has no bfloat16. The one that ml_dtypes adds is of no kind of number. */
static bool notice_bfloat(PyObject *object, array *read) {
    if (read->type != INGOT_NO_TYPE || read->item_bytes != 2) {
        return true;
    }
    PyObject *name = inner_attribute(object, names.dtype, names.name);
    if (name && PyUnicode_CompareWithASCIIString(name, "bfloat16") == 0) {
        read->type = INGOT_BF16;
    }
    Py_XDECREF(name);
    return name != NULL;
}

static bool read_numpy(PyObject *object, array *read) {
    read->keep = PyObject_GetAttr(object, names.array_struct);
    const numpy_array *given = read->keep ? PyCapsule_GetPointer(read->keep, NULL) : NULL;
    if (!given || !set_rank(read, given->rank)) {
        return false;
    }
    read->memory.data = given->data;
    read->item_bytes = given->item_bytes;
    read->type =
        type_of_kind(given->flags & NUMPY_NATIVE_ORDER ? given->kind : 0, given->item_bytes);
    read->read_only = !(given->flags & NUMPY_WRITABLE);
    for (int axis = 0; axis < read->rank; axis++) {
        read->shape[axis] = given->shape[axis];
        read->strides[axis] = given->strides[axis];
    }
    if (read->type != INGOT_NO_TYPE) {
        return true;
    }
    /* For a structured type NumPy leaves the flags out. */
    PyObject *writable = inner_attribute(object, names.flags, names.writeable);
    read->read_only = writable != Py_True;
    Py_XDECREF(writable);
    return writable && notice_bfloat(object, read);
}

static bool read_tuple(PyObject *object, PyObject *name, array *read, int64_t *values) {
    PyObject *tuple = PyObject_GetAttr(object, name);
    bool ok = tuple && set_rank(read, PyTuple_Size(tuple));
    for (int axis = 0; ok && axis < read->rank; axis++) {
        values[axis] = PyLong_AsLongLong(PyTuple_GetItem(tuple, axis));
    }
    Py_XDECREF(tuple);
    return ok && !PyErr_Occurred();
}

/* A loop's arrays mostly have one type, so the latest is remembered. The GIL guards it. */
static bool read_cupy_type(PyObject *object, array *read) {
    static struct {
        PyObject *dtype;
        ingot_type type;
        int64_t item_bytes;
    } latest;
    PyObject *dtype = PyObject_GetAttr(object, names.dtype);
    if (dtype && dtype == latest.dtype) {
        read->type = latest.type;
        read->item_bytes = latest.item_bytes;
        Py_DECREF(dtype);
        return true;
    }
    PyObject *kind = dtype && integer_attribute(dtype, names.itemsize, &read->item_bytes)
                         ? PyObject_GetAttr(dtype, names.kind)
                         : NULL;
    read->type = kind ? type_of_kind(PyUnicode_ReadChar(kind, 0), read->item_bytes) : INGOT_NO_TYPE;
    bool ok = kind && notice_bfloat(object, read);
    PyObject *unwanted = ok ? latest.dtype : dtype;
    if (ok) {
        latest.dtype = dtype;
        latest.type = read->type;
        latest.item_bytes = read->item_bytes;
    }
    Py_XDECREF(unwanted);
    Py_XDECREF(kind);
    return ok;
}

/* CuPy builds its shape, its strides and its flags anew each time. The attribute behind the flags
 * is not public, so it may be missing. */
static bool read_cupy_axes(PyObject *object, array *read) {
    PyObject *flag = read->may_flatten ? PyObject_GetAttr(object, names.c_contiguous) : NULL;
    bool flattens = flag == Py_True;
    if (!flag) {
        PyErr_Clear();
    }
    Py_XDECREF(flag);
    if (flattens) {
        read->rank = 1;
        read->strides[0] = read->item_bytes;
        return integer_attribute(object, names.size, read->shape);
    }
    return read_tuple(object, names.shape, read, read->shape) &&
           read_tuple(object, names.strides, read, read->strides);
}

/* CuPy's DLPack export asks the driver about the pointer, which its attributes do not. */
static bool read_cupy(PyObject *object, array *read) {
    int64_t address = 0;
    int64_t gpu = 0;
    read->keep = PyObject_GetAttr(object, names.data);
    if (!read->keep || !integer_attribute(read->keep, names.ptr, &address) ||
        !integer_attribute(read->keep, names.device_id, &gpu)) {
        return false;
    }
    read->memory.data = (char *)(uintptr_t)address;
    /* An array with no memory may have no device. */
    read->memory.gpu = gpu < 0 ? 0 : (int)gpu;
    return read_cupy_type(object, read) && read_cupy_axes(object, read);
}

static bool read_tensor(const dlpack_tensor *tensor, array *read) {
    static const char kinds[UINT8_MAX + 1] = {
        [DLPACK_INT] = 'i', [DLPACK_UINT] = 'u', [DLPACK_FLOAT] = 'f', [DLPACK_BOOL] = 'b'};
    if (tensor->device_kind == DLPACK_CUDA || tensor->device_kind == DLPACK_CUDA_MANAGED) {
        read->memory.gpu = tensor->device_number;
    } else if (tensor->device_kind != DLPACK_CPU && tensor->device_kind != DLPACK_CUDA_PINNED) {
        PyErr_Format(PyExc_BufferError,
                     "the array is on a device of DLPack's type %d; Ingot takes those on the CPU "
                     "and on CUDA",
                     (int)tensor->device_kind);
        return false;
    }
    int bits = tensor->type_bits * tensor->type_lanes;
    if (bits % 8 != 0) {
        PyErr_Format(PyExc_BufferError, "the array's elements take %d bits; view them as bytes",
                     bits);
        return false;
    }
    if (!set_rank(read, tensor->rank)) {
        return false;
    }
    read->memory.data = (char *)((uintptr_t)tensor->data + tensor->byte_offset);
    read->item_bytes = bits / 8;
    read->type = tensor->type_code == DLPACK_BFLOAT && bits == 16
                     ? INGOT_BF16
                     : type_of_kind(kinds[tensor->type_code], read->item_bytes);
    read->type = tensor->type_lanes == 1 ? read->type : INGOT_NO_TYPE;
    for (int axis = 0; axis < read->rank; axis++) {
        read->shape[axis] = tensor->shape[axis];
        read->strides[axis] = tensor->strides ? tensor->strides[axis] * read->item_bytes : 0;
    }
    if (!tensor->strides) {
        array_pack(read);
    }
    return true;
}

static const dlpack_exchange *exchange_of(PyObject *reader) {
    const dlpack_exchange *exchange =
        PyCapsule_GetPointer(PyTuple_GetItem(reader, READER_SOURCE), "dlpack_exchange_api");
    if (exchange && (exchange->major != DLPACK_MAJOR || !exchange->describe)) {
        PyErr_Format(PyExc_BufferError,
                     "the array's library speaks DLPack %u.%u, and Ingot DLPack 1", exchange->major,
                     exchange->minor);
        return NULL;
    }
    return exchange;
}

static bool read_exchange(PyObject *object, array *read) {
    const dlpack_exchange *exchange = exchange_of(read->memory.reader);
    dlpack_tensor tensor;
    read->keep = Py_NewRef(object);
    return exchange && exchange->describe(object, &tensor) == 0 && read_tensor(&tensor, read);
}

/* The capsule is kept rather than consumed, so its own destructor ends the loan. */
static bool read_capsule(PyObject *object, array *read) {
    PyObject *export = PyTuple_GetItem(read->memory.reader, READER_SOURCE);
    read->keep = PyObject_CallFunctionObjArgs(export, object, NULL);
    if (!read->keep) {
        return false;
    }
    if (!PyCapsule_IsValid(read->keep, "dltensor_versioned")) {
        const dlpack_tensor *tensor = PyCapsule_GetPointer(read->keep, "dltensor");
        return tensor && read_tensor(tensor, read);
    }
    const dlpack_versioned *given = PyCapsule_GetPointer(read->keep, "dltensor_versioned");
    if (given->major != DLPACK_MAJOR) {
        PyErr_Format(PyExc_BufferError, "the array is in DLPack %u, and Ingot reads DLPack 1",
                     given->major);
        return false;
    }
    /* Writes to a copy would be lost. */
    read->read_only = given->flags & (DLPACK_READ_ONLY | DLPACK_COPIED);
    return read_tensor(&given->tensor, read);
}

bool array_read(PyObject *object, bool may_flatten, array *read) {
    static bool (*const methods[])(PyObject *, array *) = {[READ_NUMPY] = read_numpy,
                                                           [READ_CUPY] = read_cupy,
                                                           [READ_EXCHANGE] = read_exchange,
                                                           [READ_CAPSULE] = read_capsule};
    read->memory = (span){.gpu = NO_GPU, .reader = reader_of(object)};
    read->keep = NULL;
    read->read_only = false;
    read->may_flatten = may_flatten;
    if (!read->memory.reader) {
        return false;
    }
    long kind = kind_of(read->memory.reader);
    if (kind == READ_NOTHING || kind == READ_NUMBER) {
        return true;
    }
    if (!methods[kind](object, read)) {
        Py_CLEAR(read->keep);
        return false;
    }
    array_measure(read);
    return true;
}

bool array_was_number(const array *read) {
    return kind_of(read->memory.reader) == READ_NUMBER;
}

bool span_stream(const span *memory, stream *current) {
    PyObject *find = PyTuple_GetItem(memory->reader, READER_STREAM);
    *current = (stream){.exists = true, .is_known = true};
    if (kind_of(memory->reader) == READ_EXCHANGE) {
        const dlpack_exchange *exchange = exchange_of(memory->reader);
        if (!exchange ||
            exchange->current_stream(DLPACK_CUDA, memory->gpu, &current->handle) != 0) {
            return false;
        }
    } else if (find != Py_None) {
        int64_t handle = 0;
        PyObject *gpu = PyLong_FromLong(memory->gpu);
        current->owner = gpu ? PyObject_CallFunctionObjArgs(find, gpu, NULL) : NULL;
        Py_XDECREF(gpu);
        if (!current->owner ||
            !integer_attribute(current->owner, PyTuple_GetItem(memory->reader, READER_HANDLE),
                               &handle)) {
            Py_CLEAR(current->owner);
            return false;
        }
        current->handle = (void *)(uintptr_t)handle;
    } else {
        current->is_known = false;
    }
    current->handle = (uintptr_t)current->handle == LEGACY_STREAM ? NULL : current->handle;
    return true;
}
