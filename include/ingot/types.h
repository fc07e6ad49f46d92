/* The version, the handles and the scalar types. */
#ifndef INGOT_TYPES_H
#define INGOT_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INGOT_VERSION "0.1.0"

#ifdef __cplusplus
#define INGOT_API extern "C" __attribute__((visibility("default")))
#else
#define INGOT_API __attribute__((visibility("default")))
#endif

typedef struct ingot_device ingot_device;
typedef struct ingot_event ingot_event;
typedef struct ingot_library ingot_library;
typedef struct ingot_kernel ingot_kernel;
typedef struct ingot_queue ingot_queue;
typedef struct ingot_sequence ingot_sequence;
typedef struct ingot_texture ingot_texture;
typedef struct ingot_timer ingot_timer;

typedef enum ingot_type {
    INGOT_NO_TYPE = 0,
    INGOT_F16 = 1,
    INGOT_BF16 = 2,
    INGOT_F32 = 3,
    INGOT_F64 = 4,
    INGOT_I8 = 5,
    INGOT_I16 = 6,
    INGOT_I32 = 7,
    INGOT_I64 = 8,
    INGOT_U8 = 9,
    INGOT_U16 = 10,
    INGOT_U32 = 11,
    INGOT_U64 = 12,
    INGOT_BOOL = 13
} ingot_type;

/* The version of the library that is running, in the form of INGOT_VERSION. */
INGOT_API const char *ingot_version(void);

/* "f32", "u8", "bool" and so on; "none" for a value that is not a type. */
INGOT_API const char *ingot_type_name(ingot_type type);

/* Bytes in one element; 0 for a value that is not a type. */
INGOT_API int64_t ingot_type_size(ingot_type type);

/* The 16-bit floats as bit patterns. Narrowing rounds once, to nearest even. */
INGOT_API uint16_t ingot_f16_from_double(double value);
INGOT_API uint16_t ingot_bf16_from_double(double value);
INGOT_API float ingot_f16_to_float(uint16_t bits);
INGOT_API float ingot_bf16_to_float(uint16_t bits);

#endif
