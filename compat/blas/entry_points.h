/* The exported functions in one type. The including file defines
 *
 *     real        float or double
 *     REAL_TYPE   its ingot_type
 *     LETTER      s or d
 *
 * Integers have 32 bits. The lengths that Fortran passes after the other arguments go unread. */
#include "blas.h"
#include "lapack.h"

#define JOIN_NOW(first, second, third) first##second##third
#define JOIN(first, second, third) JOIN_NOW(first, second, third)
#define QUOTE_NOW(word) #word
#define QUOTE(word) QUOTE_NOW(word)

/* Their prototypes are the standard's, in the program's own headers. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define FORTRAN_NAME(stem) JOIN(LETTER, stem, _)
#define CBLAS_NAME(stem) JOIN(cblas_, LETTER, stem)
#define LAPACKE_NAME(stem) JOIN(LAPACKE_, LETTER, stem)

#define ROUTINE(convention, stem) \
    {.symbol = __func__, .name = QUOTE(LETTER) #stem, .interface = (convention), .type = REAL_TYPE}

/* Fortran */

INGOT_API void FORTRAN_NAME(gemm)(const char *transa, const char *transb, const int *m,
                                  const int *n, const int *k, const real *alpha, const real *a,
                                  const int *lda, const real *b, const int *ldb, const real *beta,
                                  real *c, const int *ldc) {
    static routine self = ROUTINE(FORTRAN, gemm);
    blas_gemm(&self, COLUMN_MAJOR, transpose_of(*transa), transpose_of(*transb), *m, *n, *k, *alpha,
              (stored){a, *lda}, (stored){b, *ldb}, *beta, (stored){c, *ldc});
}

INGOT_API void FORTRAN_NAME(gemv)(const char *trans, const int *m, const int *n, const real *alpha,
                                  const real *a, const int *lda, const real *x, const int *incx,
                                  const real *beta, real *y, const int *incy) {
    static routine self = ROUTINE(FORTRAN, gemv);
    blas_gemv(&self, COLUMN_MAJOR, transpose_of(*trans), *m, *n, *alpha, (stored){a, *lda},
              (strided){x, *incx}, *beta, (strided){y, *incy});
}

INGOT_API void FORTRAN_NAME(syrk)(const char *uplo, const char *trans, const int *n, const int *k,
                                  const real *alpha, const real *a, const int *lda,
                                  const real *beta, real *c, const int *ldc) {
    static routine self = ROUTINE(FORTRAN, syrk);
    blas_syrk(&self, COLUMN_MAJOR, triangle_of(*uplo), transpose_of(*trans), *n, *k, *alpha,
              (stored){a, *lda}, *beta, (stored){c, *ldc});
}

INGOT_API void FORTRAN_NAME(trsm)(const char *side, const char *uplo, const char *trans,
                                  const char *diag, const int *m, const int *n, const real *alpha,
                                  const real *a, const int *lda, real *b, const int *ldb) {
    static routine self = ROUTINE(FORTRAN, trsm);
    blas_trsm(&self, COLUMN_MAJOR, side_of(*side), triangle_of(*uplo), transpose_of(*trans),
              diagonal_of(*diag), *m, *n, *alpha, (stored){a, *lda}, (stored){b, *ldb});
}

INGOT_API void FORTRAN_NAME(trsv)(const char *uplo, const char *trans, const char *diag,
                                  const int *n, const real *a, const int *lda, real *x,
                                  const int *incx) {
    static routine self = ROUTINE(FORTRAN, trsv);
    blas_trsv(&self, COLUMN_MAJOR, triangle_of(*uplo), transpose_of(*trans), diagonal_of(*diag), *n,
              (stored){a, *lda}, (strided){x, *incx});
}

INGOT_API void FORTRAN_NAME(potrf)(const char *uplo, const int *n, real *a, const int *lda,
                                   int *info) {
    static routine self = ROUTINE(FORTRAN, potrf);
    *info = lapack_run(&self, FACTORS, &(lapack_problem){COLUMN_MAJOR, *uplo, *n, .a = {a, *lda}});
}

INGOT_API void FORTRAN_NAME(potrs)(const char *uplo, const int *n, const int *nrhs, const real *a,
                                   const int *lda, real *b, const int *ldb, int *info) {
    static routine self = ROUTINE(FORTRAN, potrs);
    *info = lapack_run(&self, SOLVES,
                       &(lapack_problem){COLUMN_MAJOR, *uplo, *n, *nrhs, {a, *lda}, {b, *ldb}});
}

INGOT_API void FORTRAN_NAME(posv)(const char *uplo, const int *n, const int *nrhs, real *a,
                                  const int *lda, real *b, const int *ldb, int *info) {
    static routine self = ROUTINE(FORTRAN, posv);
    *info = lapack_run(&self, FACTORS | SOLVES,
                       &(lapack_problem){COLUMN_MAJOR, *uplo, *n, *nrhs, {a, *lda}, {b, *ldb}});
}

INGOT_API void FORTRAN_NAME(pptrf)(const char *uplo, const int *n, real *ap, int *info) {
    static routine self = ROUTINE(FORTRAN, pptrf);
    *info = lapack_run(&self, FACTORS | IS_PACKED,
                       &(lapack_problem){COLUMN_MAJOR, *uplo, *n, .a = {ap, 0}});
}

INGOT_API void FORTRAN_NAME(pptrs)(const char *uplo, const int *n, const int *nrhs, const real *ap,
                                   real *b, const int *ldb, int *info) {
    static routine self = ROUTINE(FORTRAN, pptrs);
    *info = lapack_run(&self, SOLVES | IS_PACKED,
                       &(lapack_problem){COLUMN_MAJOR, *uplo, *n, *nrhs, {ap, 0}, {b, *ldb}});
}

/* CBLAS */

INGOT_API void CBLAS_NAME(gemm)(int layout, int transa, int transb, int m, int n, int k, real alpha,
                                const real *a, int lda, const real *b, int ldb, real beta, real *c,
                                int ldc) {
    static routine self = ROUTINE(CBLAS, gemm);
    blas_gemm(&self, layout, transa, transb, m, n, k, alpha, (stored){a, lda}, (stored){b, ldb},
              beta, (stored){c, ldc});
}

INGOT_API void CBLAS_NAME(gemv)(int layout, int trans, int m, int n, real alpha, const real *a,
                                int lda, const real *x, int incx, real beta, real *y, int incy) {
    static routine self = ROUTINE(CBLAS, gemv);
    blas_gemv(&self, layout, trans, m, n, alpha, (stored){a, lda}, (strided){x, incx}, beta,
              (strided){y, incy});
}

INGOT_API void CBLAS_NAME(syrk)(int layout, int uplo, int trans, int n, int k, real alpha,
                                const real *a, int lda, real beta, real *c, int ldc) {
    static routine self = ROUTINE(CBLAS, syrk);
    blas_syrk(&self, layout, uplo, trans, n, k, alpha, (stored){a, lda}, beta, (stored){c, ldc});
}

INGOT_API void CBLAS_NAME(trsm)(int layout, int side, int uplo, int trans, int diag, int m, int n,
                                real alpha, const real *a, int lda, real *b, int ldb) {
    static routine self = ROUTINE(CBLAS, trsm);
    blas_trsm(&self, layout, side, uplo, trans, diag, m, n, alpha, (stored){a, lda},
              (stored){b, ldb});
}

INGOT_API void CBLAS_NAME(trsv)(int layout, int uplo, int trans, int diag, int n, const real *a,
                                int lda, real *x, int incx) {
    static routine self = ROUTINE(CBLAS, trsv);
    blas_trsv(&self, layout, uplo, trans, diag, n, (stored){a, lda}, (strided){x, incx});
}

/* LAPACKE. The forms that end in _work do not look for NaNs. */

INGOT_API int LAPACKE_NAME(potrf)(int layout, char uplo, int n, real *a, int lda) {
    static routine self = ROUTINE(LAPACKE, potrf);
    return lapack_run(&self, FACTORS | REFUSES_NAN,
                      &(lapack_problem){layout, uplo, n, .a = {a, lda}});
}

INGOT_API int LAPACKE_NAME(potrf_work)(int layout, char uplo, int n, real *a, int lda) {
    static routine self = ROUTINE(LAPACKE, potrf);
    return lapack_run(&self, FACTORS, &(lapack_problem){layout, uplo, n, .a = {a, lda}});
}

INGOT_API int LAPACKE_NAME(potrs)(int layout, char uplo, int n, int nrhs, const real *a, int lda,
                                  real *b, int ldb) {
    static routine self = ROUTINE(LAPACKE, potrs);
    return lapack_run(&self, SOLVES | REFUSES_NAN,
                      &(lapack_problem){layout, uplo, n, nrhs, {a, lda}, {b, ldb}});
}

INGOT_API int LAPACKE_NAME(potrs_work)(int layout, char uplo, int n, int nrhs, const real *a,
                                       int lda, real *b, int ldb) {
    static routine self = ROUTINE(LAPACKE, potrs);
    return lapack_run(&self, SOLVES, &(lapack_problem){layout, uplo, n, nrhs, {a, lda}, {b, ldb}});
}

INGOT_API int LAPACKE_NAME(posv)(int layout, char uplo, int n, int nrhs, real *a, int lda, real *b,
                                 int ldb) {
    static routine self = ROUTINE(LAPACKE, posv);
    return lapack_run(&self, FACTORS | SOLVES | REFUSES_NAN,
                      &(lapack_problem){layout, uplo, n, nrhs, {a, lda}, {b, ldb}});
}

INGOT_API int LAPACKE_NAME(posv_work)(int layout, char uplo, int n, int nrhs, real *a, int lda,
                                      real *b, int ldb) {
    static routine self = ROUTINE(LAPACKE, posv);
    return lapack_run(&self, FACTORS | SOLVES,
                      &(lapack_problem){layout, uplo, n, nrhs, {a, lda}, {b, ldb}});
}

INGOT_API int LAPACKE_NAME(pptrf)(int layout, char uplo, int n, real *ap) {
    static routine self = ROUTINE(LAPACKE, pptrf);
    return lapack_run(&self, FACTORS | IS_PACKED | REFUSES_NAN,
                      &(lapack_problem){layout, uplo, n, .a = {ap, 0}});
}

INGOT_API int LAPACKE_NAME(pptrf_work)(int layout, char uplo, int n, real *ap) {
    static routine self = ROUTINE(LAPACKE, pptrf);
    return lapack_run(&self, FACTORS | IS_PACKED, &(lapack_problem){layout, uplo, n, .a = {ap, 0}});
}

INGOT_API int LAPACKE_NAME(pptrs)(int layout, char uplo, int n, int nrhs, const real *ap, real *b,
                                  int ldb) {
    static routine self = ROUTINE(LAPACKE, pptrs);
    return lapack_run(&self, SOLVES | IS_PACKED | REFUSES_NAN,
                      &(lapack_problem){layout, uplo, n, nrhs, {ap, 0}, {b, ldb}});
}

INGOT_API int LAPACKE_NAME(pptrs_work)(int layout, char uplo, int n, int nrhs, const real *ap,
                                       real *b, int ldb) {
    static routine self = ROUTINE(LAPACKE, pptrs);
    return lapack_run(&self, SOLVES | IS_PACKED,
                      &(lapack_problem){layout, uplo, n, nrhs, {ap, 0}, {b, ldb}});
}
