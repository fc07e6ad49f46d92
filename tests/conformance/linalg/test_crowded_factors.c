/* Factors and solves that are many or large enough to fill a GPU, where it changes its kernels, and
 * diagonals at the ends of the range. The CPU gets smaller counts. */
#include "factors.h"
#include "solves.h"

#include <math.h>

static ingot_type alternate_type(int64_t index) {
    return index % 2 ? INGOT_F64 : INGOT_F32;
}

static void a_factor_for_each_multiprocessor(void **state) {
    (void)state;
    static const int64_t orders[] = {17, 32, 47, 64, 81, 128, 150, 224, 250};
    random_state random = {1};
    for (int64_t index = 0; index < 2 * COUNT(orders); index++) {
        int64_t n = orders[index / 2];
        cholesky_case problem = random_cholesky(alternate_type(index), n, &random);
        problem.batch = by_device(2, n <= 64 ? 600 : 140);
        problem.right_sides = 1;
        problem.without_status = false;
        problem.flaw = (flaw)(index % (NAN_IN_PIVOT_ROW + 1));
        problem.flawed_row = random_between(&random, 0, n - 1);
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void many_solves_of_middling_order(void **state) {
    (void)state;
    static const int64_t orders[] = {33, 64, 100, 140};
    random_state random = {2};
    for (int64_t index = 0; index < 4 * COUNT(orders); index++) {
        int64_t right_sides = index < 3 * COUNT(orders) ? 4 : by_device(70, 34000);
        solve_case problem = random_solve(index * 7, orders[index % 4], right_sides, &random);
        problem.batch = right_sides == 4 ? by_device(2, 140) : 1;
        if (index % 3 == 1 && right_sides == 4) {
            problem.hazard = index % 2 ? INF_IN_B : ZERO_ON_DIAGONAL;
            problem.diagonal = INGOT_NON_UNIT;
            problem.b = problem.x;
        }
        check_solve(problem);
    }
    assert_trials_passed();
}

/* Aligned lines move 16 bytes at a time, in either direction and in either orientation. */
static void aligned_solves_in_every_form(void **state) {
    (void)state;
    random_state random = {3};
    for (int64_t form = 0; form < SOLVE_FORMS; form++) {
        solve_case problem = random_solve(form, 256, form % 3 ? by_device(8, 640) : 1, &random);
        problem.a = random_bits(&random) % 2 ? BY_ROWS : PADDED_COLUMNS;
        problem.b = problem.x = random_bits(&random) % 2 ? PADDED_ROWS : BY_COLUMNS;
        problem.precision = form % 5 ? INGOT_PRECISION_DEFAULT : INGOT_PRECISION_IEEE;
        problem.hazard = form % 7 ? NO_HAZARD : INF_IN_B;
        check_solve(problem);
    }
    assert_trials_passed();
}

static void check_large_factors(int64_t n, int64_t batch) {
    random_state random = {(uint64_t)n};
    for (int64_t index = 0; index < 2; index++) {
        cholesky_case problem = random_cholesky(alternate_type(index), n, &random);
        problem.batch = batch;
        problem.right_sides = 1;
        problem.without_status = false;
        problem.flaw = NEGATIVE_PIVOT;
        problem.flawed_row = n / 5;
        check_cholesky(problem);
    }
    assert_trials_passed();
}

static void panels_with_products_between_them(void **state) {
    (void)state;
    check_large_factors(by_device(300, 640), by_device(2, 56));
}

static void a_batch_in_the_least_workspace(void **state) {
    (void)state;
    use_device_options((ingot_device_options){.workspace_limit = 16 << 20});
    check_large_factors(330, by_device(2, 60));
}

/* A diagonal matrix of powers of two, so that every result is exact. */
static void check_extreme_diagonal(ingot_type type, int64_t n, int64_t batch) {
    const double subnormal = type == INGOT_F32 ? 0x1p-140 : 0x1p-1060;
    const double diagonal[] = {4, subnormal, type == INGOT_F32 ? 0x1p126 : 0x1p1022, INFINITY};
    int64_t bytes = batch * n * n * ingot_type_size(type);
    ingot_matrix a = ingot_batched(ingot_row_major(shared_alloc(bytes), type, n, n), batch, n * n);
    ingot_matrix factor = a;
    ingot_matrix x = a;
    factor.data = shared_alloc(bytes);
    x.data = shared_alloc(bytes);
    for (int64_t index = 0; index < batch * n; index++) {
        view_set(a, index / n, index % n, index % n, diagonal[index % n % 4]);
    }
    assert_ok(ingot_cholesky(test_queue, INGOT_LOWER, a, factor, NULL, NULL));
    assert_ok(ingot_wait(test_queue));
    for (int64_t index = 0; index < batch * n; index++) {
        int64_t row = index % n;
        assert_true(view_get(factor, index / n, row, row) == sqrt(diagonal[row % 4]));
        assert_true(row == 0 || view_get(factor, index / n, row, row / 2) == 0);
        view_set(a, index / n, row, row, diagonal[row % 3]);
    }

    /* The subnormal has no reciprocal, and that of the largest is only just normal. */
    for (int64_t columns = 1; columns <= n; columns += n - 1) {
        assert_ok(ingot_trsm(test_queue, INGOT_LEFT, INGOT_LOWER, INGOT_NO_TRANSPOSE,
                             INGOT_NON_UNIT, 1, a, ingot_window(a, 0, n - columns, n, columns),
                             ingot_window(x, 0, n - columns, n, columns), NULL));
        assert_ok(ingot_wait(test_queue));
        for (int64_t index = 0; index < n * columns; index++) {
            int64_t column = n - 1 - (index / n);
            assert_true(view_get(x, batch - 1, index % n, column) == (index % n == column));
        }
    }
}

static void diagonals_at_the_ends_of_the_range(void **state) {
    (void)state;
    static const int64_t orders[] = {5, 14, 41, 152};
    for (int64_t index = 0; index < 2 * COUNT(orders); index++) {
        check_extreme_diagonal(alternate_type(index), orders[index / 2], 1);
        check_extreme_diagonal(alternate_type(index), orders[index / 2], by_device(2, 140));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_factor_for_each_multiprocessor),
        cmocka_unit_test(many_solves_of_middling_order),
        cmocka_unit_test(aligned_solves_in_every_form),
        cmocka_unit_test(panels_with_products_between_them),
        cmocka_unit_test(diagonals_at_the_ends_of_the_range),
        cmocka_unit_test_teardown(a_batch_in_the_least_workspace, restore_device),
    };
    return RUN_ON_DEVICE(tests);
}
