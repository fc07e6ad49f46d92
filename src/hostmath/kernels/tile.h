/* A tile of sums in registers, which products, solves and factors all start from.
 *
 * A whole tile is three vectors by TILE_COLUMNS. Each term loads the vectors of a column of A, and
 * spreads one element of B for each column of the tile. */
#ifndef INGOT_HOSTMATH_KERNELS_TILE_H
#define INGOT_HOSTMATH_KERNELS_TILE_H

#include "hostmath/kernels/unpack.h"

/* The constants of one instance of a tile. Only a tile of one vector is ever masked. */
typedef struct tile_shape {
    int vectors;
    int columns;
    bool masked;
} tile_shape;

typedef struct tile_terms {
    const real *a;
    int64_t a_step;
    int64_t overlap; /* lanes by which the last vector reaches back into the one before */
    lane_set lanes;  /* of a masked tile */
    const real *b;
    int64_t b_row_stride;
    int64_t b_column_stride;
    int64_t b_columns; /* if the tile is wider, its other columns repeat the last */
} tile_terms;

/* A square on the diagonal may be taller than a tile. */
#define MOST_VECTORS (TILE_COLUMNS > TILE_ROWS ? TILE_COLUMNS / LANES : TILE_VECTORS)
#define MOST_COLUMNS 8
typedef vector tile[MOST_COLUMNS][MOST_VECTORS];

/* multiply_add(), in the sum's own register and in the order written. A tile leaves no register
 * spare, and x86 compilers that may choose otherwise spill sums, or load A again for each column.
 */
INLINE vector accumulate(vector a, vector b, vector sum) {
#if VECTOR_BYTES > 16 && REAL_BITS == 32
    __asm__ volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#elif VECTOR_BYTES > 16
    __asm__ volatile("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#else
    sum = multiply_add(a, b, sum);
#endif
    return sum;
}

INLINE int64_t vector_row(tile_shape shape, const tile_terms *terms, int index) {
    return (index * LANES) - (index > 0 && index == shape.vectors - 1 ? terms->overlap : 0);
}

INLINE void clear_tile(tile_shape shape, tile sums) {
    UNROLLED
    for (int j = 0; j < shape.columns; j++) {
        UNROLLED
        for (int i = 0; i < shape.vectors; i++) {
            sums[j][i] = ZERO;
        }
    }
}

/* Adds one term, and moves on to the next. */
INLINE void add_term(tile_shape shape, tile_terms *terms, tile sums) {
    vector column[MOST_VECTORS];
    UNROLLED
    for (int i = 0; i < shape.vectors; i++) {
        const real *from = terms->a + vector_row(shape, terms, i);
        column[i] = shape.masked ? load_lanes(from, terms->lanes) : load(from);
    }
    UNROLLED
    for (int j = 0; j < shape.columns; j++) {
        vector factor = splat(terms->b[min_i64(j, terms->b_columns - 1) * terms->b_column_stride]);
        UNROLLED
        for (int i = 0; i < shape.vectors; i++) {
            /* A factor that is used once can be spread by the instruction that uses it. */
            sums[j][i] = shape.vectors == 1 ? multiply_add(column[i], factor, sums[j][i])
                                            : accumulate(column[i], factor, sums[j][i]);
        }
    }
    terms->a += terms->a_step;
    terms->b += terms->b_row_stride;
}

/* sums = A B */
INLINE void sum_terms(tile_shape shape, tile_terms terms, int64_t depth, tile sums) {
    clear_tile(shape, sums);
    ROLLED
    for (int64_t left = depth; left > 0; left--) {
        add_term(shape, &terms, sums);
    }
}

#endif
