/* The system's LAPACK, as the measure of a factor's accuracy. */
#ifndef INGOT_TESTS_LINALG_LAPACK_H
#define INGOT_TESTS_LINALG_LAPACK_H

#include "reference.h"

/* Skips the test if there is none. */
void require_lapack(void);

/* potrf's factor of a lower triangle, computed in `type`. The caller frees its values. */
dense lapack_factor(dense a, ingot_type type, bool upper);

#endif
