/* Other libraries' arrays: where their elements lie, and which stream orders the work on them. */
#ifndef INGOT_PYTHON_ARRAY_H
#define INGOT_PYTHON_ARRAY_H

#include "core.h"

enum { MOST_AXES = 64, NO_GPU = -1 };

/* The memory of an array. */
typedef struct span {
    char *data;
    int64_t lowest; /* the bytes that it reaches, from `data`; equal if it is empty */
    int64_t end;
    int gpu;
    bool is_private; /* the device's own */
    bool written;
    PyObject *reader; /* see ingot._frameworks; it lives for ever */
} span;

typedef struct array {
    span memory;
    PyObject *keep;  /* a reference, which keeps the memory alive */
    ingot_type type; /* INGOT_NO_TYPE if Ingot has none for it */
    int64_t item_bytes;
    bool read_only;
    bool contiguous;  /* row-major, with no gaps */
    bool may_flatten; /* a contiguous one may have been read as one axis */
    int rank;
    int64_t shape[MOST_AXES];
    int64_t strides[MOST_AXES]; /* in bytes */
} array;

typedef struct stream {
    bool exists;
    bool is_known; /* the array's library works in it; otherwise it has only been told of it */
    void *handle;
    PyObject *owner; /* may be NULL */
} stream;

/* Takes over the reference to ingot._frameworks.reader_for. */
bool array_start(PyObject *find_reader);

/* Leaves `keep` NULL if the object is no array. */
bool array_read(PyObject *object, bool may_flatten, array *read);

/* Whether what array_read() was given is a real number, of Python's or NumPy's. */
bool array_was_number(const array *read);

/* Works out the reach, and whether it is contiguous, from the shape and the strides. */
void array_measure(array *self);

/* Gives it the strides of a contiguous array. */
void array_pack(array *self);

/* The current stream of a GPU array's library. The caller releases its owner. */
bool span_stream(const span *memory, stream *current);

#endif
