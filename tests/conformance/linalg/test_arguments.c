/* What the calls refuse, and the unusual arguments that they must take. */
#include "trial.h"

#include <math.h>
#include <stdlib.h>

enum { ELEMENTS = 4096 };

static const ingot_status refusal = INGOT_ERROR_ARGUMENT;

/* Three allocations of ones. */
static float *memory[3];

static int fill_with_ones(void **state) {
    (void)state;
    for (int index = 0; index < 3; index++) {
        memory[index] = memory[index] ? memory[index] : shared_alloc(ELEMENTS * sizeof(float));
        for (int element = 0; element < ELEMENTS; element++) {
            memory[index][element] = 1;
        }
    }
    return 0;
}

static ingot_matrix matrix(int index, int64_t rows, int64_t columns) {
    return ingot_row_major(memory[index], INGOT_F32, rows, columns);
}

static ingot_matrix typed(ingot_matrix view, ingot_type type) {
    view.type = type;
    return view;
}

static ingot_status multiply(ingot_matrix a, ingot_matrix b, ingot_matrix c) {
    return ingot_gemm(test_queue, 1, a, b, 0, c, NULL);
}

static ingot_status factor(ingot_matrix a, ingot_matrix output, void *status) {
    return ingot_cholesky(test_queue, INGOT_LOWER, a, output, status, NULL);
}

static ingot_status substitute(ingot_side side, ingot_matrix a, ingot_matrix b, ingot_matrix x) {
    return ingot_trsm(test_queue, side, INGOT_LOWER, INGOT_NO_TRANSPOSE, INGOT_NON_UNIT, 1, a, b, x,
                      NULL);
}

static ingot_status solve(ingot_matrix a, ingot_matrix b, ingot_matrix x) {
    return ingot_cholesky_solve(test_queue, INGOT_LOWER, a, b, x, NULL);
}

static void assert_nothing_ran_and_the_queue_works(void) {
    assert_ok(ingot_wait(test_queue));
    for (int element = 0; element < 3 * ELEMENTS; element++) {
        assert_true(memory[element / ELEMENTS][element % ELEMENTS] == 1);
    }
    assert_ok(multiply(matrix(0, 1, 7), matrix(1, 7, 1), matrix(2, 1, 1)));
    assert_ok(ingot_wait(test_queue));
    assert_true(memory[2][0] == 7);
}

static void shapes_must_agree(void **state) {
    (void)state;
    ingot_matrix square = matrix(0, 13, 13);
    assert_refused(multiply(matrix(0, 4, 13), matrix(1, 17, 5), matrix(2, 4, 5)), refusal, "13",
                   "17");
    assert_refused(multiply(square, matrix(1, 13, 5), matrix(2, 17, 5)), refusal, "13", "17");
    assert_refused(multiply(square, matrix(1, 13, 19), matrix(2, 13, 17)), refusal, "19", "17");
    assert_refused(multiply(ingot_batched(square, 11, 0), ingot_batched(square, 11, 0),
                            ingot_batched(matrix(2, 13, 13), 12, 169)),
                   refusal, "11", "12");
    assert_refused(ingot_gemv(test_queue, 1, square, matrix(1, 13, 17), 0, matrix(2, 13, 17), NULL),
                   refusal, "17");
    assert_refused(ingot_syrk(test_queue, INGOT_LOWER, 1, square, 0, matrix(2, 17, 17), NULL),
                   refusal, "13", "17");
    assert_refused(ingot_syrk(test_queue, INGOT_LOWER, 1, square, 0, matrix(2, 13, 17), NULL),
                   refusal, "17");
    assert_refused(factor(matrix(0, 13, 17), matrix(2, 13, 17), NULL), refusal, "13", "17");
    assert_refused(factor(square, matrix(2, 17, 17), NULL), refusal, "13", "17");
    assert_refused(ingot_cholesky_packed(test_queue, INGOT_LOWER, matrix(0, 90, 1),
                                         matrix(2, 13, 13), NULL, NULL),
                   refusal, "90", "91");
    assert_refused(solve(square, matrix(1, 17, 2), matrix(2, 17, 2)), refusal, "13", "17");
    assert_refused(solve(square, matrix(1, 13, 19), matrix(2, 13, 17)), refusal, "19", "17");
    assert_refused(substitute(INGOT_RIGHT, square, matrix(1, 13, 17), matrix(2, 13, 17)), refusal,
                   "17");
    assert_refused(substitute(INGOT_LEFT, matrix(0, 13, 17), matrix(1, 13, 2), matrix(2, 13, 2)),
                   refusal, "17");
    assert_refused(ingot_cholesky_logdet(test_queue, square, matrix(2, 17, 1), NULL), refusal,
                   "17");
    assert_refused(ingot_cholesky_logdet(test_queue, matrix(0, 13, 17), matrix(2, 1, 1), NULL),
                   refusal, "17");
    assert_refused(multiply(matrix(0, 4, -13), matrix(1, -13, 5), matrix(2, 4, 5)), refusal, "-13");
    assert_nothing_ran_and_the_queue_works();
}

static void types_must_agree(void **state) {
    (void)state;
    ingot_matrix a = matrix(0, 4, 4);
    ingot_matrix b = matrix(1, 4, 4);
    ingot_matrix c = matrix(2, 4, 4);
    ingot_matrix half_a = typed(a, INGOT_F16);
    ingot_matrix half_b = typed(b, INGOT_F16);
    ingot_matrix half_c = typed(c, INGOT_F16);
    assert_refused(multiply(a, typed(b, INGOT_F64), c), refusal, "f32", "f64");
    assert_refused(multiply(a, b, half_c), refusal, "f16");
    assert_refused(multiply(half_a, typed(b, INGOT_BF16), c), refusal, "bf16");
    assert_refused(multiply(half_a, half_b, typed(c, INGOT_BF16)), refusal, "bf16");
    assert_refused(multiply(half_a, half_b, typed(c, INGOT_F64)), refusal, "f64");
    assert_refused(multiply(typed(a, INGOT_I32), typed(b, INGOT_I32), typed(c, INGOT_I32)), refusal,
                   "i32");
    assert_refused(multiply(typed(a, INGOT_NO_TYPE), b, c), refusal, "");
    assert_refused(multiply(typed(a, (ingot_type)99), b, c), refusal, "");
    assert_refused(ingot_syrk(test_queue, INGOT_LOWER, 1, half_a, 0, half_c, NULL), refusal, "f16");
    assert_refused(factor(half_a, half_c, NULL), refusal, "f16");
    assert_refused(factor(a, typed(c, INGOT_F64), NULL), refusal, "f64");
    assert_refused(solve(a, b, typed(c, INGOT_F64)), refusal, "f64");
    assert_refused(substitute(INGOT_LEFT, half_a, half_b, half_c), refusal, "f16");
    assert_refused(ingot_cholesky_logdet(test_queue, a, typed(matrix(2, 1, 1), INGOT_F16), NULL),
                   refusal, "f16");
    assert_nothing_ran_and_the_queue_works();
}

static void choices_must_be_their_own(void **state) {
    (void)state;
    ingot_matrix a = matrix(0, 4, 4);
    ingot_matrix x = matrix(2, 4, 4);
    for (int wrong = 0; wrong < 4; wrong++) {
        int choices[] = {INGOT_LEFT, INGOT_LOWER, INGOT_TRANSPOSE, INGOT_UNIT};
        choices[wrong] = choices[(wrong + 1) % 4];
        assert_refused(ingot_trsm(test_queue, (ingot_side)choices[0], (ingot_triangle)choices[1],
                                  (ingot_transpose)choices[2], (ingot_diagonal)choices[3], 1, a, x,
                                  x, NULL),
                       refusal, "");
    }
    ingot_triangle neither = (ingot_triangle)77;
    assert_refused(ingot_cholesky(test_queue, neither, a, x, NULL, NULL), refusal, "77");
    assert_refused(ingot_cholesky_solve(test_queue, neither, a, x, x, NULL), refusal, "77");
    assert_refused(ingot_syrk(test_queue, neither, 1, a, 0, x, NULL), refusal, "77");
    ingot_linalg_options options = {.size = sizeof options, .precision = (ingot_precision)77};
    assert_refused(ingot_gemm(test_queue, 1, a, a, 0, x, &options), refusal, "77");
    assert_refused(ingot_gemm(NULL, 1, a, a, 0, x, NULL), refusal, "");
    assert_nothing_ran_and_the_queue_works();
}

static void views_must_lie_in_the_devices_memory(void **state) {
    (void)state;
    float foreign[16] = {0};
    ingot_matrix square = matrix(1, 4, 4);
    float *freed = shared_alloc(sizeof foreign);
    assert_ok(ingot_free(test_device, freed));
    const ingot_matrix strays[] = {
        ingot_row_major(foreign, INGOT_F32, 4, 4),
        ingot_row_major(freed, INGOT_F32, 4, 4),
        ingot_row_major(NULL, INGOT_F32, 4, 4),
        ingot_row_major((char *)memory[0] + 2, INGOT_F32, 4, 4),
        ingot_row_major(memory[0] + ELEMENTS - 15, INGOT_F32, 4, 4),
        ingot_strided(memory[0] + 11, INGOT_F32, 4, 4, -4, 1),
        ingot_strided(memory[0], INGOT_F32, 4, 4, INT64_C(1) << 62, 1),
        ingot_strided(memory[0], INGOT_F32, 4, 4, INT64_MAX, 1),
        ingot_strided(memory[0], INGOT_F32, 4, 4, 1, INT64_MIN),
        ingot_window(matrix(0, 8, 8), 5, 0, 4, 4),
        ingot_window(matrix(0, 8, 8), 1, -1, 4, 4),
    };
    for (int64_t index = 0; index < COUNT(strays); index++) {
        assert_refused(multiply(strays[index], square, matrix(2, 4, 4)), refusal, "");
        assert_refused(multiply(square, strays[index], matrix(2, 4, 4)), refusal, "");
        assert_refused(multiply(square, square, strays[index]), refusal, "");
        assert_refused(factor(strays[index], strays[index], NULL), refusal, "");
        assert_refused(solve(square, matrix(2, 4, 4), strays[index]), refusal, "");
    }
    ingot_matrix pair = ingot_batched(square, 2, 16);
    assert_refused(multiply(pair, pair, ingot_batched(matrix(2, 4, 4), 2, ELEMENTS - 15)), refusal,
                   "");
    assert_refused(factor(pair, pair, foreign), refusal, "status");
    assert_refused(factor(pair, pair, memory[2] + ELEMENTS - 1), refusal, "status");
    assert_nothing_ran_and_the_queue_works();
}

static void outputs_must_overlap_nothing(void **state) {
    (void)state;
    ingot_matrix a = matrix(0, 4, 4);
    ingot_matrix b = matrix(1, 4, 4);
    ingot_matrix last_of_a = ingot_row_major(memory[0] + 15, INGOT_F32, 4, 4);
    assert_refused(multiply(a, b, a), refusal, "overlap");
    assert_refused(multiply(a, b, b), refusal, "overlap");
    assert_refused(multiply(a, b, last_of_a), refusal, "overlap");
    assert_refused(multiply(a, b, ingot_strided(memory[2], INGOT_F32, 4, 4, 0, 1)), refusal, "");
    assert_refused(multiply(a, b, ingot_strided(memory[2], INGOT_F32, 4, 4, 3, 1)), refusal, "");
    assert_refused(multiply(ingot_batched(a, 2, 0), ingot_batched(b, 2, 0),
                            ingot_batched(matrix(2, 4, 4), 2, 15)),
                   refusal, "");
    assert_refused(ingot_syrk(test_queue, INGOT_LOWER, 1, a, 0, a, NULL), refusal, "overlap");
    assert_refused(factor(a, ingot_transposed(a), NULL), refusal, "overlap");
    assert_refused(factor(a, last_of_a, NULL), refusal, "overlap");
    assert_refused(factor(a, b, memory[1] + 5), refusal, "overlap");
    assert_refused(factor(a, b, memory[0] + 5), refusal, "overlap");
    assert_refused(ingot_cholesky_packed(test_queue, INGOT_LOWER, matrix(0, 10, 1), a, NULL, NULL),
                   refusal, "overlap");
    assert_refused(solve(a, b, a), refusal, "overlap");
    assert_refused(solve(a, b, ingot_transposed(b)), refusal, "overlap");
    assert_refused(substitute(INGOT_LEFT, a, a, a), refusal, "overlap");
    assert_refused(substitute(INGOT_LEFT, b, a, last_of_a), refusal, "overlap");
    assert_refused(ingot_cholesky_logdet(test_queue, a, matrix(0, 1, 1), NULL), refusal, "overlap");
    assert_nothing_ran_and_the_queue_works();
}

static bool ranges_meet(int64_t first, int64_t second, int64_t length) {
    return llabs(first - second) < length;
}

/* Square windows of one matrix, either way round: refused if and only if they share an element. */
static void windows_are_told_apart_exactly(void **state) {
    (void)state;
    random_state random = {1};
    ingot_matrix whole = ingot_window(matrix(0, 30, 31), 0, 0, 30, 30);
    for (int index = 0; index < 400; index++) {
        int64_t side = random_between(&random, 1, 15);
        int64_t corners[4];
        for (int corner = 0; corner < 4; corner++) {
            corners[corner] = random_between(&random, 0, 30 - side);
        }
        ingot_matrix a = ingot_window(whole, corners[0], corners[1], side, side);
        ingot_matrix c = ingot_window(whole, corners[2], corners[3], side, side);
        bool overlap =
            ranges_meet(corners[0], corners[2], side) && ranges_meet(corners[1], corners[3], side);
        ingot_status status =
            multiply(index % 2 ? a : ingot_transposed(a), matrix(1, side, side), c);
        check_status(status, overlap ? refusal : INGOT_OK, NULL, __FILE__, __LINE__);
    }
    assert_ok(ingot_wait(test_queue));
}

/* A blocked factorisation as a program would write it, in one commit, on min(i, j) + 1, whose
 * factor is all ones. */
static void windows_of_one_matrix_work_together(void **state) {
    (void)state;
    enum { N = 60, HALF = 25, REST = N - HALF };
    ingot_matrix whole = matrix(0, N, N);
    ingot_matrix head = ingot_window(whole, 0, 0, HALF, HALF);
    ingot_matrix panel = ingot_window(whole, HALF, 0, REST, HALF);
    ingot_matrix tail = ingot_window(whole, HALF, HALF, REST, REST);
    assert_ok(factor(head, head, NULL));
    assert_ok(ingot_trsm(test_queue, INGOT_RIGHT, INGOT_LOWER, INGOT_TRANSPOSE, INGOT_NON_UNIT, 1,
                         head, panel, panel, NULL));
    assert_ok(ingot_syrk(test_queue, INGOT_LOWER, -1, panel, 1, tail, NULL));
    assert_ok(factor(tail, tail, NULL));
    /* Memory is read at commit, not when a command is recorded. */
    for (int element = 0; element < N * N; element++) {
        memory[0][element] = element % N <= element / N ? (float)((element % N) + 1) : -1;
    }
    assert_ok(ingot_wait(test_queue));
    for (int element = 0; element < N * N; element++) {
        assert_true(fabs(memory[0][element] - (element % N <= element / N ? 1.0 : -1.0)) < 1e-3);
    }
}

static void interleaved_views_do_not_overlap(void **state) {
    (void)state;
    ingot_matrix even = ingot_strided(memory[0], INGOT_F32, 5, 5, 10, 2);
    ingot_matrix odd = ingot_strided(memory[0] + 1, INGOT_F32, 5, 5, 10, 2);
    assert_ok(multiply(even, even, odd));
    assert_ok(ingot_wait(test_queue));
    for (int element = 0; element < 60; element++) {
        assert_true(memory[0][element] == (element % 2 && element < 50 ? 5 : 1));
    }
}

static void views_may_reach_both_ends_of_an_allocation(void **state) {
    (void)state;
    ingot_matrix backward = ingot_strided(memory[0] + ELEMENTS - 1, INGOT_F32, 64, 64, -64, -1);
    assert_ok(multiply(backward, matrix(1, 64, 64), matrix(2, 64, 64)));
    assert_ok(ingot_wait(test_queue));
    for (int element = 0; element < ELEMENTS; element++) {
        assert_true(memory[2][element] == 64);
    }
}

static void read_only_memory_is_an_input_alone(void **state) {
    (void)state;
    static const float constant[] = {4, 0, 2, 10};
    assert_ok(ingot_wrap(test_device, constant, sizeof constant, INGOT_READ_ONLY));
    ingot_matrix wrapped = ingot_row_major(constant, INGOT_F32, 2, 2);
    assert_refused(factor(wrapped, wrapped, NULL), refusal, "read-only");
    assert_refused(multiply(matrix(0, 2, 2), matrix(1, 2, 2), wrapped), refusal, "read-only");
    assert_ok(factor(wrapped, matrix(2, 2, 2), NULL));
    assert_ok(ingot_wait(test_queue));
    assert_ok(ingot_free(test_device, constant));
    const float expected[] = {2, 1, 1, 3};
    for (int element = 0; element < 4; element++) {
        assert_true(fabsf(memory[2][element] - expected[element]) < 1e-6F);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(shapes_must_agree, fill_with_ones),
        cmocka_unit_test_setup(types_must_agree, fill_with_ones),
        cmocka_unit_test_setup(choices_must_be_their_own, fill_with_ones),
        cmocka_unit_test_setup(views_must_lie_in_the_devices_memory, fill_with_ones),
        cmocka_unit_test_setup(outputs_must_overlap_nothing, fill_with_ones),
        cmocka_unit_test_setup(windows_are_told_apart_exactly, fill_with_ones),
        cmocka_unit_test_setup(windows_of_one_matrix_work_together, fill_with_ones),
        cmocka_unit_test_setup(interleaved_views_do_not_overlap, fill_with_ones),
        cmocka_unit_test_setup(views_may_reach_both_ends_of_an_allocation, fill_with_ones),
        cmocka_unit_test_setup(read_only_memory_is_an_input_alone, fill_with_ones),
    };
    return RUN_ON_DEVICE(tests);
}
