/* Triangular solves within the cache. An upper triangle is a lower one walked backward. */
#ifndef INGOT_HOSTMATH_KERNELS_SUBSTITUTE_H
#define INGOT_HOSTMATH_KERNELS_SUBSTITUTE_H

#include "hostmath/kernels/tile.h"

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

INLINE void apply_pivot(int vectors, triangle_form form, substitution system, int64_t index,
                        vector *values) {
    if (form.diagonal_of_roots) {
        real reciprocal = 1 / coefficient(system, index, index);
        UNROLLED
        for (int i = 0; i < vectors; i++) {
            values[i] *= reciprocal;
        }
    } else if (!form.unit_diagonal) {
        UNROLLED
        for (int i = 0; i < vectors; i++) {
            values[i] /= coefficient(system, index, index);
        }
    }
}

/* Finds `count` unknowns from `first` on, each `vectors` vectors of right-hand sides. What the
 * earlier unknowns contribute is a tile of a product; the rest is substitution in registers. */
INLINE void solve_tile(int vectors, substitution system, int64_t first, int64_t count, real alpha,
                       triangle_form form) {
    tile sums;
    sum_terms((tile_shape){vectors, TILE_COLUMNS, false},
              (tile_terms){.a = system.x,
                           .a_step = system.x_step,
                           .b = system.a + (first * system.row_stride),
                           .b_row_stride = system.column_stride,
                           .b_column_stride = system.row_stride,
                           .b_columns = count},
              first, sums);
    system.a += first * (system.row_stride + system.column_stride);
    UNROLLED
    for (int j = 0; j < TILE_COLUMNS; j++) {
        if (j >= count) {
            continue;
        }
        real *x = system.x + ((first + j) * system.x_step);
        UNROLLED
        for (int i = 0; i < vectors; i++) {
            vector value = multiply_add(load(x + (i * LANES)), splat(alpha), -sums[j][i]);
            UNROLLED
            for (int known = 0; known < j; known++) {
                value = multiply_add(-sums[known][i], splat(coefficient(system, j, known)), value);
            }
            sums[j][i] = value;
        }
        apply_pivot(vectors, form, system, j, sums[j]);
        UNROLLED
        for (int i = 0; i < vectors; i++) {
            store(x + (i * LANES), sums[j][i]);
        }
    }
}

INLINE void solve_vectors(int vectors, triangle_form form, const view *a, real alpha, real *x) {
    substitution system = substitution_of(form.upper, a, 0, a->rows, x, TILE_ROWS);

    for (int64_t first = 0; first < a->rows; first += TILE_COLUMNS) {
        solve_tile(vectors, system, first, min_i64(TILE_COLUMNS, a->rows - first), alpha, form);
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

#endif
