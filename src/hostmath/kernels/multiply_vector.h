/* A matrix times a vector. Each element of A is used once, so the aim is to read A in a few long
 * runs, with eight independent sums in flight to hide the latency of the additions. */
#ifndef INGOT_HOSTMATH_KERNELS_MULTIPLY_VECTOR_H
#define INGOT_HOSTMATH_KERNELS_MULTIPLY_VECTOR_H

#include "hostmath/kernels/pack.h"

enum { CHAINS = 8 };

/* Contiguous columns: y is a weighted sum of them. */

/* For `vectors` vectors of y. With fewer than CHAINS, neighbouring columns go to different sums. */
INLINE void add_columns(ingot_type type, int vectors, bool ragged, scaling by, view a,
                        const real *x, real *y) {
    const int phases = CHAINS / vectors;
    lane_set lanes = lanes_between(0, ragged ? a.rows : LANES);
    vector sums[CHAINS];
    UNROLLED
    for (int i = 0; i < CHAINS; i++) {
        sums[i] = ZERO;
    }
    for (int64_t first = 0; first < a.columns; first += phases) {
        UNROLLED
        for (int i = 0; i < CHAINS; i++) {
            int64_t column = first + (i / vectors);
            int64_t index = (column * a.column_stride) + (i % vectors * LANES);
            if (column < a.columns) {
                vector terms = ragged ? read_lanes(type, a.data, index, lanes)
                                      : read_vector(type, a.data, index);
                sums[i] = multiply_add(terms, splat(x[column]), sums[i]);
            }
        }
    }
    UNROLLED
    for (int i = CHAINS - 1; i >= vectors; i--) {
        sums[(i - vectors) / 2 / vectors * vectors + i % vectors] += sums[i];
    }
    UNROLLED
    for (int i = 0; i < vectors; i++) {
        update_lanes(NATIVE, by, sums[i], y, i * LANES, (range){0, ragged ? a.rows : LANES});
    }
}

INLINE void sweep_columns(ingot_type type, scaling by, view a, const real *x, real *y) {
    int64_t row = 0;
    for (; a.rows - row >= 8 * LANES; row += 8 * LANES) {
        add_columns(type, 8, false, by, window(a, row, 0, 8 * LANES, a.columns), x, y + row);
    }
    if (a.rows - row >= 4 * LANES) {
        add_columns(type, 4, false, by, window(a, row, 0, 4 * LANES, a.columns), x, y + row);
        row += 4 * LANES;
    }
    if (a.rows - row >= 2 * LANES) {
        add_columns(type, 2, false, by, window(a, row, 0, 2 * LANES, a.columns), x, y + row);
        row += 2 * LANES;
    }
    for (; row < a.rows; row += LANES) {
        view last = window(a, row, 0, min_i64(LANES, a.rows - row), a.columns);
        add_columns(type, 1, true, by, last, x, y + row);
    }
}

INLINE void multiply_by_columns(ingot_type type, scaling by, view a, const real *x, real *y) {
    /* Long columns are taken as many at a time as a prefetcher follows well. */
    a.type = type;
    a.row_stride = 1;
    int64_t width = a.rows <= 16 * LANES ? 64 : 8;
    for (int64_t column = 0; column < a.columns; column += width) {
        view strip = window(a, 0, column, a.rows, min_i64(width, a.columns - column));
        sweep_columns(type, by, strip, x + column, y);
        by.beta = 1;
    }
}

/* Contiguous rows: each element of y is a dot product. */

/* Leaves each of `rows` dot products spread over the lanes of a vector. */
INLINE void dot_rows(ingot_type type, int rows, view a, const real *x, vector *dots) {
    const int phases = rows == 1 ? 4 : 1;
    vector sums[CHAINS];
    UNROLLED
    for (int i = 0; i < rows * phases; i++) {
        sums[i] = ZERO;
    }
    int64_t column = 0;
    for (; a.columns - column >= phases * LANES; column += phases * LANES) {
        UNROLLED
        for (int i = 0; i < rows * phases; i++) {
            int64_t at = column + (i / rows * LANES);
            vector terms = read_vector(type, a.data, (i % rows * a.row_stride) + at);
            sums[i] = multiply_add(terms, load(x + at), sums[i]);
        }
    }
    for (; column < a.columns; column += LANES) {
        lane_set lanes = lanes_between(0, min_i64(LANES, a.columns - column));
        vector weights = load_lanes(x + column, lanes);
        UNROLLED
        for (int i = 0; i < rows; i++) {
            vector terms = read_lanes(type, a.data, (i * a.row_stride) + column, lanes);
            sums[i] = multiply_add(terms, weights, sums[i]);
        }
    }
    UNROLLED
    for (int i = 0; i < rows; i++) {
        dots[i] = phases == 1 ? sums[i] : (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}

INLINE void multiply_by_rows(ingot_type type, scaling by, view a, const real *x, real *y) {
    enum { GROUP = LANES > CHAINS ? LANES : CHAINS };
    a.type = type;
    for (int64_t first = 0; first < a.rows; first += GROUP) {
        int64_t rows = min_i64(GROUP, a.rows - first);
        vector dots[GROUP];
        UNROLLED
        for (int i = 0; i < GROUP; i++) {
            dots[i] = ZERO;
        }
        int64_t row = 0;
        for (; rows - row >= CHAINS; row += CHAINS) {
            dot_rows(type, CHAINS, window(a, first + row, 0, CHAINS, a.columns), x, dots + row);
        }
        for (; row < rows; row++) {
            dot_rows(type, 1, window(a, first + row, 0, 1, a.columns), x, dots + row);
        }
        for (row = 0; row < rows; row += LANES) {
            range lanes = {0, min_i64(LANES, rows - row)};
            update_lanes(NATIVE, by, sum_each(dots + row), y, first + row, lanes);
        }
    }
}

KERNEL void multiply_columns(const vector_product *product) {
    scaling by = {(real)product->alpha, (real)product->beta};
    WITH_TYPE(product->a.type, multiply_by_columns, by, product->a, product->x, product->y);
}

KERNEL void multiply_rows(const vector_product *product) {
    scaling by = {(real)product->alpha, (real)product->beta};
    WITH_TYPE(product->a.type, multiply_by_rows, by, product->a, product->x, product->y);
}

/* When both strides are 1, one extent is too, and the other is the one to follow. */
INLINE bool has_contiguous_columns(const view *a) {
    return a->row_stride == 1 && (a->column_stride != 1 || a->rows > 1);
}

KERNEL void multiply_vector(const vector_product *product) {
    if (has_contiguous_columns(&product->a)) {
        multiply_columns(product);
    } else {
        multiply_rows(product);
    }
}

#endif
