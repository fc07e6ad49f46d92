/* A product as dot products, with the vectors along the sums. It suits a C with only a few columns,
 * when A lies by rows: nothing has to be transposed, and no lane is idle. */
#ifndef INGOT_HOSTMATH_KERNELS_MULTIPLY_DOTS_H
#define INGOT_HOSTMATH_KERNELS_MULTIPLY_DOTS_H

#include "hostmath/kernels/tile.h"

enum { DOT_ROWS = TILE_COLUMNS * TILE_VECTORS / 4, DOT_COLUMNS = 4 };

/* A tile that sticks out of C repeats C's last row or column. */
typedef struct dot_tile {
    const real *rows[DOT_ROWS];
    const real *columns[DOT_COLUMNS];
    vector sums[DOT_ROWS][DOT_COLUMNS];
} dot_tile;

INLINE void add_to_dots(dot_tile *dots, int64_t at, int64_t count) {
    lane_set lanes = lanes_between(0, count);
    vector rows[DOT_ROWS];
    UNROLLED
    for (int i = 0; i < DOT_ROWS; i++) {
        rows[i] = count == LANES ? load(dots->rows[i] + at) : load_lanes(dots->rows[i] + at, lanes);
    }
    UNROLLED
    for (int j = 0; j < DOT_COLUMNS; j++) {
        vector column =
            count == LANES ? load(dots->columns[j] + at) : load_lanes(dots->columns[j] + at, lanes);
        UNROLLED
        for (int i = 0; i < DOT_ROWS; i++) {
            dots->sums[i][j] = accumulate(rows[i], column, dots->sums[i][j]);
        }
    }
}

/* Gives the tile row after row. */
INLINE void sum_dots(const view *a, const view *b, int64_t row, int64_t column, real *totals) {
    enum { EACH = LANES < DOT_COLUMNS ? LANES : DOT_COLUMNS };
    dot_tile dots;
    UNROLLED
    for (int i = 0; i < DOT_ROWS * DOT_COLUMNS; i++) {
        dots.rows[i / DOT_COLUMNS] =
            (const real *)a->data + (min_i64(row + (i / DOT_COLUMNS), a->rows - 1) * a->row_stride);
        dots.columns[i % DOT_COLUMNS] =
            (const real *)b->data +
            (min_i64(column + (i % DOT_COLUMNS), b->columns - 1) * b->column_stride);
        dots.sums[i / DOT_COLUMNS][i % DOT_COLUMNS] = ZERO;
    }
    const int64_t depth = a->columns;
    int64_t at = 0;
    ROLLED
    for (; depth - at >= LANES; at += LANES) {
        add_to_dots(&dots, at, LANES);
    }
    if (at < depth) {
        add_to_dots(&dots, at, (depth - at) & (LANES - 1));
    }
    UNROLLED
    for (int i = 0; i < DOT_ROWS * DOT_COLUMNS; i += EACH) {
        store(totals + i, sum_each(EACH, &dots.sums[i / DOT_COLUMNS][i % DOT_COLUMNS]));
    }
}

KERNEL void multiply_dots(double alpha, const view *a, const view *b, double beta, const view *c) {
    scaling by = {(real)alpha, (real)beta};
    for (int64_t row = 0; row < c->rows; row += DOT_ROWS) {
        for (int64_t column = 0; column < c->columns; column += DOT_COLUMNS) {
            real totals[((int64_t)DOT_ROWS * DOT_COLUMNS) + LANES];
            sum_dots(a, b, row, column, totals);
            view part = window(*c, row, column, min_i64(DOT_ROWS, c->rows - row),
                               min_i64(DOT_COLUMNS, c->columns - column));
            unpack_by_elements(NATIVE, by, totals, DOT_COLUMNS, transposed(part), EVERYTHING);
        }
    }
}

#endif
