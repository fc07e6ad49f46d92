/* What a library says about its kernels. All of it is owned by the library and lives as long.
 * Later releases may add members at the end of each struct, and values to each enum. */
#ifndef INGOT_REFLECTION_H
#define INGOT_REFLECTION_H

#include <ingot/texture.h>
#include <ingot/types.h>

typedef enum ingot_layout_kind {
    INGOT_LAYOUT_OPAQUE = 0, /* void, a union, or a class that cannot be looked into */
    INGOT_LAYOUT_SCALAR = 1, /* atomics and enums too */
    INGOT_LAYOUT_VECTOR = 2,
    INGOT_LAYOUT_ARRAY = 3, /* a matrix is an array of its columns */
    INGOT_LAYOUT_STRUCT = 4,
    INGOT_LAYOUT_POINTER = 5 /* a device address */
} ingot_layout_kind;

typedef struct ingot_layout ingot_layout;

typedef struct ingot_field {
    const char *name;
    int64_t offset;
    const ingot_layout *layout;
} ingot_field;

/* An MSL type as it lies in memory. */
struct ingot_layout {
    ingot_layout_kind kind;
    const char *name; /* as MSL spells it: "float4", "Params" */
    int64_t size;     /* 0 for void */
    int64_t alignment;
    ingot_type scalar;                /* of a scalar or a vector; INGOT_U64 for a pointer */
    int64_t count;                    /* components, elements or fields; otherwise 1 */
    const ingot_layout *element;      /* of an array */
    const ingot_field *const *fields; /* of a struct, in order */
};

typedef enum ingot_parameter_kind {
    INGOT_PARAMETER_BUFFER = 0, /* in the device or constant address space */
    INGOT_PARAMETER_THREADGROUP = 1,
    INGOT_PARAMETER_TEXTURE = 2,
    INGOT_PARAMETER_SAMPLER = 3
} ingot_parameter_kind;

/* A parameter that the host binds. Built-in ones, such as the thread's position, are not listed. */
typedef struct ingot_parameter_info {
    ingot_parameter_kind kind;
    const char *name;           /* "" if it has none */
    const char *declaration;    /* its type, for people: "device const float *" */
    int64_t index;              /* Metal's index; each kind counts on its own */
    const ingot_layout *layout; /* what it points to, or a texture's component type */
    bool reference;             /* one value rather than an array */
    bool writable;
    ingot_texture_type texture_type; /* of a texture */
    bool optional; /* a function constant says whether it exists, so it may be left unbound */
} ingot_parameter_info;

typedef struct ingot_constant_info {
    const char *name;
    int64_t index;
    const ingot_layout *layout; /* a scalar or a vector */
} ingot_constant_info;

typedef struct ingot_kernel_info {
    const char *name;
    int64_t parameter_count;
    const ingot_parameter_info *const *parameters; /* in the order of their declaration */
    int64_t constant_count;
    const ingot_constant_info *const *constants; /* the function constants that it uses */
    int64_t max_threads_per_group;               /* 1024 unless it declares less */
} ingot_kernel_info;

#endif
