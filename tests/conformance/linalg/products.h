/* Trials of GEMM, GEMV and SYRK. */
#ifndef INGOT_TESTS_LINALG_PRODUCTS_H
#define INGOT_TESTS_LINALG_PRODUCTS_H

#include "trial.h"

typedef enum product_call { GEMM, GEMV, SYRK_LOWER, SYRK_UPPER } product_call;

/* The values of a product. Both `a` and `b` see k along the columns: `b` fills B^T. */
typedef struct product_family {
    const char *name;
    element_source *a;
    element_source *b;
    element_source *c;
    bool exact; /* every partial sum is exact in f32 */
} product_family;

extern const product_family uniform_family;

/* Small integers, on which one missing term of a million shows. */
extern const product_family integer_family;

typedef struct product_case {
    product_call call;
    ingot_type type;
    bool f32_output;
    ingot_precision precision;
    int64_t m;
    int64_t n;
    int64_t k;
    int64_t batch;
    double alpha;
    double beta;
    layout a;
    layout b;
    layout c;
    const product_family *family;
    uint64_t seed;
} product_case;

/* A B on one uniform matrix of each, by rows. */
product_case plain_product(product_call call, ingot_type type, int64_t m, int64_t n, int64_t k);

/* Draws the layouts, alpha, beta, the output's type and the seed. */
product_case vary_product(product_case problem, random_state *random);

/* Runs a trial, and returns the norm of its errors as check_relation() does. */
double check_product(product_case problem);

/* The same, and the normwise error must be within twice that of INGOT_PRECISION_IEEE. */
void check_against_ieee(product_case problem);

#endif
