/* Cholesky factors of small and middling orders, and pivots that fail. */
#include "factors.h"

static ingot_type alternate_type(int64_t index) {
    return index % 2 ? INGOT_F64 : INGOT_F32;
}

static void every_small_order(void **state) {
    (void)state;
    random_state random = {1};
    for (int64_t index = 0; index < 140; index++) {
        cholesky_case problem = random_cholesky(alternate_type(index), index / 2, &random);
        problem.batch = random_between(&random, 1, 3);
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void random_orders(void **state) {
    (void)state;
    random_state random = {2};
    for (int64_t index = 0; index < 60; index++) {
        int64_t n = random_extent(&random, 300);
        cholesky_case problem = random_cholesky(alternate_type(index), n, &random);
        problem.batch = index % 20 == 0 ? 0 : random_between(&random, 1, 2);
        problem.right_sides = index % 15 == 1 ? 0 : problem.right_sides;
        problem.precision = (ingot_precision)(index % 3);
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void batches(void **state) {
    (void)state;
    static const int64_t orders[] = {1, 3, 4, 8, 13, 16, 24, 32, 33, 64, 100, 128};
    random_state random = {3};
    for (int64_t index = 0; index < 2 * COUNT(orders); index++) {
        int64_t n = orders[index / 2];
        cholesky_case problem = random_cholesky(alternate_type(index), n, &random);
        problem.batch = random_between(&random, 1000, 2000) / (n + 4);
        problem.right_sides = random_between(&random, 1, 2);
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void check_flaws(bool without_status, int64_t rounds) {
    static const int64_t orders[] = {1, 2, 7, 16, 32, 33, 64, 129, 270};
    random_state random = {4 + without_status};
    for (int64_t index = 0; index < rounds * COUNT(orders); index++) {
        int64_t n = orders[index % COUNT(orders)];
        cholesky_case problem = random_cholesky(alternate_type(index), n, &random);
        const int64_t rows[] = {0, n - 1, n / 2, random_between(&random, 0, n - 1)};
        const int64_t counts[] = {1, 3, n <= 33 ? 41 : 2};
        problem.flaw = (flaw)random_between(&random, NEGATIVE_PIVOT, NAN_IN_PIVOT_ROW);
        problem.flawed_row = PICK(&random, rows);
        problem.batch = PICK(&random, counts);
        problem.without_status = without_status;
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void a_failed_pivot_is_reported_and_spares_the_batch(void **state) {
    (void)state;
    check_flaws(false, 10);
}

static void with_no_status_the_wait_fails(void **state) {
    (void)state;
    check_flaws(true, 2);
}

static void the_failure_names_the_pivot_and_is_reported_once(void **state) {
    (void)state;
    enum { N = 20 };
    double *values = shared_alloc(sizeof(double) * N * N);
    for (int64_t row = 0; row < N; row++) {
        values[row * (N + 1)] = row == 16 ? -1 : 1;
    }
    ingot_matrix a = ingot_row_major(values, INGOT_F64, N, N);
    assert_ok(ingot_cholesky(test_queue, INGOT_LOWER, a, a, NULL, NULL));
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_NOT_POSITIVE_DEFINITE, "pivot", "17");
    assert_ok(ingot_wait(test_queue));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_order),
        cmocka_unit_test(random_orders),
        cmocka_unit_test(batches),
        cmocka_unit_test(a_failed_pivot_is_reported_and_spares_the_batch),
        cmocka_unit_test(with_no_status_the_wait_fails),
        cmocka_unit_test(the_failure_names_the_pivot_and_is_reported_once),
    };
    return RUN_ON_DEVICE(tests);
}
