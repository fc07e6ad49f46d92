/* The triangular solve in each of its forms. */
#include "solves.h"

static void every_form_at_random_sizes(void **state) {
    (void)state;
    random_state random = {1};
    for (int form = 0; form < 8 * SOLVE_FORMS; form++) {
        int64_t limit = form < 4 * SOLVE_FORMS ? 40 : 200;
        int64_t n = random_extent(&random, limit);
        int64_t right_sides = form % 3 == 0 ? 1 : random_extent(&random, limit / 2);
        solve_case problem = random_solve(form, n, right_sides, &random);
        problem.batch = form % 50 == 7 ? 0 : random_between(&random, 1, 3);
        problem.precision = (ingot_precision)random_between(&random, 0, 2);
        check_solve(problem);
    }
    assert_trials_passed();
}

static void large_with_few_right_sides(void **state) {
    (void)state;
    random_state random = {2};
    for (int64_t index = 0; index < 8; index++) {
        int64_t n = by_device(600, 1400) + random_between(&random, 0, 300);
        int64_t right_sides = index < 6 ? 1 : random_between(&random, 2, 9);
        check_solve(random_solve(index * 11, n, right_sides, &random));
    }
    assert_trials_passed();
}

static void large_with_many_right_sides(void **state) {
    (void)state;
    random_state random = {3};
    for (int64_t index = 0; index < 6; index++) {
        int64_t n = index == 5 ? 48 : by_device(300, 1000) + random_between(&random, 0, 300);
        int64_t right_sides = index == 5 ? 9000 : by_device(200, 700) + index;
        check_solve(random_solve(index * 13, n, right_sides, &random));
    }
    assert_trials_passed();
}

static void zero_alpha_reads_neither_a_nor_b(void **state) {
    (void)state;
    random_state random = {4};
    for (int form = 0; form < SOLVE_FORMS; form += 3) {
        solve_case problem = random_solve(form, 37, 1 + form, &random);
        problem.alpha = 0;
        problem.batch = 2;
        check_solve(problem);
    }
    assert_trials_passed();
}

/* They reach the later steps of a substitution, and no earlier step, other column or matrix. */
static void inf_and_nan_follow_ieee(void **state) {
    (void)state;
    static const int64_t orders[] = {5, 50, 200};
    random_state random = {5};
    for (int64_t index = 0; index < 24; index++) {
        int64_t right_sides = index < 12 ? 1 : 40;
        solve_case problem = random_solve(index * 7, orders[index % 3], right_sides, &random);
        problem.hazard = (hazard)(NAN_IN_B + (index % 4));
        if (problem.hazard == ZERO_ON_DIAGONAL) {
            problem.diagonal = INGOT_NON_UNIT;
        }
        problem.batch = 2;
        problem.b = problem.x;
        check_solve(problem);
    }
    assert_trials_passed();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_at_random_sizes),
        cmocka_unit_test(large_with_few_right_sides),
        cmocka_unit_test(large_with_many_right_sides),
        cmocka_unit_test(zero_alpha_reads_neither_a_nor_b),
        cmocka_unit_test(inf_and_nan_follow_ieee),
    };
    return RUN_ON_DEVICE(tests);
}
