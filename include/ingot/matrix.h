/* Views of matrices, and of batches of them. */
#ifndef INGOT_MATRIX_H
#define INGOT_MATRIX_H

#include <ingot/types.h>

/* Element (row, column) of matrix b is
 *
 *     data[b * batch_stride + row * row_stride + column * column_stride]
 *
 * A view is literal: an extent of 0 is empty, a stride of 0 repeats and a negative one runs
 * backward. It is checked when a command takes it. Its layout never changes. */
typedef struct ingot_matrix {
    void *data;
    ingot_type type;
    int64_t rows;
    int64_t columns;
    int64_t batch;
    int64_t row_stride;
    int64_t column_stride;
    int64_t batch_stride;
} ingot_matrix;

/* One matrix. */
INGOT_API ingot_matrix ingot_row_major(const void *data, ingot_type type, int64_t rows,
                                       int64_t columns);
INGOT_API ingot_matrix ingot_column_major(const void *data, ingot_type type, int64_t rows,
                                          int64_t columns);
INGOT_API ingot_matrix ingot_strided(const void *data, ingot_type type, int64_t rows,
                                     int64_t columns, int64_t row_stride, int64_t column_stride);

/* A vector is a matrix of one column. */
INGOT_API ingot_matrix ingot_vector(const void *data, ingot_type type, int64_t length);

/* `count` matrices like this one, `stride` elements apart. */
INGOT_API ingot_matrix ingot_batched(ingot_matrix matrix, int64_t count, int64_t stride);

INGOT_API ingot_matrix ingot_transposed(ingot_matrix matrix);

/* The block whose first element is (row, column), in each matrix of the batch. A block that does
 * not lie inside the matrix gives a view that every command refuses. */
INGOT_API ingot_matrix ingot_window(ingot_matrix matrix, int64_t row, int64_t column, int64_t rows,
                                    int64_t columns);

#endif
