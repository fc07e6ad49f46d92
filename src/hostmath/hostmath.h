/* Dense linear algebra on the host's memory.
 *
 * These functions keep the contracts of <ingot/linalg.h> and check nothing: shapes, types and batch
 * counts must agree, and an output may overlap only an input that is the very same view. They may
 * be called from many threads at once. Their one failure is a lack of scratch memory, which comes
 * before anything is written. */
#ifndef INGOT_HOSTMATH_HOSTMATH_H
#define INGOT_HOSTMATH_HOSTMATH_H

#include "base/caches.h"
#include "base/pool.h"

#include <ingot/matrix.h>

typedef struct instruction_set instruction_set;

/* What the work runs on. Equal contexts give equal bits. */
typedef struct hostmath {
    const instruction_set *instructions;
    cache_sizes caches;
    thread_pool *pool; /* NULL for the calling thread alone */
    char *scratch;     /* NULL, or HOSTMATH_SCRATCH_BYTES for each thread, aligned to a page */
} hostmath;

enum { HOSTMATH_SCRATCH_BYTES = 9 << 20 };

/* This machine, with its best instruction set or the one that $INGOT_CPU_ISA names. Both are looked
 * up once in a process. */
ingot_status hostmath_init(thread_pool *pool, hostmath *host);

/* "avx512", "avx2", "neon" or "portable", if this processor has it; NULL or "" for the best. */
ingot_status instruction_set_find(const char *name, const instruction_set **found);
const char *instruction_set_name(const instruction_set *instructions);

/* C = alpha A B + beta C, or just the elements with row >= column. */
ingot_status hostmath_product(const hostmath *host, double alpha, const ingot_matrix *a,
                              const ingot_matrix *b, double beta, const ingot_matrix *c,
                              bool lower_only);

/* Solves A X = alpha B for a triangular A. alpha is not 0. */
typedef struct triangle_form {
    bool upper;
    bool unit_diagonal;
    bool diagonal_of_roots; /* whose reciprocals are finite, and may stand in for divisions */
} triangle_form;

ingot_status hostmath_solve(const hostmath *host, triangle_form form, double alpha,
                            const ingot_matrix *a, const ingot_matrix *b, const ingot_matrix *x);

/* A = L L^T, on lower triangles. Each matrix's status is 0, or the number from 1 of its first pivot
 * that is not positive. As in LAPACK, the factor is then right as far as that pivot. */
ingot_status hostmath_cholesky(const hostmath *host, const ingot_matrix *a,
                               const ingot_matrix *factor, int32_t *statuses);

/* Sets the diagonal of each failed factor to NaN. */
void hostmath_mark_failures(const ingot_matrix *factor, const int32_t *statuses);

/* Copies f32 or f64 matrices, or just the elements with row >= column. */
ingot_status hostmath_copy(const hostmath *host, const ingot_matrix *from, const ingot_matrix *to,
                           bool lower_only);

/* Fills the lower triangle of `full` from a vector of its columns, or of its rows, end to end. */
ingot_status hostmath_expand(const hostmath *host, const ingot_matrix *packed, bool by_rows,
                             const ingot_matrix *full);

/* Twice the sum, in f64, of the logarithms of the diagonal. It cannot fail. */
void hostmath_logdet(const ingot_matrix *factor, const ingot_matrix *result);

#endif
