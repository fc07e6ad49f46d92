/* One matrix, and which of its elements take part. */
#ifndef INGOT_HOSTMATH_VIEW_H
#define INGOT_HOSTMATH_VIEW_H

#include "base/integer.h"

#include <ingot/matrix.h>

static inline int64_t clamp_i64(int64_t value, int64_t lowest, int64_t highest) {
    return min_i64(max_i64(value, lowest), highest);
}

/* Strides count elements. */
typedef struct view {
    char *data;
    int64_t rows;
    int64_t columns;
    int64_t row_stride;
    int64_t column_stride;
    ingot_type type;
} view;

static inline int64_t element_bytes(ingot_type type) {
    return type == INGOT_F64 ? 8 : type == INGOT_F32 ? 4 : 2;
}

/* Matrix `index` of a batch. A stride that is never taken may be anything, so it is replaced. */
static inline view view_of(const ingot_matrix *matrix, int64_t index) {
    char *data = matrix->data;
    if (index > 0 && matrix->rows > 0 && matrix->columns > 0) {
        data += index * matrix->batch_stride * element_bytes(matrix->type);
    }
    return (view){.data = data,
                  .rows = matrix->rows,
                  .columns = matrix->columns,
                  .row_stride = matrix->rows > 1 ? matrix->row_stride : 1,
                  .column_stride = matrix->columns > 1 ? matrix->column_stride : 1,
                  .type = matrix->type};
}

static inline view column_major(void *data, ingot_type type, int64_t rows, int64_t columns,
                                int64_t column_stride) {
    return (view){data, rows, columns, 1, column_stride, type};
}

static inline view transposed(view of) {
    return (view){of.data, of.columns, of.rows, of.column_stride, of.row_stride, of.type};
}

static inline char *element_at(view of, int64_t row, int64_t column) {
    return of.data + ((row * of.row_stride + column * of.column_stride) * element_bytes(of.type));
}

static inline view window(view of, int64_t row, int64_t column, int64_t rows, int64_t columns) {
    return (view){
        element_at(of, row, column), rows, columns, of.row_stride, of.column_stride, of.type};
}

/* Whether neighbours in memory lie along a row rather than down a column. */
static inline bool runs_along_rows(view of) {
    return of.columns > 1 && (of.rows == 1 || abs_i64(of.column_stride) < abs_i64(of.row_stride));
}

/* The elements with lowest <= row - column <= highest. Unlike "the lower triangle", this still
 * describes the same elements after a window or a transpose is taken. */
typedef struct band {
    int64_t lowest;
    int64_t highest;
} band;

#define UNBOUNDED (INT64_MAX / 4)
#define EVERYTHING ((band){-UNBOUNDED, UNBOUNDED})
#define LOWER_TRIANGLE ((band){0, UNBOUNDED})
#define UPPER_TRIANGLE ((band){-UNBOUNDED, 0})

static inline band band_transposed(band of) {
    return (band){-of.highest, -of.lowest};
}

/* As seen from a window that starts at (row, column). */
static inline band band_from(band of, int64_t row, int64_t column) {
    return (band){of.lowest + column - row, of.highest + column - row};
}

static inline bool band_covers(band of, int64_t rows, int64_t columns) {
    return of.lowest <= 1 - columns && of.highest >= rows - 1;
}

/* From `first` up to but not including `end`, which is never the smaller. */
typedef struct range {
    int64_t first;
    int64_t end;
} range;

/* Those of `rows` rows in which any of `columns` columns, starting at `column`, meets the band. */
static inline range band_rows(band of, int64_t rows, int64_t column, int64_t columns) {
    int64_t first = clamp_i64(column + of.lowest, 0, rows);
    return (range){first, clamp_i64(column + columns + of.highest, first, rows)};
}

#endif
