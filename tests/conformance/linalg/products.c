#include "products.h"

#include "reference.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static double integer_source(const position *at) {
    return (double)(random_bits(at->random) % 5) - 2;
}

const product_family uniform_family = {"uniform", uniform_source, uniform_source, uniform_source,
                                       false};
const product_family integer_family = {"integers", integer_source, integer_source, integer_source,
                                       true};

product_case plain_product(product_call call, ingot_type type, int64_t m, int64_t n, int64_t k) {
    return (product_case){.call = call,
                          .type = type,
                          .m = m,
                          .n = call == GEMM ? n : (call == GEMV ? 1 : m),
                          .k = k,
                          .batch = 1,
                          .alpha = 1,
                          .family = &uniform_family};
}

product_case vary_product(product_case problem, random_state *random) {
    static const double alphas[] = {1, -1, 0.5, 0.7, -1.3};
    static const double betas[] = {0, 1, -2, 0, 0.3};
    int64_t last = problem.family->exact ? 2 : 4;
    problem.alpha = alphas[random_between(random, 0, last)];
    problem.beta = betas[random_between(random, 0, last)];
    problem.a = random_layout(random, REPEATING);
    problem.b = random_layout(random, REPEATING);
    problem.c = random_layout(random, SCATTERED);
    problem.f32_output = ingot_type_size(problem.type) == 2 && random_bits(random) % 2;
    problem.seed = random_bits(random) % 1000000;
    return problem;
}

typedef struct product_trial {
    product_case problem;
    const operand *a;
    const operand *b; /* NULL in SYRK */
    operand *c;
} product_trial;

static ingot_status record_product(const void *context) {
    const product_trial *made = context;
    const product_case *problem = &made->problem;
    ingot_linalg_options chosen = {.size = sizeof chosen, .precision = problem->precision};
    const ingot_linalg_options *options = problem->precision || problem->seed % 2 ? &chosen : NULL;
    if (!made->b) {
        return ingot_syrk(test_queue, problem->call == SYRK_LOWER ? INGOT_LOWER : INGOT_UPPER,
                          problem->alpha, made->a->view, problem->beta, made->c->view, options);
    }
    return (problem->call == GEMM ? ingot_gemm : ingot_gemv)(test_queue, problem->alpha,
                                                             made->a->view, made->b->view,
                                                             problem->beta, made->c->view, options);
}

static relation tolerances(const product_case *problem, ingot_type output_type) {
    bool is_f64 = problem->type == INGOT_F64;
    bool is_tf32 = problem->type == INGOT_F32 && problem->precision == INGOT_PRECISION_TF32;
    ingot_type sum_type = is_f64 ? INGOT_F64 : INGOT_F32;
    double steps = (double)problem->k + 2;
    relation claim = {.name = "C",
                      .batch = problem->batch,
                      .alpha = is_f64 ? problem->alpha : (float)problem->alpha,
                      .beta = is_f64 ? problem->beta : (float)problem->beta,
                      .extended = is_f64,
                      .relative = steps * unit_roundoff(sum_type),
                      .absolute = steps * smallest_subnormal(sum_type)};
    if (problem->type != sum_type || is_tf32) {
        claim.relative *= 2; /* tensor cores round their sums toward zero */
    }
    if (is_tf32) {
        claim.relative += 0x1p-9; /* two inputs, each cut to 11 bits */
    }
    if (problem->family->exact) {
        claim.relative = 0;
    }
    if (output_type != sum_type) {
        claim.rounding = unit_roundoff(output_type);
        claim.absolute += smallest_subnormal(output_type);
    }
    return claim;
}

static double judge_product(const product_trial *made) {
    const product_case *problem = &made->problem;
    ingot_matrix a = made->a->before;
    ingot_matrix b_transposed = made->b ? ingot_transposed(made->b->before) : a;
    if (problem->alpha == 0) {
        a.columns = b_transposed.columns = 0;
    }
    bool upper = problem->call == SYRK_UPPER;
    ingot_matrix old = upper ? ingot_transposed(made->c->before) : made->c->before;
    ingot_matrix actual = upper ? ingot_transposed(made->c->view) : made->c->view;
    relation claim = tolerances(problem, actual.type);
    claim.name = upper ? "C^T" : "C";
    claim.lower_only = !made->b;
    double error = 0;
    for (; claim.matrix < problem->batch; claim.matrix++) {
        claim.a = dense_copy(a, claim.matrix, WHOLE);
        claim.b_transposed = dense_copy(b_transposed, claim.matrix, WHOLE);
        claim.c = problem->beta == 0 ? (dense){0} : dense_copy(old, claim.matrix, WHOLE);
        claim.actual = dense_copy(actual, claim.matrix, WHOLE);
        error = hypot(error, check_relation(&claim));
        free(claim.a.values);
        free(claim.b_transposed.values);
        free(claim.c.values);
        free(claim.actual.values);
    }
    return error;
}

double check_product(product_case problem) {
    static const char *const calls[] = {"gemm", "gemv", "syrk lower", "syrk upper"};
    static const char *const precisions[] = {"default", "ieee", "tf32"};
    static const part written[] = {WHOLE, WHOLE, LOWER_PART, UPPER_PART};
    random_state *random = trial_begin(
        problem.seed,
        "%s m=%" PRId64 " n=%" PRId64 " k=%" PRId64 " alpha=%g beta=%g, %s precision, %s data",
        calls[problem.call], problem.m, problem.n, problem.k, problem.alpha, problem.beta,
        precisions[problem.precision], problem.family->name);
    product_trial made = {.problem = problem};
    made.a = trial_operand("A", problem.type, problem.m, problem.k, problem.batch, problem.a);
    if (problem.call == GEMM || problem.call == GEMV) {
        made.b = trial_operand("B", problem.type, problem.k, problem.n, problem.batch, problem.b);
    }
    made.c = trial_operand("C", problem.f32_output ? INGOT_F32 : problem.type, problem.m, problem.n,
                           problem.batch, problem.c);
    trial_output(made.c, written[problem.call]);

    /* What must not be read stays poisoned. */
    if (problem.alpha != 0) {
        view_fill(made.a->view, WHOLE, problem.family->a, random);
    }
    if (problem.alpha != 0 && made.b) {
        view_fill(ingot_transposed(made.b->view), WHOLE, problem.family->b, random);
    }
    if (problem.beta != 0) {
        view_fill(made.c->view, written[problem.call], problem.family->c, random);
    }
    double error = trial_run(record_product, &made, INGOT_OK) ? judge_product(&made) : NAN;
    trial_end();
    return error;
}

void check_against_ieee(product_case problem) {
    double error = check_product(problem);
    problem.precision = INGOT_PRECISION_IEEE;
    double ieee_error = check_product(problem);
    if (!(error <= 2 * ieee_error)) {
        trial_begin(0, "the normwise error on %s data, %d x %d x %d", problem.family->name,
                    (int)problem.m, (int)problem.n, (int)problem.k);
        trial_fail("%.3g by default, and %.3g with ieee", error, ieee_error);
        trial_end();
    }
}
