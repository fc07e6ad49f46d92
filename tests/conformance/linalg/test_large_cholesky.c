/* Cholesky factors that are blocked, and matrices that are ill-conditioned. */
#include "factors.h"
#include "lapack.h"

#include <math.h>

static void each_storage_and_triangle(void **state) {
    (void)state;
    random_state random = {1};
    for (int index = 0; index < 6; index++) {
        int64_t n = by_device(400, 900) + random_between(&random, 0, 300);
        cholesky_case problem = random_cholesky(index % 4 < 2 ? INGOT_F32 : INGOT_F64, n, &random);
        problem.triangle = index % 2 ? INGOT_LOWER : INGOT_UPPER;
        problem.storage = (factor_storage)(index % 3);
        problem.right_sides = index == 1 ? 300 : problem.right_sides;
        problem.batch = index == 4 ? 2 : 1;
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void many_panels(void **state) {
    (void)state;
    random_state random = {2};
    for (int index = 0; index < 2; index++) {
        int64_t n = index ? by_device(1024, 2048) : by_device(1283, 3203);
        cholesky_case problem = random_cholesky(index ? INGOT_F64 : INGOT_F32, n, &random);
        problem.storage = IN_PLACE;
        problem.factor = PADDED_ROWS;
        problem.triangle = INGOT_LOWER;
        problem.right_sides = 1;
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void a_late_pivot_fails(void **state) {
    (void)state;
    random_state random = {3};
    for (flaw kind = NEGATIVE_PIVOT; kind <= NAN_IN_PIVOT_ROW; kind++) {
        int64_t n = by_device(520, 1100);
        cholesky_case problem =
            random_cholesky(kind == NAN_PIVOT ? INGOT_F64 : INGOT_F32, n, &random);
        problem.flaw = kind;
        problem.flawed_row = random_between(&random, n / 3, n - 1);
        problem.batch = kind == NAN_IN_PIVOT_ROW ? 2 : 1;
        problem.without_status = kind == ZERO_PIVOT;
        check_cholesky(problem);
    }
    assert_trials_passed();
}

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

static void check_ill_conditioned(const char *family, element_source *source, bool against_lapack) {
    random_state random = {4};
    const int64_t orders[] = {60, 200, by_device(420, 900),
                              against_lapack ? by_device(0, 2500) : 0};
    for (int64_t index = 0; index < 2 * COUNT(orders) && orders[index / 2] > 0; index++) {
        int64_t n = orders[index / 2];
        cholesky_case problem = random_cholesky(index % 2 ? INGOT_F64 : INGOT_F32, n, &random);
        problem.family = family;
        problem.source = source;
        problem.without_status = false;
        problem.precision = against_lapack ? INGOT_PRECISION_DEFAULT : problem.precision;
        /* On that matrix in f64, a LAPACK without fused multiply-adds rounds each element just
         * once, and other builds of it err ten times as much. */
        problem.against_lapack =
            against_lapack && (source != correlated || problem.type == INGOT_F32);
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void decaying_covariance(void **state) {
    (void)state;
    check_ill_conditioned("covariance", covariance, false);
}

static void strong_correlation(void **state) {
    (void)state;
    check_ill_conditioned("correlated", correlated, false);
}

static void graded_scales(void **state) {
    (void)state;
    check_ill_conditioned("graded", graded, false);
}

static void all_are_as_accurate_as_lapack_s(void **state) {
    (void)state;
    require_lapack();
    check_ill_conditioned("covariance", covariance, true);
    check_ill_conditioned("correlated", correlated, true);
    check_ill_conditioned("graded", graded, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_storage_and_triangle),
        cmocka_unit_test(many_panels),
        cmocka_unit_test(a_late_pivot_fails),
        cmocka_unit_test(decaying_covariance),
        cmocka_unit_test(strong_correlation),
        cmocka_unit_test(graded_scales),
        cmocka_unit_test(all_are_as_accurate_as_lapack_s),
    };
    return RUN_ON_DEVICE(tests);
}
