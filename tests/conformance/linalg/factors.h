/* Trials of a Cholesky factor, with the solve and the log determinant that follow from it. */
#ifndef INGOT_TESTS_LINALG_FACTORS_H
#define INGOT_TESTS_LINALG_FACTORS_H

#include "trial.h"

typedef enum factor_storage { IN_PLACE, SEPARATE, PACKED } factor_storage;

/* What is done to the second matrix of a batch and to every third after it, or to the only one. */
typedef enum flaw {
    NO_FLAW,
    NEGATIVE_PIVOT, /* and a second one, further on */
    ZERO_PIVOT,
    NAN_PIVOT,
    NAN_IN_PIVOT_ROW
} flaw;

typedef struct cholesky_case {
    ingot_type type;
    ingot_precision precision;
    ingot_triangle triangle;
    factor_storage storage;
    int64_t n;
    int64_t batch;
    int64_t right_sides;
    bool solve_in_place;
    bool without_status;
    flaw flaw;
    int64_t flawed_row;     /* counted from 0 */
    bool against_lapack;    /* must err by at most twice as much; call require_lapack() first */
    bool by_worse_triangle; /* as LAPACK's measure, even where the device could be held to the
                               better */
    layout a;
    layout factor;
    layout b;
    layout x;
    const char *family;
    element_source *source; /* asked for the lower triangle */
    uint64_t seed;
} cholesky_case;

/* One well-conditioned matrix; the triangle, the storage, the layouts and the rest are drawn. */
cholesky_case random_cholesky(ingot_type type, int64_t n, random_state *random);

void check_cholesky(cholesky_case problem);

/* LAPACK's sums start from zero for the upper triangle and from the element for the lower, and
 * either can err many times as much as the other. A device that chooses between the two starts is
 * held to the smaller error, and one that does not to the larger. */
bool sums_from_zero(void);

/* The backward error that a factor or a triangular solve of order n may have, against the norms of
 * the row and the column that form an element. Rounding errors that are independent grow as the
 * root of n; the worst case, which grows as n, would hide a missing term. */
double backward_tolerance(ingot_type type, ingot_precision precision, int64_t n);

#endif
