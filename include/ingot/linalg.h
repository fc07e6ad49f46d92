/* Dense linear algebra. Each call records a command on views of the device's memory.
 *
 * - Any size from 0, any strides and any element-aligned pointer will do.
 * - All views of a call have the same batch count; a batch stride of 0 shares an input.
 * - With beta == 0 the output is not read, and with alpha == 0 the other inputs are not. Nothing
 *   outside a view, in the unused triangle or on a unit diagonal affects a result, and nothing
 *   outside the output is written.
 * - A factor or a solve works in place when its output is the very view of its input. Any other
 *   overlap of an output with an input, or with itself, is refused. Disjoint windows of one matrix
 *   are fine.
 * - Inf and NaN come out where IEEE arithmetic puts them.
 * - The same call (device, strides, alignment, threads, workspace limit) gives the same bits.
 */
#ifndef INGOT_LINALG_H
#define INGOT_LINALG_H

#include <ingot/matrix.h>
#include <ingot/status.h>

/* How f32 products are formed. Other types ignore it. */
typedef enum ingot_precision {
    /* The fastest way in which, barring underflow, each element of a product errs by at most
     * (k + 2) 2^-24 (|alpha| |A| |B| + |beta| |C|), with a normwise error within twice that of
     * INGOT_PRECISION_IEEE. */
    INGOT_PRECISION_DEFAULT = 0,
    INGOT_PRECISION_IEEE = 1, /* plain fused multiply-adds */
    INGOT_PRECISION_TF32 = 2  /* inputs may be rounded to 11 significant bits */
} ingot_precision;

typedef struct ingot_linalg_options {
    size_t size;
    ingot_precision precision;
} ingot_linalg_options;

/* The values are CBLAS's, so that one passed in another's place is refused. */
typedef enum ingot_transpose { INGOT_NO_TRANSPOSE = 111, INGOT_TRANSPOSE = 112 } ingot_transpose;
typedef enum ingot_triangle { INGOT_UPPER = 121, INGOT_LOWER = 122 } ingot_triangle;
typedef enum ingot_diagonal { INGOT_NON_UNIT = 131, INGOT_UNIT = 132 } ingot_diagonal;
typedef enum ingot_side { INGOT_LEFT = 141, INGOT_RIGHT = 142 } ingot_side;

/* C = alpha A B + beta C in f16, bf16, f32 or f64. The 16-bit types accumulate in f32, and their C
 * may be f32. Except in f64, alpha and beta are rounded to f32. */
INGOT_API ingot_status ingot_gemm(ingot_queue *queue, double alpha, ingot_matrix a, ingot_matrix b,
                                  double beta, ingot_matrix c, const ingot_linalg_options *options);

/* y = alpha A x + beta y: ingot_gemm() for vectors x and y. */
INGOT_API ingot_status ingot_gemv(ingot_queue *queue, double alpha, ingot_matrix a, ingot_matrix x,
                                  double beta, ingot_matrix y, const ingot_linalg_options *options);

/* The rest take f32 or f64, the same in each view. */

/* One triangle of C = alpha A A^T + beta C. */
INGOT_API ingot_status ingot_syrk(ingot_queue *queue, ingot_triangle triangle, double alpha,
                                  ingot_matrix a, double beta, ingot_matrix c,
                                  const ingot_linalg_options *options);

/* Factors A = L L^T (INGOT_LOWER) or U^T U (INGOT_UPPER), reading that triangle of `a` and writing
 * that triangle of `factor`.
 *
 * `status` points to one int32 for each matrix, in the device's memory. It receives 0, or the
 * number, counted from 1, of the first pivot that is not positive (a NaN is not). If it is NULL,
 * such a pivot makes the wait fail instead. The diagonal of a failed factor is NaN, and so are its
 * solutions and its log determinant; the rest of the batch is unharmed. */
INGOT_API ingot_status ingot_cholesky(ingot_queue *queue, ingot_triangle triangle, ingot_matrix a,
                                      ingot_matrix factor, int32_t *status,
                                      const ingot_linalg_options *options);

/* The same from LAPACK's packed storage: a vector of the triangle's n (n + 1) / 2 elements, column
 * after column. The factor is a full n x n view. */
INGOT_API ingot_status ingot_cholesky_packed(ingot_queue *queue, ingot_triangle triangle,
                                             ingot_matrix packed, ingot_matrix factor,
                                             int32_t *status, const ingot_linalg_options *options);

/* Solves A X = B, given the factor of A. */
INGOT_API ingot_status ingot_cholesky_solve(ingot_queue *queue, ingot_triangle triangle,
                                            ingot_matrix factor, ingot_matrix b, ingot_matrix x,
                                            const ingot_linalg_options *options);

/* log det A, given either factor of A. `result` is a batch of 1 x 1 matrices, in f32 or f64
 * whatever the factor's type; the sum is taken in f64. */
INGOT_API ingot_status ingot_cholesky_logdet(ingot_queue *queue, ingot_matrix factor,
                                             ingot_matrix result,
                                             const ingot_linalg_options *options);

/* Solves op(A) X = alpha B (INGOT_LEFT) or X op(A) = alpha B (INGOT_RIGHT), where `triangle` names
 * the part of `a` that holds A. */
INGOT_API ingot_status ingot_trsm(ingot_queue *queue, ingot_side side, ingot_triangle triangle,
                                  ingot_transpose transpose, ingot_diagonal diagonal, double alpha,
                                  ingot_matrix a, ingot_matrix b, ingot_matrix x,
                                  const ingot_linalg_options *options);

#endif
