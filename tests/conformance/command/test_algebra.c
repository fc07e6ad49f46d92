/* ingot matmul and ingot solve on small matrices whose answers are exact. */
#include "support/command.h"
#include "support/device.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void write_npy(const char *name, const char *shape, const float *data, size_t bytes) {
    enum { PREFIX = 10, HEADER = 118 };
    char file[512] = "\x93NUMPY\1\0\x76";
    char dictionary[HEADER];
    snprintf(dictionary, HEADER, "{'descr': '<f4', 'fortran_order': False, 'shape': %s}", shape);
    snprintf(file + PREFIX, HEADER + 1, "%-*s\n", HEADER - 1, dictionary);
    memcpy(file + PREFIX + HEADER, data, bytes);
    scratch_write_bytes(name, file, PREFIX + HEADER + bytes);
}

static void a_product_is_formed_in_the_chosen_type(void **state) {
    (void)state;
    scratch_write("a.csv", "1,2,3\n4,5,6\n");
    scratch_write("b.mtx", "%%MatrixMarket matrix array real general\n3 2\n1\n0\n0.5\n0.1\n0\n0\n");
    assert_prints("ingot matmul a.csv b.mtx", "2.5 0.1\n7 0.4\n");
    assert_prints("ingot matmul a.csv b.mtx --type f16", "2.5 0.099975586\n7 0.39990234\n");
    assert_prints("ingot matmul a.csv b.mtx --type bf16", "2.5 0.100097656\n7 0.40039063\n");
    assert_prints("ingot matmul a.csv b.mtx --type f32 -o c.csv", "");
    assert_file_holds("c.csv", "2.5,0.1\n7,0.4\n");
}

static void vectors_and_batches_follow_numpy(void **state) {
    (void)state;
    const float data[] = {4, 2, 2, 5, 1, 0, 0, 16};
    write_npy("batch.npy", "(2, 2, 2)", data, sizeof data);
    write_npy("vector.npy", "(2,)", data, 2 * sizeof *data);
    assert_prints("ingot matmul batch.npy batch.npy", "20 18\n18 29\n\n1 0\n0 256\n");
    assert_prints("ingot matmul vector.npy batch.npy -o c.npy; head -c 69 c.npy | tail -c 59",
                  "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }");

    outcome solved = run_line("ingot solve batch.npy vector.npy");
    assert_string_equal(solved.output, "1 0\n4 0.125\n");
    const char *first = strstr(solved.errors, "log det: ");
    assert_true(fabs(number_after(solved.errors, "log det: ") - log(16)) < 1e-14);
    assert_true(fabs(number_after(first + 1, "log det: ") - log(16)) < 1e-14);
}

static void a_solve_prints_values_alone_and_reports_the_rest(void **state) {
    (void)state;
    scratch_write("a.csv", "4,2\n2,5\n");
    scratch_write("b.csv", "8,2\n12,-3\n");
    outcome solved = run_line("ingot solve a.csv");
    assert_string_equal(solved.output, "0.1875\n0.125\n");
    assert_holds(solved.errors, ingot_device_describe(test_device)->name);
    assert_true(number_after(solved.errors, "time: ") > 0);
    assert_true(number_after(solved.errors, "residual: ") == 0);

    assert_prints("ingot solve a.csv b.csv --type f32 -o x.csv", "");
    assert_file_holds("x.csv", "1,1\n2,-1\n");
}

static void the_residual_is_that_of_the_system_in_the_file(void **state) {
    (void)state;
    /* Rounded to f32, this is 4 x = 1. */
    scratch_write("a.csv", "4.00000008\n");
    outcome solved = run_line("ingot solve a.csv --type f32");
    assert_string_equal(solved.output, "0.25\n");
    assert_true(fabs(number_after(solved.errors, "residual: ") - 1e-8) < 1e-10);
}

static void a_failed_pivot_is_named_and_nothing_is_written(void **state) {
    (void)state;
    scratch_write("a.csv", "1,2,0\n2,1,0\n0,0,1\n");
    scratch_write("x.csv", "old");
    assert_exits("ingot solve a.csv -o x.csv", EXIT_FAILED, "a.csv", "not positive definite",
                 "pivot 2 of 3");
    assert_file_holds("x.csv", "old");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_product_is_formed_in_the_chosen_type),
        cmocka_unit_test(vectors_and_batches_follow_numpy),
        cmocka_unit_test(a_solve_prints_values_alone_and_reports_the_rest),
        cmocka_unit_test(the_residual_is_that_of_the_system_in_the_file),
        cmocka_unit_test(a_failed_pivot_is_named_and_nothing_is_written),
    };
    return RUN_ON_DEVICE(tests);
}
