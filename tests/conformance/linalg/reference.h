/* Every result is judged through one relation, actual = alpha A B + beta C, evaluated in a wider
 * type: a product directly, a factor as A = L L^T, and a solution as B = A X. */
#ifndef INGOT_TESTS_LINALG_REFERENCE_H
#define INGOT_TESTS_LINALG_REFERENCE_H

#include "view.h"

/* One matrix on the host, row after row. */
typedef struct dense {
    double *values;
    int64_t rows;
    int64_t columns;
} dense;

static inline double *dense_row(dense matrix, int64_t row) {
    return matrix.values + (row * matrix.columns);
}

/* Elements outside the part are 0. The caller frees `values`. */
dense dense_copy(ingot_matrix view, int64_t matrix, part which);

typedef struct relation {
    const char *name;
    int64_t matrix; /* which of the batch, for messages */
    int64_t batch;
    double alpha;
    double beta;
    dense a;
    dense b_transposed;
    dense c; /* unused if beta is 0 */
    dense actual;
    bool lower_only;
    bool b_is_triangle; /* an upper one, whose zeros need not be summed */
    bool in_full;       /* however large it is */
    bool extended;      /* double is not wide enough */
    /* An element may err by relative * scale + rounding * |exact| + absolute. The scale is that
     * element of |alpha| |A| |B| + |beta| |C|, or if `by_norms` the product of the 2-norms of its
     * row of A and its column of B. */
    double relative;
    double rounding;
    double absolute;
    bool by_norms;
} relation;

/* Reports wrong elements to the trial. A small problem is checked in full. A large one is checked
 * on a few rows and columns, on those that meet an Inf or a NaN, and on the rows that a checksum of
 * all elements finds the least accurate.
 *
 * Returns the 2-norm of the errors over a sample that depends on the shape alone. */
double check_relation(const relation *claim);

/* Whether `actual` is within `bound` of a finite value, or is the same Inf, or both are NaN. */
bool agrees(double actual, long double expected, double bound);

#endif
