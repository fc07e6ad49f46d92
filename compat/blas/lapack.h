/* The LAPACK routines, for either type and any interface. They check their arguments and return
 * `info`. */
#ifndef INGOT_BLAS_LAPACK_H
#define INGOT_BLAS_LAPACK_H

#include "arguments.h"

/* What a routine does, and to what. */
enum { FACTORS = 1, SOLVES = 2, IS_PACKED = 4, REFUSES_NAN = 8 };

typedef struct lapack_problem {
    int layout;
    char triangle;
    int n;
    int right_hand_sides;
    stored a; /* a packed one has no leading dimension */
    stored b;
} lapack_problem;

int lapack_run(routine *self, int steps, const lapack_problem *problem);

#endif
