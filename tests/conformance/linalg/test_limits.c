/* Batches longer than a GPU's grid is tall, the least workspace, and odd counts of threads. */
#include "factors.h"
#include "products.h"
#include "solves.h"

enum { LONG_BATCH = 65535 + 70, LEAST_WORKSPACE = 16 << 20 };

static void long_batches_of_products(void **state) {
    (void)state;
    static const product_call calls[] = {GEMM, GEMM, GEMV, SYRK_UPPER};
    static const ingot_type types[] = {INGOT_F32, INGOT_F16, INGOT_BF16, INGOT_F64};
    random_state random = {1};
    for (int64_t index = 0; index < COUNT(calls); index++) {
        product_case problem = plain_product(calls[index], types[index], 3, 2, 4);
        problem = vary_product(problem, &random);
        problem.batch = LONG_BATCH;
        problem.a = index % 2 ? SCATTERED : BY_ROWS;
        problem.b = index == 1 ? SHARED_BATCH : BY_COLUMNS;
        problem.c = ODD_ROWS;
        check_product(problem);
    }
    assert_trials_passed();
}

static void long_batches_of_factors_and_solves(void **state) {
    (void)state;
    random_state random = {2};
    cholesky_case factors = random_cholesky(INGOT_F32, 3, &random);
    factors.batch = LONG_BATCH;
    factors.right_sides = 1;
    factors.a = factors.factor = factors.b = factors.x = BY_ROWS;
    factors.without_status = false;
    factors.flaw = NEGATIVE_PIVOT;
    factors.flawed_row = 1;
    check_cholesky(factors);

    solve_case solves = random_solve(19, 3, 2, &random);
    solves.batch = LONG_BATCH;
    solves.a = solves.b = solves.x = BY_COLUMNS;
    check_solve(solves);
    assert_trials_passed();
}

static void use_least_workspace(void) {
    if (test_device_is_cpu()) {
        print_message("skipped: the CPU has no workspace\n");
        skip();
    }
    use_device_options((ingot_device_options){.workspace_limit = LEAST_WORKSPACE});
}

/* A copy of the inputs, in whatever form, would not fit. */
static void products_in_the_least_workspace(void **state) {
    (void)state;
    use_least_workspace();
    product_case problems[] = {
        plain_product(GEMM, INGOT_F32, 1700, 1500, 1800),
        plain_product(GEMM, INGOT_F32, 130, 140, 20000),
        plain_product(GEMM, INGOT_F16, 300, 260, 17001),
        plain_product(SYRK_LOWER, INGOT_F32, 2100, 0, 2100),
        plain_product(GEMM, INGOT_F32, 512, 512, 512),
    };
    problems[4].batch = 9;
    for (int64_t index = 0; index < COUNT(problems); index++) {
        problems[index].family = &integer_family;
        problems[index].beta = index % 2 ? 0 : -2;
        check_product(problems[index]);
    }
    assert_trials_passed();
}

static void factors_and_solves_in_the_least_workspace(void **state) {
    (void)state;
    use_least_workspace();
    random_state random = {3};
    cholesky_case factors = random_cholesky(INGOT_F32, 2200, &random);
    factors.factor = ODD_COLUMNS;
    check_cholesky(factors);
    check_solve(random_solve(0, 2100, 2100, &random));
    assert_trials_passed();
}

static void any_count_of_threads(void **state) {
    (void)state;
    if (!test_device_is_cpu()) {
        print_message("skipped: only the CPU has a count of threads\n");
        skip();
    }
    static const int64_t counts[] = {1, 3, 8};
    random_state random = {4};
    for (int64_t index = 0; index < COUNT(counts); index++) {
        use_device_options((ingot_device_options){.threads = counts[index]});
        ingot_type type = index % 2 ? INGOT_F64 : INGOT_F32;
        check_product(vary_product(plain_product(GEMM, type, 410, 390, 450), &random));
        check_product(vary_product(plain_product(GEMM, INGOT_F16, 9, 2000, 300), &random));
        check_product(vary_product(plain_product(GEMV, type, 20, 1, 50000), &random));
        check_product(vary_product(plain_product(SYRK_LOWER, type, 400, 0, 200), &random));
        check_cholesky(random_cholesky(type, 600, &random));
        check_solve(random_solve(index * 13, 330, 250, &random));
    }
    assert_trials_passed();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_batches_of_products),
        cmocka_unit_test(long_batches_of_factors_and_solves),
        cmocka_unit_test_teardown(products_in_the_least_workspace, restore_device),
        cmocka_unit_test_teardown(factors_and_solves_in_the_least_workspace, restore_device),
        cmocka_unit_test_teardown(any_count_of_threads, restore_device),
    };
    return RUN_ON_DEVICE(tests);
}
