/* The BLAS routines, for either type and any interface. They check their arguments. */
#ifndef INGOT_BLAS_BLAS_H
#define INGOT_BLAS_BLAS_H

#include "arguments.h"

void blas_gemm(routine *self, int layout, int transpose_a, int transpose_b, int m, int n, int k,
               double alpha, stored a, stored b, double beta, stored c);
void blas_gemv(routine *self, int layout, int transpose, int m, int n, double alpha, stored a,
               strided x, double beta, strided y);
void blas_syrk(routine *self, int layout, int triangle, int transpose, int n, int k, double alpha,
               stored a, double beta, stored c);
void blas_trsm(routine *self, int layout, int side, int triangle, int transpose, int diagonal,
               int m, int n, double alpha, stored a, stored b);
void blas_trsv(routine *self, int layout, int triangle, int transpose, int diagonal, int n,
               stored a, strided x);

#endif
