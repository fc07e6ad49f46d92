/* What matmul and solve refuse before the device has any say. */
#include "support/command.h"

#include <stdlib.h>

static int write_matrices(void **state) {
    (void)state;
    scratch_write("wide.csv", "1,2,3\n4,5,6\n");
    scratch_write("square.csv", "2,1\n1,2\n");
    scratch_write("row.csv", "1,2\n");
    scratch_write("out.csv", "old");
    return setenv("INGOT_DEVICE", "cpu", 1);
}

static int check_output_is_untouched(void **state) {
    (void)state;
    assert_file_holds("out.csv", "old");
    assert_int_equal(scratch_count("out.csv*"), 1);
    return 0;
}

static void mismatched_shapes_are_both_given(void **state) {
    (void)state;
    assert_exits("ingot matmul wide.csv square.csv -o out.csv", EXIT_FAILED, "shapes do not match",
                 "wide.csv is 2 x 3", "square.csv is 2 x 2");
    assert_exits("ingot solve wide.csv -o out.csv", EXIT_FAILED, "square", "2 x 3");
    assert_exits("ingot solve square.csv row.csv -o out.csv", EXIT_FAILED, "1 x 2", "as a column");
}

static void a_bad_file_is_named_with_its_line(void **state) {
    (void)state;
    scratch_write("ragged.csv", "1,2\n3\n");
    scratch_write("large.csv", "1,2\n3,1e6\n");
    assert_exits("ingot solve absent.mtx -o out.csv", EXIT_FAILED, "absent.mtx", "No such file");
    assert_exits("ingot solve . -o out.csv", EXIT_FAILED, "Is a directory");
    assert_exits("ingot matmul square.csv ragged.csv -o out.csv", EXIT_FAILED, "ragged.csv:2");
    assert_exits("ingot matmul large.csv large.csv --type f16", EXIT_FAILED, "large.csv:2", "f16");
    assert_exits("ingot solve square.csv -o out.doc", EXIT_FAILED, "out.doc", ".npy");
}

static void symmetry_is_checked_to_the_stated_tolerance(void **state) {
    (void)state;
    /* 128 eps sqrt(4 x 9) is 1.7e-13 in f64, and 9.2e-5 in f32. */
    scratch_write("near.csv", "4,1.00000000000015\n1,9\n");
    scratch_write("far.csv", "4,1.00000000000019\n1,9\n");
    scratch_write("farther.csv", "4,1.0001\n1,9\n");
    run_line("ingot solve near.csv && ingot solve far.csv --type f32");
    assert_exits("ingot solve far.csv -o out.csv", EXIT_FAILED, "far.csv", "not symmetric",
                 "entry (2, 1) is 1 ", "entry (1, 2) is 1.00000000000019", "1.7e-13");
    assert_exits("ingot solve farther.csv --type f32", EXIT_FAILED, "not symmetric", "9.2e-05");
}

static void values_that_are_not_finite_are_refused(void **state) {
    (void)state;
    scratch_write("nan.csv", "1,nan\n0,1\n");
    scratch_write("tiny.csv", "1e-30\n");
    scratch_write("huge.csv", "1e30\n");
    assert_exits("ingot solve nan.csv -o out.csv", EXIT_FAILED, "nan.csv", "entry (1, 2) is nan");
    assert_exits("ingot solve square.csv nan.csv", EXIT_FAILED, "nan.csv", "entry (1, 2) is nan");
    assert_exits("ingot solve tiny.csv huge.csv --type f32 -o out.csv", EXIT_FAILED,
                 "f32 overflows");
}

static void no_memory_is_a_message(void **state) {
    (void)state;
    /* Neither file holds a value, and their product takes 8 TB. */
    scratch_write("tall.mtx", "%%MatrixMarket matrix array real general\n1000000 0\n");
    scratch_write("flat.mtx", "%%MatrixMarket matrix array real general\n0 1000000\n");
    assert_exits("ingot matmul tall.mtx flat.mtx -o out.csv", EXIT_FAILED, "the product", "memory");
}

int main(void) {
#define REFUSAL(test) cmocka_unit_test_teardown(test, check_output_is_untouched)
    const struct CMUnitTest tests[] = {
        REFUSAL(mismatched_shapes_are_both_given),
        REFUSAL(a_bad_file_is_named_with_its_line),
        REFUSAL(symmetry_is_checked_to_the_stated_tolerance),
        REFUSAL(values_that_are_not_finite_are_refused),
        REFUSAL(no_memory_is_a_message),
    };
    return cmocka_run_group_tests(tests, write_matrices, NULL);
}
