/* The product of two blocks.
 *
 * A tile of C, three vectors by TILE_COLUMNS, stays in registers. Each term loads three vectors of
 * A and spreads one element of B for each column. Every smaller tile has its own code, and the last
 * vector of a ragged one is masked, so an edge costs no more than its share and nothing need be
 * padded: the same kernel serves packed blocks and the caller's own memory. */
#ifndef INGOT_HOSTMATH_KERNELS_MULTIPLY_H
#define INGOT_HOSTMATH_KERNELS_MULTIPLY_H

#include "hostmath/kernels/pack.h"

/* The constants of one instance of a tile. */
typedef struct tile_shape {
    int vectors;
    int columns;
    bool ragged;
} tile_shape;

typedef struct tile_terms {
    int64_t depth;
    const real *a;
    int64_t a_step;
    lane_set last_lanes; /* of a ragged tile */
    const real *b;
    int64_t b_row_stride;
    int64_t b_column_stride;
    int64_t b_columns; /* if the tile is wider, its other columns repeat the last */
} tile_terms;

/* A square on the diagonal may be taller than a tile. */
#define MOST_VECTORS (TILE_COLUMNS > TILE_ROWS ? TILE_COLUMNS / LANES : TILE_VECTORS)
typedef vector tile[TILE_COLUMNS][MOST_VECTORS];

INLINE bool is_masked(tile_shape shape, int64_t index) {
    return shape.ragged && index == shape.vectors - 1;
}

/* sums = A B */
INLINE void sum_terms(tile_shape shape, tile_terms terms, tile sums) {
    UNROLLED
    for (int j = 0; j < shape.columns; j++) {
        UNROLLED
        for (int i = 0; i < shape.vectors; i++) {
            sums[j][i] = ZERO;
        }
    }
    const real *a = terms.a;
    const real *b = terms.b;
    for (int64_t left = terms.depth; left > 0; left--, a += terms.a_step, b += terms.b_row_stride) {
        vector column[MOST_VECTORS];
        UNROLLED
        for (int i = 0; i < shape.vectors; i++) {
            const real *from = a + (i * LANES);
            column[i] = is_masked(shape, i) ? load_lanes(from, terms.last_lanes) : load(from);
        }
        UNROLLED
        for (int j = 0; j < shape.columns; j++) {
            vector factor = splat(b[min_i64(j, terms.b_columns - 1) * terms.b_column_stride]);
            UNROLLED
            for (int i = 0; i < shape.vectors; i++) {
                sums[j][i] = multiply_add(column[i], factor, sums[j][i]);
            }
        }
    }
}

INLINE void write_tile(tile_shape shape, bool reads, const block_product *product, tile sums,
                       real *c, lane_set last_lanes) {
    vector alpha = splat((real)product->alpha);
    vector beta = splat((real)product->beta);
    int64_t step = product->c_step;
    UNROLLED
    for (int j = 0; j < shape.columns; j++, c += step) {
        UNROLLED
        for (int i = 0; i < shape.vectors; i++) {
            real *to = c + (i * LANES);
            vector result = sums[j][i] * alpha;
            if (reads) {
                vector old = is_masked(shape, i) ? load_lanes(to, last_lanes) : load(to);
                result = multiply_add(sums[j][i], alpha, old * beta);
            }
            if (is_masked(shape, i)) {
                store_lanes(to, last_lanes, result);
            } else {
                store(to, result);
            }
        }
    }
}

INLINE void multiply_tile(tile_shape shape, const block_product *product, const real *a,
                          const real *b, real *c, int64_t rows) {
    tile_terms terms = {.depth = product->depth,
                        .a = a,
                        .a_step = product->a.step,
                        .last_lanes = lanes_between(0, rows - ((shape.vectors - 1) * LANES)),
                        .b = b,
                        .b_row_stride = product->b_row_stride,
                        .b_column_stride = product->b_column_stride,
                        .b_columns = shape.columns};
    tile sums;
    sum_terms(shape, terms, sums);
    if (product->beta == 0) {
        write_tile(shape, false, product, sums, c, terms.last_lanes);
    } else {
        write_tile(shape, true, product, sums, c, terms.last_lanes);
    }
}

INLINE void multiply_any_width(int vectors, bool ragged, const block_product *product,
                               const real *a, const real *b, real *c, int64_t rows,
                               int64_t columns) {
    if (columns == TILE_COLUMNS) {
        multiply_tile((tile_shape){vectors, TILE_COLUMNS, ragged}, product, a, b, c, rows);
    } else if (columns == 1) {
        multiply_tile((tile_shape){vectors, 1, ragged}, product, a, b, c, rows);
    } else if (columns == 2) {
        multiply_tile((tile_shape){vectors, 2, ragged}, product, a, b, c, rows);
    } else if (columns == 3) {
        multiply_tile((tile_shape){vectors, 3, ragged}, product, a, b, c, rows);
#if TILE_COLUMNS == 8
    } else if (columns == 4) {
        multiply_tile((tile_shape){vectors, 4, ragged}, product, a, b, c, rows);
    } else if (columns == 5) {
        multiply_tile((tile_shape){vectors, 5, ragged}, product, a, b, c, rows);
    } else if (columns == 6) {
        multiply_tile((tile_shape){vectors, 6, ragged}, product, a, b, c, rows);
    } else {
        multiply_tile((tile_shape){vectors, 7, ragged}, product, a, b, c, rows);
#endif
    }
}

KERNEL void multiply_whole(const block_product *product, const real *a, const real *b, real *c,
                           int64_t columns) {
    multiply_any_width(TILE_VECTORS, false, product, a, b, c, TILE_ROWS, columns);
}

KERNEL void multiply_three(const block_product *product, const real *a, const real *b, real *c,
                           int64_t rows, int64_t columns) {
    multiply_any_width(3, true, product, a, b, c, rows, columns);
}

KERNEL void multiply_two(const block_product *product, const real *a, const real *b, real *c,
                         int64_t rows, int64_t columns) {
    multiply_any_width(2, true, product, a, b, c, rows, columns);
}

KERNEL void multiply_one(const block_product *product, const real *a, const real *b, real *c,
                         int64_t rows, int64_t columns) {
    multiply_any_width(1, true, product, a, b, c, rows, columns);
}

INLINE void multiply_any_tile(const block_product *product, const real *a, const real *b, real *c,
                              int64_t rows, int64_t columns) {
    if (rows == TILE_ROWS) {
        multiply_whole(product, a, b, c, columns);
    } else if (rows > 2 * LANES) {
        multiply_three(product, a, b, c, rows, columns);
    } else if (rows > LANES) {
        multiply_two(product, a, b, c, rows, columns);
    } else {
        multiply_one(product, a, b, c, rows, columns);
    }
}

/* A tile that the edge of the band crosses is summed aside. */
KERNEL void multiply_across_edge(const block_product *product, const real *a, const real *b,
                                 const view *c, band part) {
    vector sums[TILE_COLUMNS * TILE_VECTORS];
    block_product aside = *product;
    aside.alpha = 1;
    aside.beta = 0;
    aside.c_step = TILE_ROWS;
    multiply_any_tile(&aside, a, b, (real *)sums, c->rows, c->columns);
    unpack(product->alpha, sums, TILE_ROWS, product->beta, c, part);
}

KERNEL void multiply_band(const block_product *product) {
    for (int64_t column = 0; column < product->columns; column += TILE_COLUMNS) {
        int64_t columns = min_i64(TILE_COLUMNS, product->columns - column);
        range rows = band_rows(product->band, product->rows, column, columns);
        const real *b = (const real *)product->b + (column * product->b_column_stride);
        for (int64_t row = vector_start(rows.first), height = 0;
             rows.first < rows.end && row < rows.end; row += height) {
            height = min_i64(TILE_ROWS - (row % TILE_ROWS), rows.end - row);
            const real *a = panel_element(product->a, row, 0);
            real *c = (real *)product->c + row + (column * product->c_step);
            band part = band_from(product->band, row, column);
            if (band_covers(part, height, columns)) {
                multiply_any_tile(product, a, b, c, height, columns);
            } else {
                view crossed = column_major(c, NATIVE, height, columns, product->c_step);
                multiply_across_edge(product, a, b, &crossed, part);
            }
        }
    }
}

KERNEL void multiply(const block_product *product) {
    if (!band_covers(product->band, product->rows, product->columns)) {
        multiply_band(product);
        return;
    }
    for (int64_t column = 0; column < product->columns; column += TILE_COLUMNS) {
        int64_t columns = min_i64(TILE_COLUMNS, product->columns - column);
        const real *a = product->a.data;
        const real *b = (const real *)product->b + (column * product->b_column_stride);
        real *c = (real *)product->c + (column * product->c_step);
        for (int64_t row = 0; row < product->rows; row += TILE_ROWS) {
            multiply_any_tile(product, a, b, c + row, min_i64(TILE_ROWS, product->rows - row),
                              columns);
            a += product->a.panel_stride;
        }
    }
}

#endif
