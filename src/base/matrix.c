#include <ingot/matrix.h>

ingot_matrix ingot_strided(const void *data, ingot_type type, int64_t rows, int64_t columns,
                           int64_t row_stride, int64_t column_stride) {
    return (ingot_matrix){.data = (void *)data,
                          .type = type,
                          .rows = rows,
                          .columns = columns,
                          .batch = 1,
                          .row_stride = row_stride,
                          .column_stride = column_stride};
}

ingot_matrix ingot_row_major(const void *data, ingot_type type, int64_t rows, int64_t columns) {
    return ingot_strided(data, type, rows, columns, columns, 1);
}

ingot_matrix ingot_column_major(const void *data, ingot_type type, int64_t rows, int64_t columns) {
    return ingot_strided(data, type, rows, columns, 1, rows);
}

ingot_matrix ingot_vector(const void *data, ingot_type type, int64_t length) {
    return ingot_row_major(data, type, length, 1);
}

ingot_matrix ingot_batched(ingot_matrix matrix, int64_t count, int64_t stride) {
    matrix.batch = count;
    matrix.batch_stride = stride;
    return matrix;
}

ingot_matrix ingot_transposed(ingot_matrix matrix) {
    ingot_matrix result = matrix;
    result.rows = matrix.columns;
    result.columns = matrix.rows;
    result.row_stride = matrix.column_stride;
    result.column_stride = matrix.row_stride;
    return result;
}

static bool lies_inside(int64_t first, int64_t count, int64_t extent) {
    return first >= 0 && count >= 0 && first <= extent && count <= extent - first;
}

ingot_matrix ingot_window(ingot_matrix matrix, int64_t row, int64_t column, int64_t rows,
                          int64_t columns) {
    if (!lies_inside(row, rows, matrix.rows) || !lies_inside(column, columns, matrix.columns)) {
        matrix.rows = -1;
        matrix.columns = -1;
        return matrix;
    }
    /* Unsigned, because the view is not checked yet and its strides may be anything. */
    uint64_t elements = ((uint64_t)row * (uint64_t)matrix.row_stride) +
                        ((uint64_t)column * (uint64_t)matrix.column_stride);
    matrix.data =
        (void *)((uintptr_t)matrix.data + (elements * (uint64_t)ingot_type_size(matrix.type)));
    matrix.rows = rows;
    matrix.columns = columns;
    return matrix;
}
