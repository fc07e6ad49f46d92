/* Turning an array from Fortran's order to C's. */
#include "io/formats.h"

#include "base/integer.h"

#include <string.h>

/* A tile reads a few long runs, which the processor prefetches, and writes a cache line of each of
 * its rows. */
enum { TILE_ROWS = 128, TILE_COLUMNS = 8 };

/* Where element `index` of the dimensions between the first and the last is, in Fortran order. */
static int64_t reversed_index(const array *shaped, int64_t index) {
    int64_t reversed = 0;
    for (int i = shaped->rank - 2; i >= 1; i--) {
        reversed = (reversed * shaped->shape[i]) + (index % shaped->shape[i]);
        index /= shaped->shape[i];
    }
    return reversed;
}

/* One of `planes` matrices, whose columns interleave in `in` and whose rows do in `out`. */
static inline void transpose(const char *in, char *out, int64_t planes, int64_t rows,
                             int64_t columns, int64_t size) {
    for (int64_t top = 0; top < rows; top += TILE_ROWS) {
        for (int64_t left = 0; left < columns; left += TILE_COLUMNS) {
            const int64_t right = min_i64(left + TILE_COLUMNS, columns);
            for (int64_t row = top; row < min_i64(top + TILE_ROWS, rows); row++) {
                for (int64_t column = left; column < right; column++) {
                    memcpy(out + (((row * planes * columns) + column) * size),
                           in + (((column * planes * rows) + row) * size), (size_t)size);
                }
            }
        }
    }
}

static inline void transpose_in_place(char *square, int64_t order, int64_t size) {
    for (int64_t top = 0; top < order; top += TILE_ROWS) {
        for (int64_t left = top; left < order; left += TILE_COLUMNS) {
            const int64_t right = min_i64(left + TILE_COLUMNS, order);
            for (int64_t row = top; row < min_i64(top + TILE_ROWS, order); row++) {
                for (int64_t column = max_i64(left, row + 1); column < right; column++) {
                    char *above = square + (((row * order) + column) * size);
                    char *below = square + (((column * order) + row) * size);
                    uint64_t kept = 0;
                    memcpy(&kept, above, (size_t)size);
                    memcpy(above, below, (size_t)size);
                    memcpy(below, &kept, (size_t)size);
                }
            }
        }
    }
}

/* A constant size makes each copy one move. */
ingot_status array_from_fortran_order(array *values) {
    const char *in = values->data;
    const int64_t size = values->element.size;
    const int64_t rows = values->shape[0];
    const int64_t columns = values->shape[values->rank - 1];
    const int64_t planes = array_count(values) / (rows * columns);
    if (planes == 1 && rows == columns && size == sizeof(double)) {
        transpose_in_place(values->data, rows, sizeof(double));
        return INGOT_OK;
    }
    if (planes == 1 && rows == columns && size == sizeof(float)) {
        transpose_in_place(values->data, rows, sizeof(float));
        return INGOT_OK;
    }
    const int64_t scalars = array_count(values) * values->element.count;
    TRY(array_allocate(values, scalars, scalars));
    for (int64_t plane = 0; plane < planes; plane++) {
        const char *from = in + (reversed_index(values, plane) * rows * size);
        char *to = (char *)values->data + (plane * columns * size);
        if (size == sizeof(double)) {
            transpose(from, to, planes, rows, columns, sizeof(double));
        } else if (size == sizeof(float)) {
            transpose(from, to, planes, rows, columns, sizeof(float));
        } else {
            transpose(from, to, planes, rows, columns, size);
        }
    }
    return INGOT_OK;
}
