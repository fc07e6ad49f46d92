/* Views of more than 2^31 elements, and views whose elements lie that far apart. They are kept in
 * private memory, which reads as zero, and reached by copies. */
#include "reference.h"
#include "trial.h"

#include <inttypes.h>
#include <math.h>

#define LIMIT_OF_INT32 (INT64_C(1) << 31)

enum { TALL = 65536 + 40, WIDE = 32768, ONE_F16 = 0x3C00 };

static void *private_memory;

static int free_private_memory(void **state) {
    (void)state;
    ingot_status status = ingot_free(test_device, private_memory);
    private_memory = NULL;
    return status != INGOT_OK;
}

static void *private_alloc_or_skip(int64_t bytes) {
    int64_t available = 0;
    assert_ok(ingot_device_memory(test_device, NULL, &available));
    ingot_status status = available < bytes + (bytes / 4)
                              ? INGOT_ERROR_OUT_OF_MEMORY
                              : ingot_alloc(test_device, bytes, INGOT_PRIVATE, &private_memory);
    if (status == INGOT_ERROR_OUT_OF_MEMORY) {
        print_message("skipped: needs %" PRId64 " MiB of the device's memory, and %" PRId64
                      " are available\n",
                      bytes >> 20, available >> 20);
        skip();
    }
    assert_ok(status);
    return private_memory;
}

static double small_integer(const position *at) {
    return (double)random_between(at->random, 1, 3);
}

static ingot_matrix random_integers(ingot_type type, int64_t rows, int64_t columns) {
    random_state random = {(uint64_t)(rows + columns)};
    ingot_matrix view =
        ingot_row_major(shared_alloc(rows * columns * ingot_type_size(type)), type, rows, columns);
    view_fill(view, WHOLE, small_integer, &random);
    return view;
}

static void expect_element(ingot_matrix view, int64_t row, int64_t column, double expected) {
    double actual = view_get(view, 0, row, column);
    if (!agrees(actual, expected, 1e-4)) {
        fail_msg("(%" PRId64 ", %" PRId64 ") is %.9g, not %.9g", row, column, actual, expected);
    }
}

/* A is zero but for its last row, which starts beyond element 2^31. */
static void gemv_reads_every_element(void **state) {
    (void)state;
    uint16_t *values = private_alloc_or_skip(INT64_C(2) * TALL * WIDE);
    ingot_matrix a = ingot_row_major(values, INGOT_F16, TALL, WIDE);
    ingot_matrix last = random_integers(INGOT_F16, WIDE, 1);
    ingot_matrix x = random_integers(INGOT_F16, TALL, 1);
    ingot_matrix y = random_integers(INGOT_F32, TALL, 1);
    ingot_matrix z = random_integers(INGOT_F32, WIDE, 1);
    assert_ok(ingot_copy(test_queue, values + ((TALL - INT64_C(1)) * WIDE), last.data,
                         INT64_C(2) * WIDE));
    assert_ok(ingot_gemv(test_queue, 1, a, ingot_window(x, 0, 0, WIDE, 1), 0, y, NULL));
    assert_ok(ingot_gemv(test_queue, 1, ingot_transposed(a), x, 0, z, NULL));
    assert_ok(ingot_wait(test_queue));
    double sum = 0;
    for (int64_t index = 0; index < WIDE; index++) {
        sum += view_get(last, 0, index, 0) * view_get(x, 0, index, 0);
        expect_element(z, index, 0, view_get(last, 0, index, 0) * view_get(x, 0, TALL - 1, 0));
    }
    for (int64_t row = 0; row < TALL; row++) {
        expect_element(y, row, 0, row == TALL - 1 ? sum : 0);
    }
}

static void one_sum_has_more_terms_than_an_int32_counts(void **state) {
    (void)state;
    const int64_t length = LIMIT_OF_INT32 + 1001;
    const int64_t places[] = {5, LIMIT_OF_INT32 - 1, LIMIT_OF_INT32, length - 1};
    uint16_t *values = private_alloc_or_skip(2 * length);
    for (int64_t index = 0; index < COUNT(places); index++) {
        /* The high byte alone makes 1, 2, 4 and 8. */
        uint8_t high_byte = (uint8_t)((ONE_F16 >> 8) + (4 * index));
        assert_ok(ingot_fill(test_queue, (char *)(values + places[index]) + 1, high_byte, 1));
    }
    ingot_matrix x = ingot_vector(values, INGOT_F16, length);
    ingot_matrix sum = random_integers(INGOT_F32, 1, 1);
    assert_ok(ingot_gemv(test_queue, 1, ingot_transposed(x), x, 0, sum, NULL));
    assert_ok(ingot_wait(test_queue));
    expect_element(sum, 0, 0, 1 + 4 + 16 + 64);
}

static void gemm_writes_every_element(void **state) {
    (void)state;
    const int64_t rows[] = {0, 32768, 65535, 65536, TALL - 1};
    int64_t depth = by_device(1, 64);
    uint16_t *values = private_alloc_or_skip(INT64_C(2) * TALL * WIDE);
    ingot_matrix a = random_integers(INGOT_F16, TALL, depth);
    ingot_matrix b = random_integers(INGOT_F16, depth, WIDE);
    ingot_matrix seen = random_integers(INGOT_F16, COUNT(rows), WIDE);
    assert_ok(
        ingot_gemm(test_queue, 1, a, b, 0, ingot_row_major(values, INGOT_F16, TALL, WIDE), NULL));
    for (int64_t index = 0; index < COUNT(rows); index++) {
        assert_ok(ingot_copy(test_queue, (uint16_t *)seen.data + (index * WIDE),
                             values + (rows[index] * WIDE), INT64_C(2) * WIDE));
    }
    assert_ok(ingot_wait(test_queue));
    for (int64_t index = 0; index < COUNT(rows); index++) {
        for (int64_t column = 0; column < WIDE; column++) {
            double sum = 0;
            for (int64_t step = 0; step < depth; step++) {
                sum += view_get(a, 0, rows[index], step) * view_get(b, 0, step, column);
            }
            expect_element(seen, index, column, sum);
        }
    }
}

enum { ORDER = 160, PANELS = 4 };

/* In a matrix of four square panels, G B S X: S = G G^T + S, factored in place; X solves S X = B;
 * and then B = G X. */
static void record_chain(ingot_matrix panels, ingot_matrix logdet) {
    ingot_matrix g = ingot_window(panels, 0, 0, ORDER, ORDER);
    ingot_matrix b = ingot_window(panels, 0, ORDER, ORDER, ORDER);
    ingot_matrix s = ingot_window(panels, 0, INT64_C(2) * ORDER, ORDER, ORDER);
    ingot_matrix x = ingot_window(panels, 0, INT64_C(3) * ORDER, ORDER, ORDER);
    assert_ok(ingot_syrk(test_queue, INGOT_LOWER, 1.0 / ORDER, g, 1, s, NULL));
    assert_ok(ingot_cholesky(test_queue, INGOT_LOWER, s, s, NULL, NULL));
    assert_ok(ingot_cholesky_solve(test_queue, INGOT_LOWER, s, b, x, NULL));
    assert_ok(ingot_cholesky_logdet(test_queue, s, logdet, NULL));
    assert_ok(ingot_gemm(test_queue, 1.0 / ORDER, g, x, 0, b, NULL));
}

static double panel_source(const position *at) {
    if (at->column / ORDER == 2) {
        return at->column % ORDER == at->row;
    }
    return uniform_source(at);
}

static void rows_far_apart_give_the_same_results(void **state) {
    (void)state;
    const int64_t columns = (int64_t)PANELS * ORDER;
    const int64_t stride = ((LIMIT_OF_INT32 / (ORDER - 2)) | 15) + 1;
    float *far = private_alloc_or_skip(4 * (((ORDER - 1) * stride) + columns));
    ingot_matrix near = random_integers(INGOT_F32, ORDER, columns);
    ingot_matrix seen = random_integers(INGOT_F32, ORDER, columns);
    ingot_matrix logdets = random_integers(INGOT_F64, 2, 1);
    view_fill(near, WHOLE, panel_source, &(random_state){1});
    for (int64_t row = 0; row < ORDER; row++) {
        assert_ok(ingot_copy(test_queue, far + (row * stride), (float *)near.data + (row * columns),
                             4 * columns));
    }
    record_chain(near, ingot_window(logdets, 0, 0, 1, 1));
    record_chain(ingot_strided(far, INGOT_F32, ORDER, columns, stride, 1),
                 ingot_window(logdets, 1, 0, 1, 1));
    for (int64_t row = 0; row < ORDER; row++) {
        assert_ok(ingot_copy(test_queue, (float *)seen.data + (row * columns), far + (row * stride),
                             4 * columns));
    }
    assert_ok(ingot_wait(test_queue));
    assert_true(isfinite(view_get(logdets, 0, 0, 0)));
    expect_element(logdets, 1, 0, view_get(logdets, 0, 0, 0));
    for (int64_t row = 0; row < ORDER; row++) {
        for (int64_t column = 0; column < columns; column++) {
            expect_element(seen, row, column, view_get(near, 0, row, column));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(gemv_reads_every_element, free_private_memory),
        cmocka_unit_test_teardown(one_sum_has_more_terms_than_an_int32_counts, free_private_memory),
        cmocka_unit_test_teardown(gemm_writes_every_element, free_private_memory),
        cmocka_unit_test_teardown(rows_far_apart_give_the_same_results, free_private_memory),
    };
    return RUN_ON_DEVICE(tests);
}
