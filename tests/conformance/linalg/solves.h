/* Trials of the triangular solve. */
#ifndef INGOT_TESTS_LINALG_SOLVES_H
#define INGOT_TESTS_LINALG_SOLVES_H

#include "trial.h"

/* Values that are not finite, placed two thirds of the way through the substitution. */
typedef enum hazard { NO_HAZARD, NAN_IN_B, INF_IN_B, NAN_IN_A, ZERO_ON_DIAGONAL } hazard;

typedef struct solve_case {
    ingot_type type;
    ingot_precision precision;
    ingot_side side;
    ingot_triangle triangle;
    ingot_transpose transpose;
    ingot_diagonal diagonal;
    int64_t n;
    int64_t right_sides;
    int64_t batch;
    double alpha;
    bool in_place;
    hazard hazard;
    layout a;
    layout b;
    layout x;
    uint64_t seed;
} solve_case;

enum { SOLVE_FORMS = 32 };

/* The low five bits of `form` choose the side, triangle, transpose, diagonal and type. The rest is
 * drawn. */
solve_case random_solve(int64_t form, int64_t n, int64_t right_sides, random_state *random);

void check_solve(solve_case problem);

#endif
