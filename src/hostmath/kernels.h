/* What a processor provides: a table of kernels for each type in which sums are kept.
 *
 * "Native" means that type. Pointers are to native elements unless a type comes with them, and
 * strides count elements. A step is the column stride of a matrix whose columns are contiguous. A
 * kernel runs on one thread, and beta == 0 never reads its output. */
#ifndef INGOT_HOSTMATH_KERNELS_H
#define INGOT_HOSTMATH_KERNELS_H

#include "hostmath/hostmath.h"
#include "hostmath/view.h"

/* A matrix in panels of `tile_rows` rows: element (i, j) is at
 * (i / tile_rows) panel_stride + i % tile_rows + j step. With a panel stride of `tile_rows`, that
 * is plain column-major storage. */
typedef struct panels {
    void *data;
    int64_t step;
    int64_t panel_stride;
} panels;

/* C = alpha A B + beta C within a band of C. No extent is 0. */
typedef struct block_product {
    int64_t rows;
    int64_t columns;
    int64_t depth;
    double alpha;
    double beta;
    panels a;
    const void *b;
    int64_t b_row_stride;
    int64_t b_column_stride;
    void *c;
    int64_t c_step;
    band band;
} block_product;

/* y = alpha A x + beta y for contiguous vectors. No extent is 0. */
typedef struct vector_product {
    double alpha;
    double beta;
    view a; /* of any type that widens to the native one; one of its strides is 1 */
    const void *x;
    void *y;
} vector_product;

typedef struct cholesky_batch {
    const ingot_matrix *a;
    const ingot_matrix *factor;
    int32_t *statuses;
} cholesky_batch;

enum { MOST_LANE_GROUPS = 8 };

typedef struct kernel_table {
    ingot_type type;
    int64_t lanes;     /* elements in a vector */
    int64_t tile_rows; /* the block of C that stays in registers; a multiple of `lanes` */
    int64_t tile_columns;

    /* Copies any view, widening it, or a band of a native one to plain column-major storage. It
     * writes whole vectors, counted from the top of each column: their other lanes become 0. */
    void (*pack)(const view *from, band part, const panels *to);

    /* to = alpha from + beta to, within a band of any view, rounding once to its type. */
    void (*unpack)(double alpha, const void *from, int64_t step, double beta, const view *to,
                   band part);

    /* to = beta to, likewise. */
    void (*scale)(double beta, const view *to, band part);

    void (*multiply)(const block_product *product);
    void (*multiply_vector)(const vector_product *product);

    /* Overwrites X with the solution of X A^T = alpha X. X is a packed panel of `rows` rows, with a
     * step of `tile_rows`. */
    void (*solve_panel)(triangle_form form, const view *a, double alpha, void *x, int64_t rows);

    /* Overwrites a contiguous x with the solution of A x = x. One of A's strides is 1. */
    void (*solve_vector)(triangle_form form, const view *a, void *x);

    /* Cholesky from and to any native views; returns the status. The scratch holds a square whose
     * step is a multiple of `lanes` and of `tile_columns`. */
    int64_t (*factor)(const view *a, const view *factor, void *scratch, int64_t step);

    /* The same for `count` matrices from `first` on, each in a lane of its
     * own, of order below 256. That is at most MOST_LANE_GROUPS times `lanes`, and for each `lanes`
     * of them the scratch holds order (order + 1) vectors. */
    void (*factor_lanes)(const cholesky_batch *batch, int64_t first, int64_t count, void *scratch);
    /* C = alpha A B + beta C, where A's rows and B's columns are contiguous. */
    void (*multiply_dots)(double alpha, const view *a, const view *b, double beta, const view *c);
} kernel_table;

/* Kernels on pairs of bf16: 32 bits that hold two neighbouring terms of a sum, the first below.
 * They share the tiles of the f32 kernels. */
typedef struct pair_kernels {
    bool (*are_faster)(void); /* than the f32 kernels, on this processor */

    /* Each pairs what `pack` made of bf16 values, with zero for a missing last term: the columns of
     * A, or the rows of B. They return false if a value is too small for `multiply`. */
    bool (*pair_columns)(const view *from, const panels *to);
    bool (*pair_rows)(const view *from, uint32_t *to, int64_t step);

    /* The depth counts pairs, alpha is 1, beta is 0 or 1, and there is no band. B's columns are
     * contiguous, and C's have room for whole vectors. */
    void (*multiply)(const block_product *product);
} pair_kernels;

struct instruction_set {
    const char *name;
    bool (*is_present)(void);
    const kernel_table *f32;
    const kernel_table *f64;
    const pair_kernels *pairs; /* or null */
};

extern const kernel_table avx512_f32_kernels, avx512_f64_kernels;
extern const pair_kernels avx512_bf16_kernels;
extern const kernel_table avx2_f32_kernels, avx2_f64_kernels;
extern const kernel_table neon_f32_kernels, neon_f64_kernels;
extern const kernel_table portable_f32_kernels, portable_f64_kernels;

static inline const kernel_table *kernels_for(const hostmath *host, ingot_type type) {
    return type == INGOT_F64 ? host->instructions->f64 : host->instructions->f32;
}

#endif
