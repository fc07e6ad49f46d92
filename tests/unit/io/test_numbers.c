/* The C library is the reference for both directions. */
#include "reading.h"

#include "io/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 200000 };

static number parsed(const char *spelled) {
    number value;
    const char *end = spelled + strlen(spelled);
    assert_ptr_equal(number_parse(spelled, end, false, &value), end);
    return value;
}

static void check_against_strtod(const char *spelled) {
    double expected = strtod(spelled, NULL);
    double actual = parsed(spelled).real;
    if (actual != expected || !signbit(actual) != !signbit(expected)) {
        fail_msg("%s gave %a, not %a", spelled, actual, expected);
    }
}

static void parsing_rounds_correctly(void **state) {
    (void)state;
    static const char *const hard[] = {"-0.0",
                                       "9007199254740993",
                                       "9007199254740993.00000000000000000000000000001",
                                       "18446744073709551615.5",
                                       "1e23",
                                       "2.2250738585072011e-308",
                                       "2.4703282292062327e-324",
                                       "2.4703282292062328e-324",
                                       "1.7976931348623158e308",
                                       "1.7976931348623159e308",
                                       "1e-99999999999999999999"};
    for (int64_t i = 0; i < COUNT_OF(hard); i++) {
        check_against_strtod(hard[i]);
    }
    random_state random = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        /* Halfway between two doubles, cut to some length, is the hardest kind. */
        double low =
            ldexp(random_uniform(&random, 1, 2), (int)random_between(&random, -1074, 1022));
        long double tie = ((long double)low + nextafter(low, INFINITY)) / 2;
        char spelled[96];
        snprintf(spelled, sizeof spelled, "%.*Le", (int)random_between(&random, 0, 40), tie);
        check_against_strtod(spelled);
    }
}

static void check_round_trip(ingot_type type, uint64_t bits) {
    char spelled[NUMBER_TEXT_CAPACITY];
    number_format(type, &bits, spelled);
    double value = number_load(type, &bits).real;
    if (isnan(value)) {
        assert_string_equal(spelled, "nan");
        return;
    }
    uint64_t back = 0;
    number read = parsed(spelled);
    assert_ok(number_store(&read, type, &back));
    assert_memory_equal(&back, &bits, (size_t)ingot_type_size(type));
    if (type_is_float(type)) {
        assert_true((type == INGOT_F64 ? strtod(spelled, NULL) : strtof(spelled, NULL)) == value);
    }
}

static void what_is_written_reads_back_exactly(void **state) {
    (void)state;
    random_state random = {2};
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        check_round_trip(trial & 0x10000 ? INGOT_BF16 : INGOT_F16, trial);
        check_round_trip((ingot_type)random_between(&random, INGOT_I8, INGOT_U64),
                         random_bits(&random));
        check_round_trip(INGOT_F32, random_bits(&random));
        check_round_trip(INGOT_F64, random_bits(&random));
    }
}

static void ordinary_values_are_written_briefly(void **state) {
    (void)state;
    double doubles[] = {0.1, -0.0, 1e6, 0.000125, 1e-5, 1e100, 1.0 / 3};
    float floats[] = {0.1F, 16777216.0F, 1.0F / 3};
    array values = {record_of_scalars(INGOT_F64, 1), 2, {1, COUNT_OF(doubles)}, doubles, NULL};
    assert_string_equal(printed(&values),
                        "0.1 -0 1000000 0.000125 1e-05 1e+100 0.3333333333333333\n");
    values = (array){record_of_scalars(INGOT_F32, 1), 2, {1, COUNT_OF(floats)}, floats, NULL};
    assert_string_equal(printed(&values), "0.1 16777216 0.33333334\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parsing_rounds_correctly),
        cmocka_unit_test(what_is_written_reads_back_exactly),
        cmocka_unit_test(ordinary_values_are_written_briefly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
