/* Arithmetic that C++ leaves undefined has one result on every device. */
#include "support/device.h"

#include <math.h>

#define SOURCE "tests/conformance/execution/arithmetic.metal"

static int64_t quotient(int64_t a, int64_t b) {
    if (b == -1) {
        return (int64_t)(0 - (uint64_t)a);
    }
    return b == 0 ? a : a / b;
}

static int64_t rest(int64_t a, int64_t b) {
    return b == 0 || b == -1 ? 0 : a % b;
}

static void check_pair(int64_t a, int64_t b, const int64_t *results) {
    const int64_t expected[] = {(int16_t)quotient((int16_t)a, (int16_t)b),
                                rest((int16_t)a, (int16_t)b),
                                (int32_t)quotient((int32_t)a, (int32_t)b),
                                rest((int32_t)a, (int32_t)b),
                                quotient((uint32_t)a, (uint32_t)b),
                                rest((uint32_t)a, (uint32_t)b),
                                quotient(a, b),
                                rest(a, b),
                                b ? (int64_t)((uint64_t)a / (uint64_t)b) : a,
                                b ? (int64_t)((uint64_t)a % (uint64_t)b) : 0,
                                (int32_t)quotient((int32_t)a, (int32_t)b),
                                (int32_t)a,
                                (int32_t)quotient((int32_t)a, -1),
                                (uint32_t)a << (b & 31),
                                (int32_t)a >> (b & 31),
                                (int64_t)((uint64_t)a >> (b & 63))};
    assert_memory_equal(results, expected, sizeof expected);
}

static void integer_division_never_traps(void **state) {
    (void)state;
    static const int64_t values[] = {0,         1,         -1,        7,         -7,       33,
                                     INT16_MIN, INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX};
    enum { VALUES = sizeof values / sizeof *values, PAIRS = VALUES * VALUES };
    int64_t(*pairs)[2] = shared_alloc(sizeof *pairs * PAIRS);
    int64_t(*results)[16] = shared_alloc(sizeof *results * PAIRS);
    for (int i = 0; i < PAIRS; i++) {
        pairs[i][0] = values[i / VALUES];
        pairs[i][1] = values[i % VALUES];
    }
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "divide_pairs"),
                             ingot_threads(PAIRS, 1, 1),
                             INGOT_ARGS(ingot_buffer(pairs), ingot_buffer(results))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < PAIRS; i++) {
        check_pair(pairs[i][0], pairs[i][1], results[i]);
    }
}

static uint64_t saturated(double value, int bits, bool is_signed) {
    uint64_t largest = UINT64_MAX >> (64 - bits + is_signed);
    double limit = ldexp(1, bits - is_signed);
    if (isnan(value) || (!is_signed && value < 0)) {
        return 0;
    }
    if (fabs(value) >= limit) {
        return value > 0 ? largest : ~largest;
    }
    return is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static void conversions_to_integers_saturate(void **state) {
    (void)state;
    static const float sizes[] = {0,       0.99F,   1.5F,           127.5F,   128,
                                  255.5F,  256,     32767.F,        32768,    65504,
                                  65536,   0x1p31F, 0x1.fffffep30F, 0x1p32F,  0x1.fp62F,
                                  0x1p63F, 0x1p64F, 3e38F,          INFINITY, NAN};
    enum { COUNT = 2 * sizeof sizes / sizeof *sizes };
    float *values = shared_alloc(sizeof *values * COUNT);
    uint64_t(*results)[3][8] = shared_alloc(sizeof *results * COUNT);
    float(*rounded)[2] = shared_alloc(sizeof *rounded * COUNT);
    for (int i = 0; i < COUNT; i++) {
        values[i] = i % 2 ? -sizes[i / 2] : sizes[i / 2];
    }
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(SOURCE, "convert_values"), ingot_threads(COUNT, 1, 1),
        INGOT_ARGS(ingot_buffer(values), ingot_buffer(results), ingot_buffer(rounded))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < COUNT; i++) {
        for (int from = 0; from < 3; from++) {
            float value = from == 0 ? values[i] : rounded[i][from - 1];
            for (int to = 0; to < 8; to++) {
                assert_int_equal(results[i][from][to],
                                 saturated(value, 8 << (to / 2), to % 2 == 0));
            }
        }
    }
}

static void fast_math_keeps_infinities_and_nans(void **state) {
    (void)state;
    enum { LANES = 32, KEPT = 20, INVALID = 3 };
    float *values = shared_alloc(sizeof *values * LANES);
    for (int i = 0; i < LANES; i++) {
        values[i] = i == INVALID ? NAN : (float)i / 8;
    }
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "mask_values"),
                             ingot_threads(LANES, 1, 1),
                             INGOT_ARGS(ingot_buffer(values), INGOT_VALUE((uint32_t)KEPT))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < LANES; i++) {
        double expected = i < KEPT ? exp((i - (KEPT - 1)) / 8.0) : -1;
        assert_true(fabs(values[i] - (i == INVALID ? -2 : expected)) < 1e-6);
    }
}

static void a_vector_may_lie_wherever_its_components_may(void **state) {
    (void)state;
    enum { ROWS = 40, PITCH = 9 };
    float *rows = shared_alloc(sizeof *rows * ROWS * PITCH);
    float *values = shared_alloc(sizeof *values * ROWS * 4);
    for (int i = 0; i < ROWS * 4; i++) {
        values[i] = (float)i;
    }
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(SOURCE, "move_unaligned"), ingot_threads(ROWS, 1, 1),
        INGOT_ARGS(ingot_buffer(rows), ingot_buffer(values), INGOT_VALUE((uint32_t)PITCH))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < ROWS * PITCH; i++) {
        int first = i / PITCH * 3;
        const double row[PITCH] = {0,           first,       first + 1, first + 2, first + 3,
                                   first + 0.5, first + 1.5, first + 1, first + 2};
        assert_true(rows[i] == row[i % PITCH]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vector_may_lie_wherever_its_components_may),
        cmocka_unit_test(integer_division_never_traps),
        cmocka_unit_test(conversions_to_integers_saturate),
        cmocka_unit_test(fast_math_keeps_infinities_and_nans)};
    return RUN_ON_DEVICE(tests);
}
