/* What the readers and writers of each format share.
 *
 * A reader fills `out` with elements like `out->element`, but gives the shape of the file's
 * scalars; array_group() then turns that into a shape of elements. The caller frees `out` even
 * after a failure. */
#ifndef INGOT_IO_FORMATS_H
#define INGOT_IO_FORMATS_H

#include "io/array.h"
#include "io/number.h"
#include "io/source.h"

/* Sparse files alone can declare more values than they have bytes. This is 65,536 squared. */
#define MAX_DENSE_VALUES (INT64_C(1) << 32)

/* Zeroed room for so many scalars, of which about `written` will be set. If those are few, the
 * pages that they miss cost nothing. */
ingot_status array_allocate(array *self, int64_t scalars, int64_t written);

ingot_status array_group(array *self);

/* For an array that is not empty, has two dimensions or more, and owns no storage. It gets some,
 * unless its data can be turned where it lies. */
ingot_status array_from_fortran_order(array *values);

/* Where scalar `index` of the array lies, and which slot it is. */
static inline char *array_scalar(const array *self, int64_t index, const slot **which) {
    *which = self->element.slots;
    if (self->element.count > 1) {
        *which += index % self->element.count;
        index /= self->element.count;
    }
    return (char *)self->data + (index * self->element.size) + (*which)->offset;
}

ingot_status array_store_any(array *self, int64_t index, const number *value);

/* Text is mostly read as plain f64, which needs no conversion. */
static inline ingot_status array_store(array *self, int64_t index, const number *value) {
    if (self->element.size == sizeof(double) && self->element.slots->type == INGOT_F64 &&
        !value->overflowed) {
        ((double *)self->data)[index] = value->real;
        return INGOT_OK;
    }
    return array_store_any(self, index, value);
}

/* Text shows an array as rows of scalars. An array of one dimension has an element on each row. */
int64_t array_text_rows(const array *self);
int64_t array_text_columns(const array *self);

/* Appends scalar `index`, and then `terminator`. */
void array_append_scalar(const array *self, int64_t index, char terminator, text *out);

bool matrix_market_detect(const source *in);
ingot_status matrix_market_read(const source *in, array *out);
void matrix_market_write(const array *values, text *out);

ingot_status csv_read(const source *in, array *out);
void csv_write_row(const array *values, int64_t row, char separator, text *out);

/* An `out->element` of no slots asks for the file's own type. The array may take over the source's
 * memory. */
bool npy_detect(const source *in);
ingot_status npy_read(source *in, array *out);
void npy_write(const array *values, text *out);

#endif
