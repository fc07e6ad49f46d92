/* Products, as the other algorithms use them. */
#ifndef INGOT_HOSTMATH_PRODUCT_H
#define INGOT_HOSTMATH_PRODUCT_H

#include "hostmath/team.h"

/* C = alpha A B + beta C within a band of C. */
typedef struct product {
    double alpha;
    double beta;
    view a;
    view b;
    view c;
    band band;
} product;

/* The part that computes a window of C. */
static inline product product_window(const product *whole, int64_t row, int64_t column,
                                     int64_t rows, int64_t columns) {
    return (product){whole->alpha,
                     whole->beta,
                     window(whole->a, row, 0, rows, whole->a.columns),
                     window(whole->b, 0, column, whole->b.rows, columns),
                     window(whole->c, row, column, rows, columns),
                     band_from(whole->band, row, column)};
}

/* The part that adds `depth` terms of each sum. Only the first part scales C. */
static inline product product_terms(const product *whole, int64_t first, int64_t depth) {
    return (product){whole->alpha,
                     first == 0 ? whole->beta : 1,
                     window(whole->a, 0, first, whole->a.rows, depth),
                     window(whole->b, first, 0, depth, whole->b.columns),
                     whole->c,
                     whole->band};
}

/* Without the rows and columns that lie outside the band. It may be empty. */
static inline product product_trimmed(const product *whole) {
    range rows = band_rows(whole->band, whole->c.rows, 0, whole->c.columns);
    range columns = band_rows(band_transposed(whole->band), whole->c.columns, 0, whole->c.rows);
    return product_window(whole, rows.first, columns.first, rows.end - rows.first,
                          columns.end - columns.first);
}

/* Any product with no extent of 0, on as many members as it can use. */
void multiply(const team *crew, const product *whole);

/* On the first member alone. It is fastest when C's columns are contiguous. */
void multiply_alone(const team *crew, const product *whole);

#endif
