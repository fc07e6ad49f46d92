/* From the caller's layout to the kernels'. Contiguous columns move a vector at a time,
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

INLINE void pack_by_columns(ingot_type type, view from, band part, real *to, int64_t step) {
    for (int64_t column = 0; column < from.columns; column++, to += step) {
        range rows = band_rows(part, from.rows, column, 1);
        int64_t start = column * from.column_stride;
        int64_t row = vector_start(rows.first);
        if (row < rows.first) {
            range lanes = lanes_of(rows, row);
            store(to + row,
                  read_lanes(type, from.data, start + row, lanes_between(lanes.first, lanes.end)));
            row += LANES;
        }
        for (; row + LANES <= rows.end; row += LANES) {
            store(to + row, read_vector(type, from.data, start + row));
        }
        if (row < rows.end) {
            store(to + row,
                  read_lanes(type, from.data, start + row, lanes_between(0, rows.end - row)));
        }
    }
}

/* Columns are short here and far apart, so the hardware does not see them coming. */
INLINE void pack_whole_columns(ingot_type type, view from, panels to) {
    enum { COLUMNS_AHEAD = 4 };
    int64_t bytes = element_bytes(type);
    int64_t ahead = COLUMNS_AHEAD * from.column_stride * bytes;
    lane_set last_lanes = lanes_between(0, from.rows & (LANES - 1));
    for (int64_t column = 0; column < from.columns; column++) {
        const char *source = from.data + (column * from.column_stride * bytes);
        real *target = (real *)to.data + (column * to.step);
        int64_t left = from.rows;
        for (; left >= TILE_ROWS; left -= TILE_ROWS) {
            UNROLLED
            for (int64_t i = 0; i < TILE_ROWS; i += LANES) {
                if (i * bytes % 64 == 0) {
                    prefetch(source, ahead + (i * bytes));
                }
                store(target + i, read_vector(type, source, i));
            }
            source += TILE_ROWS * bytes;
            target += to.panel_stride;
        }
        UNROLLED
        for (int64_t i = 0; i < TILE_ROWS; i += LANES) {
            if (i < left) {
                store(target + i, left - i >= LANES ? read_vector(type, source, i)
                                                    : read_lanes(type, source, i, last_lanes));
            }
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

/* The columns at which a square in the strip from `row` down is cut by neither edge nor band. */
INLINE range whole_squares(band part, int64_t rows, int64_t columns, int64_t row) {
    int64_t end = min_i64(columns - LANES, row - part.lowest - LANES + 1) + 1;
    return (range){row + LANES - 1 - part.highest, rows - row >= LANES ? end : -UNBOUNDED};
}

/* A whole square. Native rows are loaded in blocks, which does half of the transpose. */
INLINE void pack_whole_square(ingot_type type, const char *from, int64_t stride, real *to,
                              int64_t step) {
    if (type != NATIVE) {
        pack_square(type, true, (view){(char *)from, LANES, LANES, stride, 1, type}, EVERYTHING, to,
                    step);
        return;
    }
    UNROLLED
    for (int64_t column = 0; column < LANES; column += BLOCK_LANES) {
        vector rows[BLOCK_LANES];
        UNROLLED
        for (int64_t i = 0; i < BLOCK_LANES; i++) {
            const real *places[BLOCKS];
            UNROLLED
            for (int64_t block = 0; block < BLOCKS; block++) {
                places[block] =
                    (const real *)from + ((i + (block * BLOCK_LANES)) * stride) + column;
            }
            rows[i] = load_blocks(places);
        }
        transpose_blocks(rows);
        UNROLLED
        for (int64_t j = 0; j < BLOCK_LANES; j++, to += step) {
            store(to, rows[j]);
        }
    }
}

/* A block's rows are short and far apart, so the hardware does not see the next ones coming. */
INLINE void pack_whole_squares(ingot_type type, const char *from, int64_t stride, int64_t count,
                               real *to, int64_t step) {
    const int64_t bytes = element_bytes(type);
    const bool is_far = stride * bytes > 512;
    ROLLED
    for (int64_t i = 0; i < count; i++, from += LANES * bytes, to += LANES * step) {
        if (is_far && i * LANES * bytes % 64 == 0) {
            UNROLLED
            for (int64_t row = LANES; row < 2 * LANES; row++) {
                prefetch_to_level2(from, row * stride * bytes);
            }
        }
        pack_whole_square(type, from, stride, to, step);
    }
}

KERNEL void pack_run_of_squares(ingot_type type, const char *from, int64_t stride, int64_t count,
                                real *to, int64_t step) {
    (void)type;
    WITH_TYPE(type, pack_whole_squares, from, stride, count, to, step);
}

INLINE void pack_cut_square(ingot_type type, const view *from, int64_t row, int64_t column,
                            const band *part, real *to, int64_t step) {
    view square = square_at(
        (view){from->data, from->rows, from->columns, from->row_stride, 1, type}, row, column);
    band inside = band_from(*part, row, column);
    if (type != NATIVE || band_covers(inside, square.rows, square.columns)) {
        pack_square(type, false, square, EVERYTHING, to, step);
    } else {
        pack_square(type, false, square, inside, to, step);
    }
}

KERNEL void pack_edge_square(const view *from, int64_t row, int64_t column, const band *part,
                             real *to, int64_t step) {
    WITH_TYPE(from->type, pack_cut_square, from, row, column, part, to, step);
}

KERNEL void pack_rows(const view *from, band part, const panels *to) {
    for (int64_t row = 0; row < from->rows; row += LANES) {
        range columns = band_rows(band_transposed(part), from->columns, row, LANES);
        range whole = whole_squares(part, from->rows, from->columns, row);
        real *strip = panel_element(*to, row, 0);
        for (int64_t column = vector_start(columns.first), count = 0; column < columns.end;
             column += count * LANES) {
            real *target = strip + (column * to->step);
            if (column >= whole.first && column < whole.end) {
                count = (whole.end - column + LANES - 1) / LANES;
                pack_run_of_squares(from->type, element_at(*from, row, column), from->row_stride,
                                    count, target, to->step);
            } else {
                count = 1;
                pack_edge_square(from, row, column, &part, target, to->step);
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

KERNEL void pack_plain_columns(const view *from, const panels *to) {
    WITH_TYPE(from->type, pack_whole_columns, *from, *to);
}

KERNEL void pack_band_columns(const view *from, band part, const panels *to) {
    pack_by_columns(NATIVE, *from, part, to->data, to->step);
}

KERNEL void pack_scattered(const view *from, band part, const panels *to) {
    WITH_TYPE(from->type, pack_by_elements, *from, part, *to);
}

KERNEL void pack(const view *from, band part, const panels *to) {
    if (from->row_stride == 1 && band_covers(part, from->rows, from->columns)) {
        pack_plain_columns(from, to);
    } else if (from->row_stride == 1) {
        pack_band_columns(from, part, to);
    } else if (from->column_stride == 1 && from->columns > 1) {
        pack_rows(from, part, to);
    } else {
        pack_scattered(from, part, to);
    }
}

#endif
