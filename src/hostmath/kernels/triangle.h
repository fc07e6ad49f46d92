/* Copying a lower triangle to and from scratch. A small factor spends as long on this as on its
 * arithmetic, so the squares on the diagonal have masks that are constants. */
#ifndef INGOT_HOSTMATH_KERNELS_TRIANGLE_H
#define INGOT_HOSTMATH_KERNELS_TRIANGLE_H

#include "hostmath/kernels/elements.h"

/* A square of the lower triangle, between a caller's lines and the scratch's columns. It has `rows`
 * rows, and as many columns if it is on the diagonal. */
INLINE void move_square(bool inward, bool by_rows, bool diagonal, int64_t rows, real *lines,
                        int64_t line_stride, real *columns, int64_t step) {
    vector square[LANES];
    UNROLLED
    for (int64_t i = 0; !inward && i < LANES; i++) {
        square[i] = !diagonal || i < rows ? load(columns + (i * step)) : ZERO;
    }
    if (!inward && by_rows) {
        transpose(square);
    }
    UNROLLED
    for (int64_t i = 0; i < LANES; i++) {
        range lanes =
            by_rows ? (range){0, diagonal ? i + 1 : LANES} : (range){diagonal ? i : 0, rows};
        real *line = lines + (i * line_stride);
        if ((by_rows || diagonal) && i >= rows) {
            square[i] = ZERO;
        } else if (inward) {
            square[i] = lanes.end - lanes.first == LANES
                            ? load(line)
                            : load_lanes(line, lanes_between(lanes.first, lanes.end));
        } else {
            store_lanes(line, lanes_between(lanes.first, lanes.end), square[i]);
        }
    }
    if (inward && by_rows) {
        transpose(square);
    }
    UNROLLED
    for (int64_t i = 0; inward && i < LANES; i++) {
        store(columns + (i * step), square[i]);
    }
}

/* It follows the caller's lines, LANES of them at a time. */
INLINE void move_triangle(bool inward, bool by_rows, const view *matrix, real *scratch,
                          int64_t step) {
    const int64_t order = matrix->rows;
    const int64_t stride = by_rows ? matrix->row_stride : matrix->column_stride;
    real *lines = (real *)matrix->data;
    for (int64_t line = 0; line < order; line += LANES) {
        for (int64_t along = by_rows ? 0 : line; along < (by_rows ? line + 1 : order);
             along += LANES) {
            int64_t row = by_rows ? line : along;
            real *outside = lines + (line * stride) + along;
            real *inside = scratch + row + ((by_rows ? along : line) * step);
            if (order - row >= LANES && along != line) {
                move_square(inward, by_rows, false, LANES, outside, stride, inside, step);
            } else if (order - row >= LANES) {
                move_square(inward, by_rows, true, LANES, outside, stride, inside, step);
            } else {
                move_square(inward, by_rows, along == line, order - row, outside, stride, inside,
                            step);
            }
        }
    }
}

#endif
