/* The binary layouts in which array libraries describe their arrays: DLPack 1, and the C side of
 * NumPy's array interface. Only what is read here is named. */
#ifndef INGOT_PYTHON_PROTOCOLS_H
#define INGOT_PYTHON_PROTOCOLS_H

#include <stdint.h>

enum { DLPACK_MAJOR = 1, DLPACK_READ_ONLY = 1, DLPACK_COPIED = 2 };
enum { DLPACK_CPU = 1, DLPACK_CUDA = 2, DLPACK_CUDA_PINNED = 3, DLPACK_CUDA_MANAGED = 13 };
enum { DLPACK_INT = 0, DLPACK_UINT = 1, DLPACK_FLOAT = 2, DLPACK_BFLOAT = 4, DLPACK_BOOL = 6 };

/* A capsule named "dltensor" points to a struct that begins with one. */
typedef struct dlpack_tensor {
    char *data;
    int32_t device_kind;
    int32_t device_number;
    int32_t rank;
    uint8_t type_code;
    uint8_t type_bits;
    uint16_t type_lanes;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL for row-major with no gaps */
    uint64_t byte_offset;
} dlpack_tensor;

/* In a capsule named "dltensor_versioned". */
typedef struct dlpack_versioned {
    uint32_t major;
    uint32_t minor;
    void *producer[2];
    uint64_t flags;
    dlpack_tensor tensor;
} dlpack_versioned;

/* In a capsule named "dlpack_exchange_api", on an array's type. The functions return 0, or set an
 * exception. */
typedef struct dlpack_exchange {
    uint32_t major;
    uint32_t minor;
    void *unused[4];
    int (*describe)(void *object, dlpack_tensor *tensor); /* may be NULL */
    int (*current_stream)(int32_t device_kind, int32_t device_number, void **stream);
} dlpack_exchange;

enum { NUMPY_NATIVE_ORDER = 0x200, NUMPY_WRITABLE = 0x400 };

/* In the unnamed capsule of an array's __array_struct__. */
typedef struct numpy_array {
    int version;
    int rank;
    char kind;
    int item_bytes;
    int flags;
    const intptr_t *shape;
    const intptr_t *strides; /* in bytes */
    char *data;
} numpy_array;

#endif
