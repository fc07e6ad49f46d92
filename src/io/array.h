/* Dense arrays in host memory, as the readers give them and the writers take them. */
#ifndef INGOT_IO_ARRAY_H
#define INGOT_IO_ARRAY_H

#include "io/record.h"

enum { ARRAY_MAX_RANK = 32, SHAPE_TEXT_CAPACITY = 128 };

/* Elements in row-major order. A zeroed array owns nothing. */
typedef struct array {
    record element; /* borrowed: its slots are not freed with the array */
    int rank;
    int64_t shape[ARRAY_MAX_RANK];
    void *data;
    void *storage; /* what array_free() frees; NULL if `data` belongs to someone else */
} array;

void array_free(array *self);

/* The product of the shape. */
int64_t array_count(const array *self);

/* "3 x 4", cut short if it does not fit. Returns `buffer`. */
const char *array_shape_text(const array *self, char buffer[SHAPE_TEXT_CAPACITY]);

/* Copies the scalars of `values`, in order, into elements of another kind. Floats are rounded. A
 * value that its new type cannot hold, such as 0.5 as an integer or 1e6 as f16, is an error that
 * names it. */
ingot_status array_convert(const array *values, record element, void *destination);

#endif
