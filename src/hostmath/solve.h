#ifndef INGOT_HOSTMATH_SOLVE_H
#define INGOT_HOSTMATH_SOLVE_H

#include "hostmath/team.h"

/* A X = alpha B. X is not empty, and may be B. */
typedef struct triangular_system {
    triangle_form form;
    double alpha;
    view a;
    view b;
    view x;
} triangular_system;

void solve(const team *crew, const triangular_system *system);

#endif
