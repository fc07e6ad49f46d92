/* Factors and solves in packed storage. They return LAPACK's `info`, or LAPACKE's code for a lack
 * of memory. */
#ifndef INGOT_BLAS_PACKED_H
#define INGOT_BLAS_PACKED_H

#include <ingot/matrix.h>

/* Column after column. */
typedef struct packed_triangle {
    char *data;
    ingot_type type;
    int64_t order;
    bool upper;
} packed_triangle;

int packed_factor(const packed_triangle *a);
int packed_solve(const packed_triangle *factor, const ingot_matrix *x);

#endif
