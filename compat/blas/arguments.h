/* The standard's arguments, as views. Options have CBLAS's values, whatever the interface. */
#ifndef INGOT_BLAS_ARGUMENTS_H
#define INGOT_BLAS_ARGUMENTS_H

#include "routine.h"

#include <ingot/linalg.h>

enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, CONJUGATE_TRANSPOSE = 113 };

/* A matrix as the caller gives it. */
typedef struct stored {
    const void *data;
    int leading;
} stored;

typedef struct strided {
    const void *data;
    int increment;
} strided;

/* Fortran's letters, in either case. Any other gives 0, which no check accepts. */
static inline int option_of(char letter, char first, int first_value, char second) {
    int capital = letter & ~0x20;
    return capital == first ? first_value : capital == second ? first_value + 1 : 0;
}

static inline int transpose_of(char letter) {
    return letter == 'C' || letter == 'c' ? CONJUGATE_TRANSPOSE
                                          : option_of(letter, 'N', INGOT_NO_TRANSPOSE, 'T');
}

static inline int triangle_of(char letter) {
    return option_of(letter, 'U', INGOT_UPPER, 'L');
}

static inline int diagonal_of(char letter) {
    return option_of(letter, 'N', INGOT_NON_UNIT, 'U');
}

static inline int side_of(char letter) {
    return option_of(letter, 'L', INGOT_LEFT, 'R');
}

static inline bool is_layout(int value) {
    return value == ROW_MAJOR || value == COLUMN_MAJOR;
}

static inline bool is_transpose(int value) {
    return value >= INGOT_NO_TRANSPOSE && value <= CONJUGATE_TRANSPOSE;
}

static inline bool is_triangle(int value) {
    return value == INGOT_UPPER || value == INGOT_LOWER;
}

static inline bool is_diagonal(int value) {
    return value == INGOT_NON_UNIT || value == INGOT_UNIT;
}

static inline bool is_side(int value) {
    return value == INGOT_LEFT || value == INGOT_RIGHT;
}

/* Whether op(A) has contiguous rows. */
static inline bool lies_by_rows(int layout, int transpose) {
    return (layout == ROW_MAJOR) == (transpose == INGOT_NO_TRANSPOSE);
}

/* Whether that triangle, or its transpose if it is the upper one, has contiguous rows. */
static inline bool lower_lies_by_rows(int layout, int triangle) {
    return (layout == ROW_MAJOR) == (triangle == INGOT_LOWER);
}

/* `rows` and `columns` are those of op(A), here and below. */
static inline bool has_room(bool by_rows, stored matrix, int rows, int columns) {
    return matrix.leading >= 1 && matrix.leading >= (by_rows ? columns : rows);
}

static inline ingot_matrix matrix_of(const routine *self, bool by_rows, stored matrix, int rows,
                                     int columns) {
    return (ingot_matrix){.data = (void *)matrix.data,
                          .type = self->type,
                          .rows = rows,
                          .columns = columns,
                          .batch = 1,
                          .row_stride = by_rows ? matrix.leading : 1,
                          .column_stride = by_rows ? 1 : matrix.leading};
}

static inline int64_t bytes_of(const routine *self) {
    return self->type == INGOT_F64 ? 8 : 4;
}

/* With a negative increment the first element is the last in memory. */
static inline ingot_matrix vector_of(const routine *self, strided vector, int length) {
    int64_t first = vector.increment < 0 ? (1 - (int64_t)length) * vector.increment : 0;
    const char *data = (const char *)vector.data + (first * bytes_of(self));
    return matrix_of(self, true, (stored){data, vector.increment}, length, 1);
}

#endif
