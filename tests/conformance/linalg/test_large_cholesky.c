/* Cholesky factors that are blocked. */
#include "factors.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_storage_and_triangle),
        cmocka_unit_test(many_panels),
        cmocka_unit_test(a_late_pivot_fails),
    };
    return RUN_ON_DEVICE(tests);
}
