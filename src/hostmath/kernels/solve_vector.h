/* A triangular solve with one right-hand side, CHAINS unknowns at a time. To read A along its
 * lines, contiguous rows collect what the earlier unknowns contribute, and contiguous columns hand
 * it on to the later ones. */
#ifndef INGOT_HOSTMATH_KERNELS_SOLVE_VECTOR_H
#define INGOT_HOSTMATH_KERNELS_SOLVE_VECTOR_H

#include "hostmath/kernels/multiply_vector.h"
#include "hostmath/kernels/substitute.h"

/* Each unknown waits for the last, and scalars keep that wait the shortest. */
INLINE void solve_scalars(substitution system, int64_t order, triangle_form form) {
    real found[CHAINS];
    UNROLLED
    for (int i = 0; i < CHAINS; i++) {
        if (i >= order) {
            break;
        }
        real value = system.x[i * system.x_step];
        UNROLLED
        for (int known = 0; known < i; known++) {
            value = multiply_add_one(-coefficient(system, i, known), found[known], value);
        }
        found[i] = form.diagonal_of_roots ? value * (1 / coefficient(system, i, i))
                   : form.unit_diagonal   ? value
                                          : value / coefficient(system, i, i);
        system.x[i * system.x_step] = found[i];
    }
}

/* Only the last block may be short, and it has nothing to hand on. */
INLINE void solve_blocks(bool upper, bool by_columns, triangle_form form, view a, real *x) {
    const scaling subtract = {-1, 1};
    a = (view){
        a.data, a.rows, a.rows, by_columns ? 1 : a.row_stride, by_columns ? a.column_stride : 1,
        NATIVE};
    for (int64_t done = 0; done < a.rows; done += CHAINS) {
        int64_t count = min_i64(CHAINS, a.rows - done);
        int64_t left = a.rows - done - count;
        int64_t first = upper ? left : done;
        int64_t earlier = upper ? first + count : 0;
        int64_t later = upper ? 0 : first + count;
        if (!by_columns && done > 0) {
            multiply_by_rows(NATIVE, subtract, window(a, first, earlier, count, done), x + earlier,
                             x + first);
        }
        solve_scalars(substitution_of(upper, &a, first, count, x, 1), count, form);
        if (by_columns && left > 0) {
            add_long_columns(NATIVE, CHAINS, subtract, window(a, later, first, left, CHAINS),
                             x + first, x + later);
        }
    }
}

KERNEL void solve_vector(triangle_form form, const view *a, void *x) {
    bool by_columns = has_contiguous_columns(a);
    if (form.upper && by_columns) {
        solve_blocks(true, true, form, *a, x);
    } else if (form.upper) {
        solve_blocks(true, false, form, *a, x);
    } else if (by_columns) {
        solve_blocks(false, true, form, *a, x);
    } else {
        solve_blocks(false, false, form, *a, x);
    }
}

#endif
