/* Cholesky factors of matrices that are ill-conditioned, or on which the order of a sum tells. */
#include "factors.h"
#include "lapack.h"

#include <math.h>

/* A squared-exponential kernel with a little jitter: a condition of 5e4 in f32 and 5e12 in f64. */
static double covariance(const position *at) {
    double distance = (double)(at->row - at->column) / 20;
    double jitter = at->type == INGOT_F32 ? 1e-3 : 1e-11;
    return exp(-0.5 * distance * distance) + (at->row == at->column ? jitter : 0);
}

/* Every entry is close to 1, so each pivot is what is left after cancellation. */
static double correlated(const position *at) {
    double length = at->type == INGOT_F32 ? 1e3 : 1e9;
    return exp((double)(at->column - at->row) / length);
}

/* A well-conditioned matrix whose rows and columns are scaled over 24 orders of magnitude. */
static double graded(const position *at) {
    double value = at->row == at->column ? 2 * sqrt((double)at->rows) : uniform_source(at);
    return ldexp(value, (int)((at->row * 7 % 81) + (at->column * 7 % 81) - 80));
}

static double coordinate(int64_t point, int axis) {
    random_state random = {(uint64_t)((2 * point) + axis)};
    return random_uniform(&random, 0, 1);
}

/* The covariance of points in a square. The first few columns of its factor make up most of it. */
static double scattered(const position *at) {
    double distance = hypot(coordinate(at->row, 0) - coordinate(at->column, 0),
                            coordinate(at->row, 1) - coordinate(at->column, 1));
    double jitter = at->type == INGOT_F32 ? 1e-3 : 1e-10;
    return exp(-5 * distance * distance) + (at->row == at->column ? jitter : 0);
}

/* One large eigenvalue, as in the Gram matrix of data whose mean is not zero. */
static double offset(const position *at) {
    double noise = at->row == at->column ? 2 * sqrt((double)at->rows) : uniform_source(at);
    return 1000 + noise;
}

/* The opposite: each element's last products are its largest. */
static double autoregressive(const position *at) {
    return pow(0.9, (double)(at->row - at->column));
}

typedef struct family {
    const char *name;
    element_source *source;
} family;

/* So many of the first families are. */
enum { ILL_CONDITIONED = 3 };

static const family families[] = {{"covariance", covariance}, {"correlated", correlated},
                                  {"graded", graded},         {"scattered", scattered},
                                  {"offset", offset},         {"autoregressive", autoregressive}};

static cholesky_case hard_case(const family *kind, ingot_type type, int64_t n,
                               random_state *random) {
    cholesky_case problem = random_cholesky(type, n, random);
    problem.family = kind->name;
    problem.source = kind->source;
    problem.without_status = false;
    return problem;
}

static void each_keeps_the_bound(void **state) {
    (void)state;
    random_state random = {4};
    const int64_t orders[] = {60, 200, by_device(420, 900)};
    for (const family *kind = families; kind < families + COUNT(families); kind++) {
        for (int64_t index = 0; index < 2 * COUNT(orders); index++) {
            check_cholesky(
                hard_case(kind, index % 2 ? INGOT_F64 : INGOT_F32, orders[index / 2], &random));
        }
    }
    assert_trials_passed();
}

static bool can_be_compared(const cholesky_case *problem) {
    /* The norm of so small a graded matrix's error is that of one or two roundings. */
    if (problem->source == graded && !problem->by_worse_triangle) {
        return problem->n >= 200;
    }
    /* On this matrix, a LAPACK without fused multiply-adds rounds each element just once. A sum
     * from zero cannot follow it, and OpenBLAS too errs seven times as much. */
    return problem->source != correlated || problem->type == INGOT_F32 || !sums_from_zero();
}

static void check_against_lapack(cholesky_case problem) {
    problem.against_lapack = can_be_compared(&problem);
    check_cholesky(problem);
}

static void each_is_as_accurate_as_lapack_s(void **state) {
    (void)state;
    require_lapack();
    random_state random = {5};
    const int64_t orders[] = {16, 32, 40, 100, 200, by_device(420, 900)};
    for (const family *kind = families; kind < families + COUNT(families); kind++) {
        for (int64_t index = 0; index < 2 * COUNT(orders); index++) {
            check_against_lapack(
                hard_case(kind, index % 2 ? INGOT_F64 : INGOT_F32, orders[index / 2], &random));
        }
    }
    assert_trials_passed();
}

/* A small graded matrix's error, and one that is sampled, vary too much for the better triangle. */
static void the_ill_conditioned_keep_up_with_the_worse_triangle(void **state) {
    (void)state;
    require_lapack();
    const int64_t orders[] = {60, 200, by_device(420, 900), by_device(0, 2500)};
    for (const family *kind = families; kind < families + ILL_CONDITIONED; kind++) {
        random_state random = {4};
        for (int64_t index = 0; index < 2 * COUNT(orders) && orders[index / 2] > 0; index++) {
            cholesky_case problem =
                hard_case(kind, index % 2 ? INGOT_F64 : INGOT_F32, orders[index / 2], &random);
            problem.by_worse_triangle = true;
            check_against_lapack(problem);
        }
    }
    assert_trials_passed();
}

/* So little workspace makes the panels narrow. */
static void so_is_a_factor_of_several_panels(void **state) {
    (void)state;
    require_lapack();
    use_device_options((ingot_device_options){.workspace_limit = 16 << 20});
    random_state random = {6};
    const family kind = {"scattered", scattered};
    for (int index = 0; index < 3; index++) {
        cholesky_case problem =
            hard_case(&kind, index ? INGOT_F32 : INGOT_F64, by_device(500, 2900), &random);
        problem.storage = (factor_storage)index;
        problem.precision = index == 2 ? INGOT_PRECISION_IEEE : INGOT_PRECISION_DEFAULT;
        check_against_lapack(problem);
    }
    assert_trials_passed();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_keeps_the_bound),
        cmocka_unit_test(each_is_as_accurate_as_lapack_s),
        cmocka_unit_test(the_ill_conditioned_keep_up_with_the_worse_triangle),
        cmocka_unit_test_teardown(so_is_a_factor_of_several_panels, restore_device),
    };
    return RUN_ON_DEVICE(tests);
}
