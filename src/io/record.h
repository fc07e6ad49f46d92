/* The element of an array: the scalars of one value, in order, and where each lies. */
#ifndef INGOT_IO_RECORD_H
#define INGOT_IO_RECORD_H

#include <ingot/reflection.h>
#include <ingot/status.h>

enum { RECORD_MAX_SLOTS = 1 << 22 };

typedef struct slot {
    ingot_type type;
    int64_t offset;
    const char *name; /* "position.x"; NULL if the record is a plain scalar or vector */
} slot;

typedef struct record {
    int64_t size; /* in bytes, with padding */
    int64_t count;
    const slot *slots;
} record;

/* From one to four scalars side by side. It owns nothing. */
record record_of_scalars(ingot_type type, int64_t count);

/* The scalars of an MSL type. What cannot be looked into, void included, counts as bytes. */
ingot_status record_from_layout(const ingot_layout *layout, record *flattened);

/* Frees what record_from_layout() made. */
void record_free(record *self);

/* The type that all the scalars share, or INGOT_NO_TYPE. */
ingot_type record_common_type(record self);

/* Whether the scalars share a type and have no padding. */
bool record_is_packed(record self);

static inline bool type_is_float(ingot_type type) {
    return type == INGOT_F16 || type == INGOT_BF16 || type == INGOT_F32 || type == INGOT_F64;
}

static inline bool type_is_signed(ingot_type type) {
    return type == INGOT_I8 || type == INGOT_I16 || type == INGOT_I32 || type == INGOT_I64;
}

#endif
