/* Doing a routine's work on the GPU that $INGOT_DEVICE names.
 *
 * Each returns false, with nothing written, if the work would not pay for its copies or the GPU
 * could not do it. So does a failed factor, whose partial result is the CPU's to give. */
#ifndef INGOT_BLAS_OFFLOAD_H
#define INGOT_BLAS_OFFLOAD_H

#include "hostmath/hostmath.h"

bool offload_product(const hostmath *host, double alpha, const ingot_matrix *a,
                     const ingot_matrix *b, double beta, const ingot_matrix *c, bool lower_only);
bool offload_solve(const hostmath *host, triangle_form form, double alpha, const ingot_matrix *a,
                   const ingot_matrix *x);
bool offload_cholesky(const hostmath *host, const ingot_matrix *a);

#endif
