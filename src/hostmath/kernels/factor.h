/* Cholesky within the cache.
 *
 * It looks left, TILE_COLUMNS columns at a time, so each element is written once: the square on
 * the diagonal is updated and factored in registers, and the tiles below it are triangular solves.
 * A bad pivot leaves 0 or NaN on the diagonal and only spoils what comes after it. */
#ifndef INGOT_HOSTMATH_KERNELS_FACTOR_H
#define INGOT_HOSTMATH_KERNELS_FACTOR_H

#include "hostmath/kernels/substitute.h"

#define SQUARE_VECTORS (TILE_COLUMNS > LANES ? TILE_COLUMNS / LANES : 1)

/* Factors `count` columns from `first` on, in the vectors that hold their diagonal. Lanes above
 * the diagonal are computed too, and mean nothing. Returns the status. */
INLINE int64_t factor_square(real *a, int64_t step, int64_t first, int64_t count,
                             real reciprocals[TILE_COLUMNS]) {
    int64_t top = vector_start(first);
    int64_t lane = TILE_COLUMNS < LANES ? first - top : 0;
    real *square = a + top + (first * step);
    tile columns;
    sum_terms((tile_shape){SQUARE_VECTORS, TILE_COLUMNS, false},
              (tile_terms){.depth = first,
                           .a = a + top,
                           .a_step = step,
                           .b = a + first,
                           .b_row_stride = step,
                           .b_column_stride = 1,
                           .b_columns = TILE_COLUMNS},
              columns);
    UNROLLED
    for (int j = 0; j < TILE_COLUMNS; j++) {
        UNROLLED
        for (int i = j / LANES; i < SQUARE_VECTORS; i++) {
            vector given = j < count ? load(square + (j * step) + (i * LANES)) : ZERO;
            columns[j][i] = given - columns[j][i];
        }
    }
    UNROLLED
    for (int j = 0; j < TILE_COLUMNS; j++) {
        if (j == count) {
            break;
        }
        vector root = square_root(spread(columns[j][j / LANES], lane + (j % LANES)));
        if (!(root[0] > 0)) {
            return first + j + 1;
        }
        UNROLLED
        for (int i = j / LANES; i < SQUARE_VECTORS; i++) {
            columns[j][i] /= root;
            store(square + (j * step) + (i * LANES), columns[j][i]);
        }
        square[(j * step) + lane + j] = root[0];
        reciprocals[j] = 1 / root[0];
        UNROLLED
        for (int later = j + 1; later < TILE_COLUMNS; later++) {
            vector weight = spread(columns[j][later / LANES], lane + (later % LANES));
            UNROLLED
            for (int i = later / LANES; i < SQUARE_VECTORS; i++) {
                columns[later][i] = multiply_add(-columns[j][i], weight, columns[later][i]);
            }
        }
    }
    return 0;
}

/* The reciprocal of a square root cannot overflow, so here it may stand in for a division. */
INLINE void factor_below(int vectors, real *a, int64_t step, int64_t row, int64_t first,
                         const real *reciprocals) {
    substitution system = {a, 1, step, a + row, step};
    solve_tile(vectors, system, first, TILE_COLUMNS, 1, MULTIPLY_BY_RECIPROCALS, reciprocals);
}

KERNEL int64_t factor(void *a, int64_t order, int64_t step) {
    for (int64_t first = 0; first < order; first += TILE_COLUMNS) {
        real reciprocals[TILE_COLUMNS] = {0};
        int64_t count = min_i64(TILE_COLUMNS, order - first);
        int64_t status = factor_square(a, step, first, count, reciprocals);
        if (status != 0) {
            return status;
        }
        int64_t row = vector_start(first) + (SQUARE_VECTORS * LANES);
        for (; order - row > 2 * LANES; row += TILE_ROWS) {
            factor_below(3, a, step, row, first, reciprocals);
        }
        if (order - row > LANES) {
            factor_below(2, a, step, row, first, reciprocals);
        } else if (order > row) {
            factor_below(1, a, step, row, first, reciprocals);
        }
    }
    return 0;
}

/* One matrix to a lane: the textbook algorithm, with vectors for numbers. */

/* `count` elements of a column, from `row` down, less what the earlier columns contribute. */
INLINE void reduce_in_lanes(int count, const vector *a, int64_t step, int64_t row, int64_t column,
                            vector *rest) {
    UNROLLED
    for (int i = 0; i < count; i++) {
        rest[i] = a[row + i + (column * step)];
    }
    for (const vector *earlier = a; earlier < a + (column * step); earlier += step) {
        UNROLLED
        for (int i = 0; i < count; i++) {
            rest[i] = multiply_add(-earlier[row + i], earlier[column], rest[i]);
        }
    }
}

INLINE void finish_in_lanes(int count, vector *a, int64_t step, int64_t row, int64_t column,
                            vector reciprocal) {
    vector rest[CHAINS];
    reduce_in_lanes(count, a, step, row, column, rest);
    UNROLLED
    for (int i = 0; i < count; i++) {
        a[row + i + (column * step)] = rest[i] * reciprocal;
    }
}

KERNEL void factor_lanes(void *matrices, int64_t order, int64_t step, int32_t *statuses,
                         int64_t count) {
    vector *a = matrices;
    /* A comparison gives -1 in each lane where it holds. */
    integers sound = ZERO < 1;
    integers good_pivots = {0};
    for (int64_t column = 0; column < order; column++) {
        vector pivot;
        reduce_in_lanes(1, a, step, column, column, &pivot);
        sound &= pivot > 0;
        good_pivots -= sound;
        a[column * (step + 1)] = square_root(pivot);
        vector reciprocal = 1 / a[column * (step + 1)];
        int64_t row = column + 1;
        for (; order - row >= CHAINS; row += CHAINS) {
            finish_in_lanes(CHAINS, a, step, row, column, reciprocal);
        }
        for (; order - row >= 3; row += 3) {
            finish_in_lanes(3, a, step, row, column, reciprocal);
        }
        for (; row < order; row++) {
            finish_in_lanes(1, a, step, row, column, reciprocal);
        }
    }
    for (int64_t lane = 0; lane < count; lane++) {
        statuses[lane] = sound[lane] ? 0 : (int32_t)good_pivots[lane] + 1;
    }
}

#endif
