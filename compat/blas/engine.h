/* Where the routines' work is done. These cannot fail, since a BLAS has no way to say so. */
#ifndef INGOT_BLAS_ENGINE_H
#define INGOT_BLAS_ENGINE_H

#include "hostmath/hostmath.h"
#include "routine.h"

#include <stdatomic.h>

/* Set once the engine has started, unless calls are to be counted. */
extern atomic_bool engine_needs_no_notice;
void engine_notice(routine *self);

/* Every entry point calls this first. */
static inline void engine_enter(routine *self) {
    if (!atomic_load_explicit(&engine_needs_no_notice, memory_order_acquire)) {
        engine_notice(self);
    }
}

/* As in hostmath.h, for single matrices and in place. `lower_only` implies that B is A^T. */
void engine_product(double alpha, const ingot_matrix *a, const ingot_matrix *b, double beta,
                    const ingot_matrix *c, bool lower_only);
void engine_solve(triangle_form form, double alpha, const ingot_matrix *a, const ingot_matrix *x);
int engine_cholesky(const ingot_matrix *a);

#endif
