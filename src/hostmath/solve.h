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

/* Where to cut an order in two: near the middle, after a whole number of tiles. */
static inline int64_t halve_order(const kernel_table *kernels, int64_t order) {
    return round_up(order / 2, kernels->tile_rows * 2 < order ? kernels->tile_rows : 16);
}

#endif
