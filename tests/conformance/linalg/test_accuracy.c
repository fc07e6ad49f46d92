/* The default f32 precision on hard matrices, and Inf and NaN in every type. */
#include "products.h"

#include <math.h>

static double positive(const position *at) {
    return random_uniform(at->random, 0.5, 1);
}

static double wide_range(const position *at) {
    return uniform_source(at) * exp2(random_uniform(at->random, -100, 100));
}

static double scaled_lines(const position *at) {
    return ldexp(uniform_source(at), (int)((at->row % 5) - 2) * 25);
}

/* The huge entries contribute nothing, so the small ones beside them must keep their digits. */
static double huge_entries(const position *at) {
    return at->column == at->columns / 3 ? 1e30 : uniform_source(at);
}

static double one_huge_entry(const position *at) {
    return at->row == (at->rows - 1) / 2 ? huge_entries(at) : uniform_source(at);
}

/* Within the exponent range of f16, but low enough to fall among its subnormals when scaled. */
static double large_entries(const position *at) {
    return at->column == at->columns / 3 ? 0x1p27 : uniform_source(at);
}

static double zeros_opposite(const position *at) {
    return at->column == at->columns / 3 ? 0 : uniform_source(at);
}

static double subnormal(const position *at) {
    return uniform_source(at) * 0x1p-128;
}

static double enormous(const position *at) {
    return uniform_source(at) * 0x1p100;
}

static double near_overflow(const position *at) {
    return uniform_source(at) * 0x1.fffffep127;
}

static double minute(const position *at) {
    return uniform_source(at) * 0x1p-110;
}

static double covariance(const position *at) {
    double distance = (double)(at->row - at->column) / 12;
    return exp(-0.5 * distance * distance);
}

/* Most pairs of lines meet in small elements alone. */
static double broad_covariance(const position *at) {
    double distance = (double)(at->row - at->column) * 30 / (double)at->columns;
    return exp(-0.5 * distance * distance);
}

static double sparse(const position *at) {
    return random_bits(at->random) % 32 == 0 ? uniform_source(at) : 0;
}

static double zero_lines(const position *at) {
    return at->row % 3 == 0 ? 0 : uniform_source(at);
}

static void check_families(const product_family *families, int64_t count) {
    for (int64_t index = 0; index < count; index++) {
        product_case problem = plain_product(GEMM, INGOT_F32, by_device(150, 1030),
                                             by_device(140, 900), by_device(600, 776));
        problem.family = &families[index];
        problem.a = (layout)(index % 2);
        problem.b = (layout)(index / 2 % 2);
        check_against_ieee(problem);
    }
    assert_trials_passed();
}

static void ordinary_data(void **state) {
    (void)state;
    static const product_family families[] = {
        {"uniform", uniform_source, uniform_source, NULL, false},
        {"positive", positive, positive, NULL, false},
        {"covariance", covariance, covariance, NULL, false},
        {"broad covariance", broad_covariance, broad_covariance, NULL, false},
        {"zero lines", zero_lines, zero_lines, NULL, false},
    };
    check_families(families, COUNT(families));
}

static void wide_ranges(void **state) {
    (void)state;
    static const product_family families[] = {
        {"1e-30 to 1e30 in each row", wide_range, sparse, NULL, false},
        {"scaled lines", scaled_lines, scaled_lines, NULL, false},
        {"huge meets zero", huge_entries, zeros_opposite, NULL, false},
        {"zero meets one huge", zeros_opposite, one_huge_entry, NULL, false},
        {"large meets zero", large_entries, zeros_opposite, NULL, false},
        {"subnormal", subnormal, enormous, NULL, false},
        {"near overflow", minute, near_overflow, NULL, false},
    };
    check_families(families, COUNT(families));
}

/* Most sums have one term or none, so nothing averages an error away. */
static void sparse_data_keeps_the_bound(void **state) {
    (void)state;
    static const product_family family = {"sparse", sparse, sparse, NULL, false};
    int64_t side = by_device(200, 900);
    product_case problem = plain_product(GEMM, INGOT_F32, side, side, side);
    problem.family = &family;
    check_product(problem);
    assert_trials_passed();
}

/* The bound is at its tightest when k is small. */
static void short_sums(void **state) {
    (void)state;
    static const product_family family = {"positive", positive, positive, NULL, false};
    static const int64_t depths[] = {1, 2, 4, 8, 16, 32, 64};
    for (int64_t index = 0; index < COUNT(depths); index++) {
        int64_t side = by_device(200, 1024);
        product_case problem = plain_product(GEMM, INGOT_F32, side, side, depths[index]);
        problem.family = index % 2 ? &family : &uniform_family;
        check_against_ieee(problem);
    }
    assert_trials_passed();
}

/* Sums that round toward zero drift on positive data, the more the longer they are. */
static void long_positive_sums(void **state) {
    (void)state;
    static const product_family family = {"positive", positive, positive, NULL, false};
    int64_t side = by_device(64, 512);
    product_case problem = plain_product(GEMM, INGOT_F32, side, side, 4096);
    problem.family = &family;
    check_against_ieee(problem);
    assert_trials_passed();
}

/* One row with an Inf, one with both signs of it and one with a NaN, among a few zeros. */
static double not_finite(const position *at) {
    if (at->row == 1 && at->column == at->columns - 1) {
        return INFINITY;
    }
    if (at->row == at->rows / 2 && at->column < 2) {
        return at->column == 0 ? INFINITY : -INFINITY;
    }
    if (at->row == at->rows - 2 && at->column == at->columns / 2) {
        return NAN;
    }
    return random_bits(at->random) % 8 == 0 ? 0 : uniform_source(at);
}

static void inf_and_nan_follow_ieee(void **state) {
    (void)state;
    static const product_family family = {"Inf and NaN", not_finite, not_finite, not_finite, false};
    static const ingot_type types[] = {INGOT_F32, INGOT_F64, INGOT_F16, INGOT_BF16};
    for (int index = 0; index < 8; index++) {
        int64_t side = index < 4 ? 37 : by_device(200, 900);
        for (product_call call = GEMM; call <= (index % 4 < 2 ? SYRK_LOWER : GEMV); call++) {
            product_case problem = plain_product(call, types[index % 4], side, side + 3, side - 4);
            problem.family = &family;
            problem.alpha = -0.5;
            problem.beta = index < 4 ? 2 : 0;
            check_product(problem);
        }
    }
    assert_trials_passed();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_data),
        cmocka_unit_test(wide_ranges),
        cmocka_unit_test(sparse_data_keeps_the_bound),
        cmocka_unit_test(short_sums),
        cmocka_unit_test(long_positive_sums),
        cmocka_unit_test(inf_and_nan_follow_ieee),
    };
    return RUN_ON_DEVICE(tests);
}
