/* The product of two blocks, a tile at a time.
 *
 * Blocks that fill the caches go in slivers: down the rows for each TILE_COLUMNS columns of B, with
 * constant strides, prefetching as they go. Anything else goes in strips, across the columns, with
 * any strides: so the caller's own memory needs no packing. A shorter strip has wider tiles, and
 * the last vector of a ragged one overlaps its neighbour, so an edge costs only its share. */
#ifndef INGOT_HOSTMATH_KERNELS_MULTIPLY_H
#define INGOT_HOSTMATH_KERNELS_MULTIPLY_H

#include "hostmath/kernels/tile.h"

/* A column is read whole before any of it is written, since its vectors may overlap. */
INLINE void write_columns(tile_shape shape, bool reads, const tile_terms *terms, scaling by,
                          tile sums, real *c, int64_t step) {
    UNROLLED
    for (int j = 0; j < shape.columns; j++, c += step) {
        UNROLLED
        for (int i = 0; i < shape.vectors; i++) {
            const real *at = c + vector_row(shape, terms, i);
            if (reads) {
                vector old = shape.masked ? load_lanes(at, terms->lanes) : load(at);
                sums[j][i] = multiply_add(sums[j][i], splat(by.alpha), old * by.beta);
            } else {
                sums[j][i] *= by.alpha;
            }
        }
        UNROLLED
        for (int i = 0; i < shape.vectors; i++) {
            if (shape.masked) {
                store_lanes(c, terms->lanes, sums[j][i]);
            } else {
                store(c + vector_row(shape, terms, i), sums[j][i]);
            }
        }
    }
}

INLINE void write_tile(tile_shape shape, const tile_terms *terms, scaling by, tile sums, real *c,
                       int64_t step) {
    if (by.beta == 0) {
        write_columns(shape, false, terms, by, sums, c, step);
    } else {
        write_columns(shape, true, terms, by, sums, c, step);
    }
}

/* Strips */

/* At most TILE_ROWS rows of the product, within one panel of A. */
typedef struct strip {
    const real *a;
    const real *b;
    real *c;
    int64_t rows;
    int64_t columns;
} strip;

INLINE void multiply_tile(tile_shape shape, const block_product *product, scaling by, strip part) {
    tile_terms terms = {.a = part.a,
                        .a_step = product->a.step,
                        .overlap = (shape.vectors * LANES) - part.rows,
                        .lanes = lanes_between(0, shape.masked ? part.rows : LANES),
                        .b = part.b,
                        .b_row_stride = product->b_row_stride,
                        .b_column_stride = product->b_column_stride,
                        .b_columns = shape.columns};
    tile sums;
    sum_terms(shape, terms, product->depth, sums);
    write_tile(shape, &terms, by, sums, part.c, product->c_step);
}

/* The columns that whole tiles leave over go in tiles of 4, 3, 2 and 1. */
INLINE void multiply_across(tile_shape shape, const block_product *product, strip part) {
    scaling by = {(real)product->alpha, (real)product->beta};
    while (part.columns > 0) {
        int64_t width = part.columns >= shape.columns ? shape.columns : min_i64(part.columns, 4);
        if (width == shape.columns) {
            multiply_tile(shape, product, by, part);
        } else if (width == 4) {
            multiply_tile((tile_shape){shape.vectors, 4, shape.masked}, product, by, part);
        } else if (width == 3) {
            multiply_tile((tile_shape){shape.vectors, 3, shape.masked}, product, by, part);
        } else if (width == 2) {
            multiply_tile((tile_shape){shape.vectors, 2, shape.masked}, product, by, part);
        } else {
            multiply_tile((tile_shape){shape.vectors, 1, shape.masked}, product, by, part);
        }
        part.b += width * product->b_column_stride;
        part.c += width * product->c_step;
        part.columns -= width;
    }
}

KERNEL void multiply_three_vectors(const block_product *product, const real *a, const real *b,
                                   real *c, int64_t rows, int64_t columns) {
    multiply_across((tile_shape){3, TILE_COLUMNS, false}, product, (strip){a, b, c, rows, columns});
}

KERNEL void multiply_two_vectors(const block_product *product, const real *a, const real *b,
                                 real *c, int64_t rows, int64_t columns) {
    multiply_across((tile_shape){2, TILE_COLUMNS == 4 ? 6 : 8, false}, product,
                    (strip){a, b, c, rows, columns});
}

KERNEL void multiply_one_vector(const block_product *product, const real *a, const real *b, real *c,
                                int64_t rows, int64_t columns) {
    multiply_across((tile_shape){1, MOST_COLUMNS, true}, product, (strip){a, b, c, rows, columns});
}

INLINE void multiply_strip(const block_product *product, strip part) {
    if (part.rows > 2 * LANES) {
        multiply_three_vectors(product, part.a, part.b, part.c, part.rows, part.columns);
    } else if (part.rows > LANES) {
        multiply_two_vectors(product, part.a, part.b, part.c, part.rows, part.columns);
    } else {
        multiply_one_vector(product, part.a, part.b, part.c, part.rows, part.columns);
    }
}

INLINE strip strip_at(const block_product *product, int64_t row, int64_t column, int64_t rows,
                      int64_t columns) {
    return (strip){panel_element(product->a, row, 0),
                   (const real *)product->b + (column * product->b_column_stride),
                   (real *)product->c + row + (column * product->c_step), rows, columns};
}

/* `part` starts at the top of a panel, and may be any number of them tall. A strip of one vector
 * waits for its loads, so where A has no panels, four vectors go as two and two. */
INLINE void multiply_strips(const block_product *product, strip part) {
    const bool is_plain = product->a.panel_stride == TILE_ROWS;
    for (int64_t left = part.rows; left > 0; left -= part.rows) {
        bool in_two = is_plain && left > TILE_ROWS && left <= TILE_ROWS + LANES;
        part.rows = in_two ? 2 * LANES : min_i64(left, TILE_ROWS);
        multiply_strip(product, part);
        part.a += in_two ? part.rows : product->a.panel_stride;
        part.c += part.rows;
    }
}

/* Slivers */

INLINE bool goes_in_slivers(const block_product *product) {
    return product->a.step == TILE_ROWS && product->b_row_stride == 1;
}

INLINE void prefetch_column(const real *column, int64_t bytes_ahead) {
    UNROLLED
    for (int64_t byte = 0; byte < TILE_ROWS * REAL_BYTES + 63; byte += 64) {
        prefetch(column, bytes_ahead + min_i64(byte, (TILE_ROWS * REAL_BYTES) - 1));
    }
}

/* Before each share of its terms, a tile asks for one column of its C, and for its share of one
 * column of the next sliver of B. Asking for all at once would stall on the queue of misses. */
KERNEL void multiply_sliver(const block_product *product, const real *a, const real *b, real *c,
                            int64_t tiles) {
    enum { UNROLLING = 4 };
    const tile_shape shape = {TILE_VECTORS, TILE_COLUMNS, false};
    const scaling by = {(real)product->alpha, (real)product->beta};
    const int64_t b_step = product->b_column_stride;
    const int64_t rounds = product->depth / UNROLLING / TILE_COLUMNS;
    const int64_t share =
        (int64_t)((uint32_t)(product->depth * REAL_BYTES / 64) / (uint32_t)tiles + 1) * 64;
    for (int64_t index = 0; index < tiles; index++, a += product->a.panel_stride, c += TILE_ROWS) {
        tile_terms terms = {.a = a,
                            .a_step = TILE_ROWS,
                            .b = b,
                            .b_row_stride = 1,
                            .b_column_stride = b_step,
                            .b_columns = TILE_COLUMNS};
        tile sums;
        clear_tile(shape, sums);
        ROLLED
        for (int64_t j = 0; rounds > 0 && j < TILE_COLUMNS; j++) {
            prefetch_column(c + (j * product->c_step), 0);
            for (int64_t byte = index * share; byte < (index + 1) * share; byte += 64) {
                prefetch_to_level2(b, ((TILE_COLUMNS + j) * b_step * REAL_BYTES) + byte);
            }
            ROLLED
            for (int64_t left = rounds; left > 0; left--) {
                UNROLLED
                for (int i = 0; i < UNROLLING; i++) {
                    add_term(shape, &terms, sums);
                }
            }
        }
        /* With so few terms, it is a later tile's C that there is time to fetch. */
        for (int64_t j = 0; rounds == 0 && j < TILE_COLUMNS; j++) {
            prefetch_column(c + (j * product->c_step), 2 * TILE_ROWS * REAL_BYTES);
        }
        ROLLED
        for (int64_t left = product->depth & (UNROLLING * TILE_COLUMNS - 1); left > 0; left--) {
            add_term(shape, &terms, sums);
        }
        write_tile(shape, &terms, by, sums, c, product->c_step);
    }
}

KERNEL void multiply_in_slivers(const block_product *product) {
    int64_t tiles = product->rows / TILE_ROWS;
    int64_t rows = tiles * TILE_ROWS;
    int64_t columns = product->columns & -TILE_COLUMNS;
    for (int64_t column = 0; column < columns; column += TILE_COLUMNS) {
        strip part = strip_at(product, 0, column, rows, TILE_COLUMNS);
        multiply_sliver(product, part.a, part.b, part.c, tiles);
    }
    if (columns < product->columns) {
        multiply_strips(product, strip_at(product, 0, columns, rows, product->columns - columns));
    }
    if (rows < product->rows) {
        multiply_strip(product, strip_at(product, rows, 0, product->rows - rows, product->columns));
    }
}

/* Bands */

/* A tile that the edge of the band crosses is summed aside. */
INLINE void multiply_across_edge(const block_product *product, strip part, band inside) {
    vector sums[TILE_COLUMNS * TILE_VECTORS];
    block_product aside = {.depth = product->depth,
                           .alpha = 1,
                           .a = product->a,
                           .b_row_stride = product->b_row_stride,
                           .b_column_stride = product->b_column_stride,
                           .c_step = TILE_ROWS};
    multiply_strip(&aside, (strip){part.a, part.b, (real *)sums, part.rows, part.columns});
    unpack_by_columns(
        NATIVE, (scaling){(real)product->alpha, (real)product->beta}, (real *)sums, TILE_ROWS,
        column_major(part.c, NATIVE, part.rows, part.columns, product->c_step), inside);
}

KERNEL void multiply_band(const block_product *product) {
    for (int64_t column = 0; column < product->columns; column += TILE_COLUMNS) {
        int64_t columns = min_i64(TILE_COLUMNS, product->columns - column);
        range rows = band_rows(product->band, product->rows, column, columns);
        int64_t covered_end = band_rows(product->band, product->rows, column, 1).end;
        for (int64_t row = vector_start(rows.first), height = 0;
             rows.first < rows.end && row < rows.end; row += height) {
            height = min_i64(TILE_ROWS - (row % TILE_ROWS), rows.end - row);
            strip part = strip_at(product, row, column, height, columns);
            band inside = band_from(product->band, row, column);
            if (!band_covers(inside, height, columns)) {
                multiply_across_edge(product, part, inside);
            } else if (height == TILE_ROWS && columns == TILE_COLUMNS && goes_in_slivers(product)) {
                int64_t tiles = (covered_end - row) / TILE_ROWS;
                multiply_sliver(product, part.a, part.b, part.c, tiles);
                height = tiles * TILE_ROWS;
            } else {
                multiply_strip(product, part);
            }
        }
    }
}

KERNEL void multiply(const block_product *product) {
    if (!band_covers(product->band, product->rows, product->columns)) {
        multiply_band(product);
    } else if (product->rows >= 2 * TILE_ROWS && goes_in_slivers(product)) {
        multiply_in_slivers(product);
    } else {
        multiply_strips(product, strip_at(product, 0, 0, product->rows, product->columns));
    }
}

#endif
