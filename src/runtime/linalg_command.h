/* The four operations to which all of the public linear algebra reduces.
 *
 * A back end may rely on this: the views are valid and hold device addresses; shapes, types and
 * batch counts agree; the output overlaps nothing, except an input that is the very same view; and
 * the batch count is at least 1. Strides may be anything, those of an extent of 1 included. The
 * contracts of <ingot/linalg.h> are the back end's to keep.
 */
#ifndef INGOT_RUNTIME_LINALG_COMMAND_H
#define INGOT_RUNTIME_LINALG_COMMAND_H

#include <ingot/linalg.h>

/* C = alpha A B + beta C: GEMM; GEMV, when C has one column or one row; and SYRK, when only a
 * triangle is wanted. C is not empty. When alpha or the inner extent is 0, both are: A is m x 0 and
 * B is 0 x n. Except in f64, alpha and beta are exact as floats. */
typedef struct product_command {
    double alpha;
    double beta;
    ingot_matrix a;
    ingot_matrix b;
    ingot_matrix c;
    bool lower_only; /* touch only elements with row >= column; f32 and f64 */
    ingot_precision precision;
} product_command;

/* Where element (i, j), i >= j, of a symmetric matrix of order n is. */
typedef enum symmetric_storage {
    STORED_FULL,       /* at (i, j) of a matrix */
    STORED_BY_COLUMNS, /* at i + j (2n - j - 1) / 2 of a vector */
    STORED_BY_ROWS     /* at j + i (i + 1) / 2 of a vector */
} symmetric_storage;

/* A = L L^T, on lower triangles: an upper one arrives as a transposed view. The order is at least
 * 1. A failed factor's whole diagonal is set to NaN. */
typedef struct cholesky_command {
    ingot_matrix a;
    symmetric_storage storage;
    ingot_matrix factor;
    int32_t *status; /* one for each matrix; NULL if a bad pivot is to fail the wait */
    ingot_precision precision;
} cholesky_command;

/* A X = alpha B: the right side and the transpose arrive as transposed views. X is not empty, and
 * alpha is not 0. */
typedef struct solve_command {
    double alpha;
    ingot_matrix a;
    ingot_matrix b;
    ingot_matrix x;
    bool upper;
    bool unit_diagonal;
    ingot_precision precision;
} solve_command;

/* Twice the sum of the logarithms of the diagonal, in f64. The order may be 0. */
typedef struct logdet_command {
    ingot_matrix factor;
    ingot_matrix result;
} logdet_command;

/* The failure of a Cholesky command with no status buffer: the first of `count` statuses that is
 * not 0, or INGOT_OK. */
ingot_status cholesky_failure(const int32_t *statuses, int64_t count);

#endif
