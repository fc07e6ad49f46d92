/* A matrix times a vector. Each element of A is used once, so the aim is to read A in a few long
 * runs, with enough independent sums in flight to hide the latency of the additions. */
#ifndef INGOT_HOSTMATH_KERNELS_MULTIPLY_VECTOR_H
#define INGOT_HOSTMATH_KERNELS_MULTIPLY_VECTOR_H

#include "hostmath/kernels/unpack.h"

enum { CHAINS = 8 };

/* Short contiguous columns: y stays in registers. */

/* The last vector of several overlaps the one before; a lone one is masked. */
INLINE void add_short_column(int vectors, const real *column, int64_t rows, real weight,
                             vector sums[CHAINS]) {
    UNROLLED
    for (int i = 0; i < vectors; i++) {
        vector terms = vectors == 1 ? load_lanes(column, lanes_between(0, rows))
                                    : load(column + (i == vectors - 1 ? rows - LANES : i * LANES));
        sums[i] = multiply_add(terms, splat(weight), sums[i]);
    }
}

/* With few vectors, neighbouring columns go to different sums. GCC 12 would not unroll a loop over
 * those, and would keep them in memory. */
INLINE void add_short_columns(int vectors, scaling by, view a, const real *x, real *y) {
    const int phases = vectors <= 2 ? 4 : vectors <= 4 ? 2 : 1;
    const range lanes = {0, vectors == 1 ? a.rows : LANES};
    const int64_t last_row = vectors == 1 ? 0 : a.rows - LANES;
    vector sums[4][CHAINS];
    UNROLLED
    for (int i = 0; i < phases * vectors; i++) {
        sums[i / vectors][i % vectors] = ZERO;
    }
    const real *column = (const real *)a.data;
    const real *end = x + a.columns;
    ROLLED
    for (; end - x >= phases; x += phases, column += phases * a.column_stride) {
        add_short_column(vectors, column, a.rows, x[0], sums[0]);
        if (phases > 1) {
            add_short_column(vectors, column + a.column_stride, a.rows, x[1], sums[1]);
        }
        if (phases > 2) {
            add_short_column(vectors, column + (2 * a.column_stride), a.rows, x[2], sums[2]);
            add_short_column(vectors, column + (3 * a.column_stride), a.rows, x[3], sums[3]);
        }
    }
    ROLLED
    for (; phases > 1 && x < end; column += a.column_stride) {
        add_short_column(vectors, column, a.rows, *x++, sums[0]);
    }
    UNROLLED
    for (int i = 0; i < vectors; i++) {
        vector sum = phases == 1 ? sums[0][i] : sums[0][i] + sums[1][i];
        sum = phases == 4 ? sum + (sums[2][i] + sums[3][i]) : sum;
        sums[0][i] = updated(NATIVE, by, sum, y, i == vectors - 1 ? last_row : i * LANES, lanes);
    }
    UNROLLED
    for (int i = 0; i < vectors; i++) {
        write_lanes(NATIVE, y, i == vectors - 1 ? last_row : i * LANES, 0, lanes.end, sums[0][i]);
    }
}

/* Long contiguous columns: a few elements of x stay in registers, and y passes by. */

INLINE vector weigh_columns(ingot_type type, int count, view a, const vector *weights, int64_t row,
                            int64_t rows) {
    vector sum = ZERO;
    UNROLLED
    for (int j = 0; j < count; j++) {
        int64_t index = row + (j * a.column_stride);
        vector terms = rows == LANES ? read_vector(type, a.data, index)
                                     : read_lanes(type, a.data, index, lanes_between(0, rows));
        sum = multiply_add(terms, weights[j], sum);
    }
    return sum;
}

INLINE void add_long_columns(ingot_type type, int count, scaling by, view a, const real *x,
                             real *y) {
    vector weights[CHAINS];
    UNROLLED
    for (int j = 0; j < count; j++) {
        weights[j] = splat(x[j]);
    }
    int64_t row = 0;
    for (; by.beta == 1 && a.rows - row >= 2 * LANES; row += 2 * LANES) {
        vector upper = weigh_columns(type, count, a, weights, row, LANES);
        vector lower = weigh_columns(type, count, a, weights, row + LANES, LANES);
        store(y + row, multiply_add(upper, splat(by.alpha), load(y + row)));
        store(y + row + LANES, multiply_add(lower, splat(by.alpha), load(y + row + LANES)));
    }
    for (; a.rows - row >= LANES; row += LANES) {
        update_lanes(NATIVE, by, weigh_columns(type, count, a, weights, row, LANES), y, row,
                     (range){0, LANES});
    }
    if (row < a.rows) {
        update_lanes(NATIVE, by, weigh_columns(type, count, a, weights, row, a.rows - row), y, row,
                     (range){0, a.rows - row});
    }
}

INLINE void multiply_by_long_columns(ingot_type type, scaling by, view a, const real *x, real *y) {
    a.type = type;
    for (int64_t column = 0, count = 0; column < a.columns; column += count, by.beta = 1) {
        view these = window(a, 0, column, a.rows, 1);
        count = a.columns - column >= CHAINS ? CHAINS : a.columns - column >= 3 ? 3 : 1;
        if (count == CHAINS) {
            add_long_columns(type, CHAINS, by, these, x + column, y);
        } else if (count == 3) {
            add_long_columns(type, 3, by, these, x + column, y);
        } else {
            add_long_columns(type, 1, by, these, x + column, y);
        }
    }
}

/* Contiguous rows: each element of y is a dot product. */

/* Leaves each of `count` dot products spread over the lanes of a vector. Rows past A's last repeat
 * it. */
INLINE void dot_rows(ingot_type type, int count, view a, const real *x, vector dots[CHAINS]) {
    const int phases = count == 1 ? 4 : 1;
    UNROLLED
    for (int i = 0; i < CHAINS; i++) {
        dots[i] = ZERO;
    }
    int64_t column = 0;
    ROLLED
    for (; a.columns - column >= phases * LANES; column += phases * LANES) {
        UNROLLED
        for (int i = 0; i < count * phases; i++) {
            int64_t at = column + (i / count * LANES);
            vector terms =
                read_vector(type, a.data, (min_i64(i % count, a.rows - 1) * a.row_stride) + at);
            dots[i] = multiply_add(terms, load(x + at), dots[i]);
        }
    }
    ROLLED
    for (; column < a.columns; column += LANES) {
        lane_set lanes = lanes_between(0, min_i64(LANES, a.columns - column));
        vector weights = load_lanes(x + column, lanes);
        UNROLLED
        for (int i = 0; i < count; i++) {
            vector terms =
                read_lanes(type, a.data, (min_i64(i, a.rows - 1) * a.row_stride) + column, lanes);
            dots[i] = multiply_add(terms, weights, dots[i]);
        }
    }
    if (count == 1) {
        dots[0] = (dots[0] + dots[1]) + (dots[2] + dots[3]);
    }
}

/* The same sums, one row after another. Short rows share a page, where the hardware follows only
 * one stream. */
INLINE void dot_rows_in_turn(view a, const real *x, vector dots[CHAINS]) {
    const int64_t whole = vector_start(a.columns);
    const lane_set rest = lanes_between(0, a.columns - whole);
    UNROLLED
    for (int i = 0; i < CHAINS; i++) {
        const real *row = (const real *)a.data + (i * a.row_stride);
        dots[i] = ZERO;
        ROLLED
        for (int64_t at = 0; at < whole; at += LANES) {
            dots[i] = multiply_add(load(row + at), load(x + at), dots[i]);
        }
        if (whole < a.columns) {
            dots[i] =
                multiply_add(load_lanes(row + whole, rest), load_lanes(x + whole, rest), dots[i]);
        }
    }
}

INLINE void add_dots(ingot_type type, int count, bool in_turn, scaling by, view a, const real *x,
                     real *y) {
    const int each = (int)min_i64(count, LANES);
    vector dots[CHAINS];
    if (in_turn) {
        dot_rows_in_turn(a, x, dots);
    } else {
        dot_rows(type, count, a, x, dots);
    }
    UNROLLED
    for (int row = 0; row < count; row += each) {
        if (row < a.rows) {
            update_lanes(NATIVE, by, sum_each(each, dots + row), y, row,
                         (range){0, min_i64(each, a.rows - row)});
        }
    }
}

INLINE void multiply_by_rows(ingot_type type, scaling by, view a, const real *x, real *y) {
    a.type = type;
    int64_t row = 0;
    for (; a.rows - row >= CHAINS; row += CHAINS) {
        add_dots(type, CHAINS, false, by, window(a, row, 0, CHAINS, a.columns), x, y + row);
    }
    for (; a.rows - row > 1; row += 4) {
        add_dots(type, 4, false, by, window(a, row, 0, min_i64(4, a.rows - row), a.columns), x,
                 y + row);
    }
    if (row < a.rows) {
        add_dots(type, 1, false, by, window(a, row, 0, 1, a.columns), x, y + row);
    }
}

/* Each case is a function of its own, so that a small product pays for no other's set-up. */

INLINE scaling scaling_of(const vector_product *product) {
    return (scaling){(real)product->alpha, (real)product->beta};
}

#define SHORT_COLUMNS(vectors)                                                               \
    KERNEL void multiply_##vectors##_vectors(const vector_product *product) {                \
        add_short_columns(vectors, scaling_of(product), product->a, product->x, product->y); \
    }

SHORT_COLUMNS(1)
SHORT_COLUMNS(2)
SHORT_COLUMNS(3)
SHORT_COLUMNS(4)
SHORT_COLUMNS(5)
SHORT_COLUMNS(6)
SHORT_COLUMNS(7)
SHORT_COLUMNS(8)

KERNEL void multiply_long_columns(const vector_product *product) {
    WITH_TYPE(product->a.type, multiply_by_long_columns, scaling_of(product), product->a,
              product->x, product->y);
}

KERNEL void multiply_rows(const vector_product *product) {
    WITH_TYPE(product->a.type, multiply_by_rows, scaling_of(product), product->a, product->x,
              product->y);
}

INLINE bool streams_short_rows(const view *a) {
    enum { LONGEST_ROW = 1024, BEYOND_CACHE = 2 << 20 };
    int64_t row_bytes = a->row_stride * REAL_BYTES;
    return a->type == NATIVE && row_bytes <= LONGEST_ROW && a->rows * row_bytes > BEYOND_CACHE;
}

KERNEL void multiply_short_rows(const vector_product *product) {
    const view a = {product->a.data, product->a.rows, product->a.columns, product->a.row_stride, 1,
                    NATIVE};
    vector_product rest = *product;
    int64_t row = 0;
    for (; a.rows - row > CHAINS; row += CHAINS) {
        add_dots(NATIVE, CHAINS, true, scaling_of(product), window(a, row, 0, CHAINS, a.columns),
                 product->x, (real *)product->y + row);
    }
    rest.a = window(a, row, 0, a.rows - row, a.columns);
    rest.y = (real *)product->y + row;
    multiply_rows(&rest);
}

/* When both strides are 1, one extent is too, and the other is the one to follow. */
INLINE bool has_contiguous_columns(const view *a) {
    return a->row_stride == 1 && (a->column_stride != 1 || a->rows > 1);
}

KERNEL void multiply_vector(const vector_product *product) {
    static void (*const by_height[CHAINS])(const vector_product *) = {
        multiply_1_vectors, multiply_2_vectors, multiply_3_vectors, multiply_4_vectors,
        multiply_5_vectors, multiply_6_vectors, multiply_7_vectors, multiply_8_vectors};
    if (!has_contiguous_columns(&product->a)) {
        (streams_short_rows(&product->a) ? multiply_short_rows : multiply_rows)(product);
    } else if (product->a.rows > CHAINS * LANES || product->a.type != NATIVE) {
        multiply_long_columns(product);
    } else {
        by_height[(product->a.rows - 1) / LANES](product);
    }
}

#endif
