/* Triangular solves within the cache. An upper triangle is a lower one walked backward. */
#ifndef INGOT_HOSTMATH_KERNELS_SUBSTITUTE_H
#define INGOT_HOSTMATH_KERNELS_SUBSTITUTE_H

#include "hostmath/kernels/multiply.h"
#include "hostmath/kernels/multiply_vector.h"

/* A lower triangle, and the unknowns in the order in which they are found. */
typedef struct substitution {
    const real *a;
    int64_t row_stride;
    int64_t column_stride;
    real *x;
    int64_t x_step;
} substitution;

/* For the `order` unknowns from `first` on. */
INLINE substitution substitution_of(bool upper, const view *a, int64_t first, int64_t order,
                                    real *x, int64_t x_step) {
    int64_t start = upper ? first + order - 1 : first;
    int64_t direction = upper ? -1 : 1;
    return (substitution){(const real *)a->data + (start * (a->row_stride + a->column_stride)),
                          direction * a->row_stride, direction * a->column_stride,
                          x + (start * x_step), direction * x_step};
}

INLINE real coefficient(substitution of, int64_t row, int64_t column) {
    return of.a[(row * of.row_stride) + (column * of.column_stride)];
}

/* How the diagonal is applied. */
typedef enum pivoting { UNIT_PIVOTS, DIVIDE_BY_PIVOTS, MULTIPLY_BY_RECIPROCALS } pivoting;

/* Finds `count` unknowns from `first` on, each `vectors` vectors of right-hand sides. What the
 * earlier unknowns contribute is a tile of a product; the rest is substitution in registers. */
INLINE void solve_tile(int vectors, substitution system, int64_t first, int64_t count, real alpha,
                       pivoting pivots, const real *reciprocals) {
    tile sums;
    sum_terms((tile_shape){vectors, TILE_COLUMNS, false},
              (tile_terms){.depth = first,
                           .a = system.x,
                           .a_step = system.x_step,
                           .b = system.a + (first * system.row_stride),
                           .b_row_stride = system.column_stride,
                           .b_column_stride = system.row_stride,
                           .b_columns = count},
              sums);
    system.a += first * (system.row_stride + system.column_stride);
    UNROLLED
    for (int j = 0; j < TILE_COLUMNS; j++) {
        if (j >= count) {
            continue;
        }
        UNROLLED
        for (int i = 0; i < vectors; i++) {
            real *x = system.x + ((first + j) * system.x_step) + (i * LANES);
            vector value = multiply_add(load(x), splat(alpha), -sums[j][i]);
            UNROLLED
            for (int known = 0; known < j; known++) {
                value = multiply_add(-sums[known][i], splat(coefficient(system, j, known)), value);
            }
            if (pivots == DIVIDE_BY_PIVOTS) {
                value /= coefficient(system, j, j);
            } else if (pivots == MULTIPLY_BY_RECIPROCALS) {
                value *= reciprocals[j];
            }
            sums[j][i] = value;
            store(x, value);
        }
    }
}

INLINE void solve_vectors(int vectors, triangle_form form, const view *a, real alpha, real *x) {
    substitution system = substitution_of(form.upper, a, 0, a->rows, x, TILE_ROWS);
    pivoting pivots = form.unit_diagonal ? UNIT_PIVOTS : DIVIDE_BY_PIVOTS;
    for (int64_t first = 0; first < a->rows; first += TILE_COLUMNS) {
        solve_tile(vectors, system, first, min_i64(TILE_COLUMNS, a->rows - first), alpha, pivots,
                   NULL);
    }
}

KERNEL void solve_panel(triangle_form form, const view *a, double alpha, void *x, int64_t rows) {
    if (rows > 2 * LANES) {
        solve_vectors(3, form, a, (real)alpha, x);
    } else if (rows > LANES) {
        solve_vectors(2, form, a, (real)alpha, x);
    } else {
        solve_vectors(1, form, a, (real)alpha, x);
    }
}

/* One right-hand side */

enum { SCALAR_ORDER = 8 };

/* Each unknown waits for the last, and scalars keep that wait the shortest. */
INLINE void solve_scalars(substitution system, int64_t order, bool unit_diagonal) {
    real found[SCALAR_ORDER];
    UNROLLED
    for (int i = 0; i < SCALAR_ORDER; i++) {
        if (i >= order) {
            break;
        }
        real value = system.x[i * system.x_step];
        UNROLLED
        for (int known = 0; known < i; known++) {
            value -= coefficient(system, i, known) * found[known];
        }
        found[i] = unit_diagonal ? value : value / coefficient(system, i, i);
        system.x[i * system.x_step] = found[i];
    }
}

/* x[rows] -= A[rows, columns] x[columns] */
INLINE void eliminate(bool by_columns, const view *a, range rows, range columns, real *x) {
    if (rows.first == rows.end || columns.first == columns.end) {
        return;
    }
    view block = *a;
    block.type = NATIVE;
    block = window(block, rows.first, columns.first, rows.end - rows.first,
                   columns.end - columns.first);
    vector_product update = {-1, 1, block, x + columns.first, x + rows.first};
    if (by_columns) {
        multiply_columns(&update);
    } else {
        multiply_rows(&update);
    }
}

/* A few unknowns at a time. To read A along its lines, contiguous rows collect what the earlier
 * unknowns contribute, and contiguous columns hand it on to the later ones. */
KERNEL void solve_vector(triangle_form form, const view *a, void *x) {
    bool by_columns = has_contiguous_columns(a);
    int64_t order = a->rows;
    int64_t blocks = divide_up(order, SCALAR_ORDER);
    for (int64_t block = 0; block < blocks; block++) {
        int64_t first = (form.upper ? blocks - 1 - block : block) * SCALAR_ORDER;
        range these = {first, min_i64(first + SCALAR_ORDER, order)};
        range above = {0, these.first};
        range below = {these.end, order};
        if (!by_columns) {
            eliminate(false, a, these, form.upper ? below : above, x);
        }
        solve_scalars(substitution_of(form.upper, a, first, these.end - first, x, 1),
                      these.end - first, form.unit_diagonal);
        if (by_columns) {
            eliminate(true, a, form.upper ? above : below, these, x);
        }
    }
}

#endif
