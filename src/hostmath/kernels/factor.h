/* Cholesky within the cache.
 *
 * It looks left, TILE_COLUMNS columns at a time, so each element is written once. The tile that
 * holds the diagonal is updated and factored in registers, and those below it are triangular
 * solves. It stops at the first bad pivot. */
#ifndef INGOT_HOSTMATH_KERNELS_FACTOR_H
#define INGOT_HOSTMATH_KERNELS_FACTOR_H

#include "hostmath/kernels/substitute.h"
#include "hostmath/kernels/triangle.h"

#define SQUARE_VECTORS (TILE_COLUMNS > LANES ? TILE_COLUMNS / LANES : 1)

/* The TILE_COLUMNS columns from `first` on. */
typedef struct column_block {
    real *a;
    int64_t step;
    int64_t first;
    int64_t count; /* of those that exist */

} column_block;

/* The columns from row `top` down, less what the earlier columns contribute. */
INLINE void reduce_tile(int vectors, const column_block *block, int64_t top, tile columns) {
    const real *a = block->a;
    int64_t step = block->step;
    sum_terms((tile_shape){vectors, TILE_COLUMNS, false},
              (tile_terms){.a = a + top,
                           .a_step = step,
                           .b = a + block->first,
                           .b_row_stride = step,
                           .b_column_stride = 1,
                           .b_columns = TILE_COLUMNS},
              block->first, columns);
    UNROLLED
    for (int j = 0; j < TILE_COLUMNS; j++) {
        const real *given = a + top + ((block->first + j) * step);
        UNROLLED
        for (int64_t i = j / LANES; i < vectors; i++) {
            columns[j][i] = (j < block->count ? load(given + (i * LANES)) : ZERO) - columns[j][i];
        }
    }
}

/* Lanes above the diagonal are computed too, and mean nothing. Each pivot waits for the last, so
 * that chain is also computed in scalars, which spares it the shuffles. Returns the status. */
INLINE int64_t factor_top(int vectors, const column_block *block) {
    int64_t top = vector_start(block->first);
    int64_t lane = TILE_COLUMNS < LANES ? block->first - top : 0;
    real *column = block->a + top + (block->first * block->step);
    tile columns;
    reduce_tile(vectors, block, top, columns);
    real pivot = spread(columns[0][0], lane)[0];
    UNROLLED
    for (int j = 0; j < TILE_COLUMNS; j++, column += block->step) {
        if (j == block->count) {
            break;
        }
        if (!(pivot > 0)) {
            return block->first + j + 1;
        }
        real root = square_root_one(pivot);
        if (j + 1 < TILE_COLUMNS) {
            int64_t next = (j + 1) / LANES;
            real beside = spread(columns[j][next], lane + ((j + 1) % LANES))[0] / root;
            real corner = spread(columns[j + 1][next], lane + ((j + 1) % LANES))[0];
            pivot = multiply_add_one(-beside, beside, corner);
        }
        UNROLLED
        for (int64_t i = j / LANES; i < SQUARE_VECTORS; i++) {
            columns[j][i] /= root;
        }

        UNROLLED
        for (int64_t i = j / LANES; i < vectors; i++) {
            columns[j][i] = i < SQUARE_VECTORS ? columns[j][i] : columns[j][i] * (1 / root);
            store(column + (i * LANES), columns[j][i]);
        }
        UNROLLED
        for (int later = j + 1; later < TILE_COLUMNS; later++) {
            vector weight = spread(columns[j][later / LANES], lane + (later % LANES));
            UNROLLED
            for (int64_t i = later / LANES; i < vectors; i++) {
                columns[later][i] = multiply_add(-columns[j][i], weight, columns[later][i]);
            }
        }
        column[lane + j] = root;
    }
    return 0;
}

INLINE void factor_below(int vectors, const column_block *block, int64_t row) {
    substitution system = {block->a, 1, block->step, block->a + row, block->step};
    solve_tile(vectors, system, block->first, TILE_COLUMNS, 1,
               (triangle_form){.diagonal_of_roots = true});
}

/* A tile of one vector has too few sums to hide their latency, so four vectors go as two and two.
 */
KERNEL int64_t factor_packed(real *a, int64_t order, int64_t step) {
    for (int64_t first = 0; first < order; first += TILE_COLUMNS) {
        column_block block = {a, step, first, min_i64(TILE_COLUMNS, order - first)};
        int64_t row = vector_start(first);

        int64_t status = 0;
        if (SQUARE_VECTORS > 1 || order - row <= LANES) {
            status = factor_top(SQUARE_VECTORS, &block);
            row += SQUARE_VECTORS * LANES;
        } else if (divide_up(order - row, LANES) % 3 == 0) {
            status = factor_top(3, &block);
            row += 3 * LANES;
        } else {
            status = factor_top(2, &block);
            row += 2 * LANES;
        }
        if (status != 0) {
            return status;
        }
        for (; order - row > 2 * LANES; row += TILE_ROWS) {
            factor_below(3, &block, row);
        }
        if (order - row > LANES) {
            factor_below(2, &block, row);
        } else if (SQUARE_VECTORS > 1 && order > row) {
            factor_below(1, &block, row);
        }
    }
    return 0;
}

KERNEL int64_t factor(const view *a, const view *result, void *scratch, int64_t step) {
    if (a->row_stride == 1) {
        move_triangle(true, false, a, scratch, step);
    } else if (a->column_stride == 1) {
        move_triangle(true, true, a, scratch, step);
    } else {
        pack_scattered(a, LOWER_TRIANGLE, &(panels){scratch, step, TILE_ROWS});
    }
    int64_t status = factor_packed(scratch, a->rows, step);
    if (result->row_stride == 1) {
        move_triangle(false, false, result, scratch, step);
    } else if (result->column_stride == 1) {
        move_triangle(false, true, result, scratch, step);
    } else {
        update_scattered((scaling){1, 0}, scratch, step, result, LOWER_TRIANGLE);
    }
    return status;
}

#endif
