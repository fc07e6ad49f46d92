/* From the kernels' layout back to the caller's, in the same three ways as pack.h. */
#ifndef INGOT_HOSTMATH_KERNELS_UNPACK_H
#define INGOT_HOSTMATH_KERNELS_UNPACK_H

#include "hostmath/kernels/pack.h"

typedef struct scaling {
    real alpha;
    real beta;
} scaling;

/* Some lanes of alpha value + beta old. */
INLINE vector updated(ingot_type type, scaling by, vector value, const void *old, int64_t index,
                      range lanes) {
    if (by.beta == 0) {
        return value * by.alpha;
    }
    vector was = lanes.end - lanes.first == LANES
                     ? read_vector(type, old, index)
                     : read_lanes(type, old, index, lanes_between(lanes.first, lanes.end));
    return multiply_add(value, splat(by.alpha), was * by.beta);
}

INLINE void update_lanes(ingot_type type, scaling by, vector value, void *to, int64_t index,
                         range lanes) {
    write_lanes(type, to, index, lanes.first, lanes.end,
                updated(type, by, value, to, index, lanes));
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
        range whole = whole_squares(part, to.rows, to.columns, row);
        for (int64_t column = vector_start(columns.first); column < columns.end; column += LANES) {
            view square = square_at(to, row, column);
            band inside = band_from(part, row, column);
            const real *source = from + row + (column * step);
            if (column >= whole.first && column < whole.end) {
                unpack_square(true, source, step, square, EVERYTHING);
            } else {
                unpack_square(false, source, step, square, inside);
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
                result = multiply_add_one(from[row], by.alpha, old);
            }
            write_element(type, to.data, index, result);
        }
    }
}

/* A column's last vector overlaps the one before, which a copy can afford. */
KERNEL void copy_to_columns(const real *from, int64_t step, const view *to, band part) {
    const view into = *to;
    for (int64_t column = 0; column < into.columns; column++) {
        range rows = band_rows(part, into.rows, column, 1);
        const real *source = from + (column * step) + rows.first;
        real *target = (real *)into.data + (column * into.column_stride) + rows.first;
        int64_t last = rows.end - rows.first - LANES;
        if (last < 0) {
            lane_set lanes = lanes_between(0, rows.end - rows.first);
            store_lanes(target, lanes, load_lanes(source, lanes));
            continue;
        }
        for (int64_t row = 0; row < last; row += LANES) {
            store(target + row, load(source + row));
        }
        store(target + last, load(source + last));
    }
}

KERNEL void copy_to_rows(const real *from, int64_t step, const view *to, band part) {
    view into = {to->data, to->rows, to->columns, to->row_stride, 1, NATIVE};
    unpack_by_squares(from, step, into, part);
}

KERNEL void update_columns(scaling by, const real *from, int64_t step, const view *to, band part) {
    WITH_TYPE(to->type, unpack_by_columns, by, from, step, *to, part);
}

KERNEL void update_scattered(scaling by, const real *from, int64_t step, const view *to,
                             band part) {
    WITH_TYPE(to->type, unpack_by_elements, by, from, step, *to, part);
}

KERNEL void unpack(double alpha, const void *from, int64_t step, double beta, const view *to,
                   band part) {
    scaling by = {(real)alpha, (real)beta};
    bool is_copy = to->type == NATIVE && alpha == 1 && beta == 0;
    if (is_copy && to->row_stride == 1) {
        copy_to_columns(from, step, to, part);
    } else if (is_copy && to->column_stride == 1 && to->columns > 1) {
        copy_to_rows(from, step, to, part);
    } else if (to->row_stride == 1) {
        update_columns(by, from, step, to, part);
    } else {
        update_scattered(by, from, step, to, part);
    }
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
