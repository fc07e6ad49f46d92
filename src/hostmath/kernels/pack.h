/* Between the caller's layout and the kernels'. Contiguous columns move a vector at a time,
 * contiguous rows a square at a time through a transpose in registers, and the rest by elements. */
#ifndef INGOT_HOSTMATH_KERNELS_PACK_H
#define INGOT_HOSTMATH_KERNELS_PACK_H

#include "hostmath/kernels/elements.h"

INLINE int64_t vector_start(int64_t row) {
    return row & -LANES;
}

/* The lanes that a range of rows has in the vector that starts at `row`. */
INLINE range lanes_of(range rows, int64_t row) {
    return (range){max_i64(rows.first - row, 0), min_i64(rows.end - row, LANES)};
}

INLINE real *panel_element(panels of, int64_t row, int64_t column) {
    uint64_t panel = (uint64_t)row / TILE_ROWS;
    return (real *)of.data + ((int64_t)panel * (of.panel_stride - TILE_ROWS)) + row +
           (column * of.step);
}

INLINE void pack_by_columns(ingot_type type, view from, band part, panels to) {
    for (int64_t column = 0; column < from.columns; column++) {
        range rows = band_rows(part, from.rows, column, 1);
        int64_t start = column * from.column_stride;
        int64_t row = vector_start(rows.first);
        if (row < rows.first) {
            range lanes = lanes_of(rows, row);
            store(panel_element(to, row, column),
                  read_lanes(type, from.data, start + row, lanes_between(lanes.first, lanes.end)));
            row += LANES;
        }
        for (; row + LANES <= rows.end; row += LANES) {
            store(panel_element(to, row, column), read_vector(type, from.data, start + row));
        }
        if (row < rows.end) {
            store(panel_element(to, row, column),
                  read_lanes(type, from.data, start + row, lanes_between(0, rows.end - row)));
        }
    }
}

/* `from` and `part` are one square's, which is `whole` if neither cuts it short. */
INLINE void pack_square(ingot_type type, bool whole, view from, band part, real *to, int64_t step) {
    vector square[LANES];
    UNROLLED
    for (int64_t i = 0; i < LANES; i++) {
        range lanes = band_rows(band_transposed(part), from.columns, i, 1);
        square[i] = whole           ? read_vector(type, from.data, i * from.row_stride)
                    : i < from.rows ? read_lanes(type, from.data, i * from.row_stride,
                                                 lanes_between(lanes.first, lanes.end))
                                    : ZERO;
    }
    transpose(square);
    UNROLLED
    for (int64_t j = 0; j < LANES; j++) {
        if (whole || j < from.columns) {
            store(to + (j * step), square[j]);
        }
    }
}

INLINE view square_at(view of, int64_t row, int64_t column) {
    return window(of, row, column, min_i64(LANES, of.rows - row),
                  min_i64(LANES, of.columns - column));
}

INLINE void pack_by_squares(ingot_type type, view from, band part, panels to) {
    for (int64_t row = 0; row < from.rows; row += LANES) {
        range columns = band_rows(band_transposed(part), from.columns, row, LANES);
        for (int64_t column = vector_start(columns.first); column < columns.end; column += LANES) {
            view square = square_at(from, row, column);
            band inside = band_from(part, row, column);
            real *target = panel_element(to, row, column);
            if (!band_covers(inside, square.rows, square.columns)) {
                pack_square(type, false, square, inside, target, to.step);
            } else if (square.rows < LANES || square.columns < LANES) {
                pack_square(type, false, square, EVERYTHING, target, to.step);
            } else {
                pack_square(type, true, square, EVERYTHING, target, to.step);
            }
        }
    }
}

INLINE void pack_by_elements(ingot_type type, view from, band part, panels to) {
    for (int64_t row = 0; row < from.rows; row += LANES) {
        range columns = band_rows(band_transposed(part), from.columns, row, LANES);
        for (int64_t column = columns.first; column < columns.end; column++) {
            range lanes = lanes_of(band_rows(part, from.rows, column, 1), row);
            real *target = panel_element(to, row, column);
            store(target, ZERO);
            for (int64_t i = lanes.first; i < lanes.end; i++) {
                int64_t index = ((row + i) * from.row_stride) + (column * from.column_stride);
                target[i] = read_element(type, from.data, index);
            }
        }
    }
}

INLINE void pack_as(ingot_type type, view from, band part, panels to) {
    from.type = type;
    if (from.row_stride == 1) {
        pack_by_columns(type, from, part, to);
    } else if (from.column_stride == 1 && from.columns > 1) {
        pack_by_squares(type, from, part, to);
    } else {
        pack_by_elements(type, from, part, to);
    }
}

KERNEL void pack(const view *from, band part, const panels *to) {
    WITH_TYPE(from->type, pack_as, *from, part, *to);
}

/* Unpacking */

typedef struct scaling {
    real alpha;
    real beta;
} scaling;

/* Some lanes of to = alpha value + beta to. */
INLINE void update_lanes(ingot_type type, scaling by, vector value, void *to, int64_t index,
                         range lanes) {
    vector result = value * by.alpha;
    if (by.beta != 0) {
        vector old = lanes.end - lanes.first == LANES
                         ? read_vector(type, to, index)
                         : read_lanes(type, to, index, lanes_between(lanes.first, lanes.end));
        result = multiply_add(value, splat(by.alpha), old * by.beta);
    }
    write_lanes(type, to, index, lanes.first, lanes.end, result);
}

INLINE void unpack_by_columns(ingot_type type, scaling by, const real *from, int64_t step, view to,
                              band part) {
    for (int64_t column = 0; column < to.columns; column++, from += step) {
        range rows = band_rows(part, to.rows, column, 1);
        int64_t start = column * to.column_stride;
        int64_t row = vector_start(rows.first);
        if (row < rows.first) {
            range lanes = lanes_of(rows, row);
            update_lanes(type, by, load_lanes(from + row, lanes_between(lanes.first, lanes.end)),
                         to.data, start + row, lanes);
            row += LANES;
        }
        for (; row + LANES <= rows.end; row += LANES) {
            update_lanes(type, by, load(from + row), to.data, start + row, (range){0, LANES});
        }
        if (row < rows.end) {
            update_lanes(type, by, load_lanes(from + row, lanes_between(0, rows.end - row)),
                         to.data, start + row, (range){0, rows.end - row});
        }
    }
}

/* A plain copy to a native view, which is what solves and factors need. */
INLINE void unpack_square(bool whole, const real *from, int64_t step, view to, band part) {
    vector square[LANES];
    lane_set rows = lanes_between(0, to.rows);
    UNROLLED
    for (int64_t j = 0; j < LANES; j++) {
        square[j] = whole            ? load(from + (j * step))
                    : j < to.columns ? load_lanes(from + (j * step), rows)
                                     : ZERO;
    }
    transpose(square);
    UNROLLED
    for (int64_t i = 0; i < LANES; i++) {
        range lanes = band_rows(band_transposed(part), to.columns, i, 1);
        if (whole) {
            store((real *)to.data + (i * to.row_stride), square[i]);
        } else if (i < to.rows) {
            store_lanes((real *)to.data + (i * to.row_stride),
                        lanes_between(lanes.first, lanes.end), square[i]);
        }
    }
}

INLINE void unpack_by_squares(const real *from, int64_t step, view to, band part) {
    for (int64_t row = 0; row < to.rows; row += LANES) {
        range columns = band_rows(band_transposed(part), to.columns, row, LANES);
        for (int64_t column = vector_start(columns.first); column < columns.end; column += LANES) {
            view square = square_at(to, row, column);
            band inside = band_from(part, row, column);
            const real *source = from + row + (column * step);
            if (!band_covers(inside, square.rows, square.columns)) {
                unpack_square(false, source, step, square, inside);
            } else if (square.rows < LANES || square.columns < LANES) {
                unpack_square(false, source, step, square, EVERYTHING);
            } else {
                unpack_square(true, source, step, square, EVERYTHING);
            }
        }
    }
}

INLINE void unpack_by_elements(ingot_type type, scaling by, const real *from, int64_t step, view to,
                               band part) {
    for (int64_t column = 0; column < to.columns; column++, from += step) {
        range rows = band_rows(part, to.rows, column, 1);
        for (int64_t row = rows.first; row < rows.end; row++) {
            int64_t index = (row * to.row_stride) + (column * to.column_stride);
            real result = by.alpha * from[row];
            if (by.beta != 0) {
                real old = by.beta * read_element(type, to.data, index);
                result = multiply_add(splat(from[row]), splat(by.alpha), splat(old))[0];
            }
            write_element(type, to.data, index, result);
        }
    }
}

INLINE void unpack_as(ingot_type type, scaling by, const real *from, int64_t step, view to,
                      band part) {
    to.type = type;
    bool is_copy = type == NATIVE && by.alpha == 1 && by.beta == 0;
    if (to.row_stride == 1) {
        unpack_by_columns(type, by, from, step, to, part);
    } else if (is_copy && to.column_stride == 1 && to.columns > 1) {
        unpack_by_squares(from, step, to, part);
    } else {
        unpack_by_elements(type, by, from, step, to, part);
    }
}

KERNEL void unpack(double alpha, const void *from, int64_t step, double beta, const view *to,
                   band part) {
    scaling by = {(real)alpha, (real)beta};
    WITH_TYPE(to->type, unpack_as, by, from, step, *to, part);
}

INLINE void scale_as(ingot_type type, real beta, view to, band part) {
    for (int64_t column = 0; column < to.columns; column++) {
        range rows = band_rows(part, to.rows, column, 1);
        for (int64_t row = rows.first; row < rows.end; row++) {
            int64_t index = (row * to.row_stride) + (column * to.column_stride);
            real result = beta == 0 ? 0 : beta * read_element(type, to.data, index);
            write_element(type, to.data, index, result);
        }
    }
}

KERNEL void scale(double beta, const view *to, band part) {
    WITH_TYPE(to->type, scale_as, (real)beta, *to, part);
}

#endif
