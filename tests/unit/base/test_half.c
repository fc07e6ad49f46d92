/* Every f16 and bf16, and every point at which rounding to them changes its answer. */
#include "support/test.h"

#include <float.h>
#include <math.h>

enum { SIGN = 0x8000 };

typedef struct format {
    int fraction_bits;
    int bias;
    uint16_t (*narrow)(double value);
    float (*widen)(uint16_t bits);
} format;

static format f16 = {10, 15, ingot_f16_from_double, ingot_f16_to_float};
static format bf16 = {7, 127, ingot_bf16_from_double, ingot_bf16_to_float};

static int infinity_of(const format *type) {
    return ((2 * type->bias) + 1) << type->fraction_bits;
}

/* By the standard's formula, which takes infinity's pattern for the next power of two. */
static double magnitude_of(const format *type, int bits) {
    int exponent = bits >> type->fraction_bits;
    double fraction = ldexp(bits & ((1 << type->fraction_bits) - 1), -type->fraction_bits);
    return exponent == 0 ? ldexp(fraction, 1 - type->bias)
                         : ldexp(1 + fraction, exponent - type->bias);
}

static void check_narrowing(const format *type, double magnitude, int expected) {
    assert_int_equal(type->narrow(magnitude), expected);
    assert_int_equal(type->narrow(-magnitude), expected | SIGN);
}

static void finite_values_are_exact_and_ties_go_to_even(void **state) {
    const format *type = *state;
    for (int bits = 0; bits < infinity_of(type); bits++) {
        double value = magnitude_of(type, bits);
        assert_true(type->widen((uint16_t)bits) == value);
        assert_true(type->widen((uint16_t)(bits | SIGN)) == -value);
        assert_true(signbit(type->widen((uint16_t)(bits | SIGN))));
        check_narrowing(type, value, bits);

        /* A conversion that went through f32 would take the tie's neighbours for the tie. */
        double tie = (value + magnitude_of(type, bits + 1)) / 2;
        check_narrowing(type, nextafter(tie, 0), bits);
        check_narrowing(type, tie, bits + (bits & 1));
        check_narrowing(type, nextafter(tie, INFINITY), bits + 1);
    }
}

static void extremes_and_nans_are_kept(void **state) {
    const format *type = *state;
    int infinity = infinity_of(type);
    check_narrowing(type, INFINITY, infinity);
    check_narrowing(type, DBL_MAX, infinity);
    check_narrowing(type, DBL_TRUE_MIN, 0);
    assert_true(type->widen((uint16_t)infinity) == INFINITY);
    assert_true(type->widen((uint16_t)(infinity | SIGN)) == -INFINITY);
    assert_in_range(type->narrow(NAN) & ~SIGN, infinity + 1, SIGN - 1);
    for (int bits = infinity + 1; bits < SIGN; bits++) {
        assert_true(isnan(type->widen((uint16_t)bits)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(finite_values_are_exact_and_ties_go_to_even, &f16),
        cmocka_unit_test_prestate(finite_values_are_exact_and_ties_go_to_even, &bf16),
        cmocka_unit_test_prestate(extremes_and_nans_are_kept, &f16),
        cmocka_unit_test_prestate(extremes_and_nans_are_kept, &bf16),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
