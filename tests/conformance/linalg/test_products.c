/* Products of small and middling sizes, in every type, precision and layout. */
#include "products.h"

static const ingot_type all_types[] = {INGOT_F16, INGOT_BF16, INGOT_F32, INGOT_F64};
static const int64_t batches[] = {1, 1, 1, 2, 3, 5};

static product_case random_product(product_call call, ingot_type type, int64_t limit,
                                   random_state *random) {
    int64_t m = random_extent(random, limit);
    int64_t n = random_extent(random, limit);
    int64_t k = random_extent(random, limit);
    product_case problem = plain_product(call, type, m, n, k);
    problem.batch = PICK(random, batches);
    problem.precision = (ingot_precision)random_between(random, 0, 2);
    problem.family = random_bits(random) % 4 ? &uniform_family : &integer_family;
    return vary_product(problem, random);
}

static void random_gemm(ingot_type type) {
    random_state random = {type};
    for (int index = 0; index < 120; index++) {
        check_product(random_product(GEMM, type, index < 60 ? 40 : 150, &random));
    }
    assert_trials_passed();
}

static void gemm_f16(void **state) {
    (void)state;
    random_gemm(INGOT_F16);
}

static void gemm_bf16(void **state) {
    (void)state;
    random_gemm(INGOT_BF16);
}

static void gemm_f32(void **state) {
    (void)state;
    random_gemm(INGOT_F32);
}

static void gemm_f64(void **state) {
    (void)state;
    random_gemm(INGOT_F64);
}

static void gemv_in_every_type(void **state) {
    (void)state;
    random_state random = {5};
    for (int index = 0; index < 240; index++) {
        check_product(random_product(GEMV, all_types[index % 4], index < 120 ? 40 : 300, &random));
    }
    assert_trials_passed();
}

static void syrk_touches_one_triangle(void **state) {
    (void)state;
    random_state random = {6};
    for (int index = 0; index < 120; index++) {
        check_product(random_product(index % 2 ? SYRK_LOWER : SYRK_UPPER,
                                     index / 2 % 2 ? INGOT_F32 : INGOT_F64, index < 60 ? 40 : 150,
                                     &random));
    }
    assert_trials_passed();
}

/* Calls `adjust` on each call in each of its types, a few times over. */
static void for_each_call(uint64_t seed, void (*adjust)(product_case *problem, int round)) {
    random_state random = {seed};
    for (product_call call = GEMM; call <= SYRK_UPPER; call++) {
        for (int type = call <= GEMV ? 0 : 2; type < 4; type++) {
            for (int round = 0; round < 4; round++) {
                product_case problem = plain_product(call, all_types[type], 67, 35, 19);
                problem.batch = 2;
                problem = vary_product(problem, &random);
                adjust(&problem, round);
                check_product(problem);
            }
        }
    }
    assert_trials_passed();
}

static void zero_alpha(product_case *problem, int round) {
    static const double betas[] = {0, 1, -0.3, -0.0};
    problem->alpha = round == 3 ? -0.0 : 0;
    problem->beta = betas[round];
}

static void zero_alpha_reads_neither_a_nor_b(void **state) {
    (void)state;
    for_each_call(7, zero_alpha);
}

static void zero_beta(product_case *problem, int round) {
    problem->beta = round % 2 ? -0.0 : 0;
}

static void zero_beta_does_not_read_c(void **state) {
    (void)state;
    for_each_call(8, zero_beta);
}

static void zero_extent(product_case *problem, int round) {
    int64_t *extents[] = {&problem->k, &problem->k, &problem->m, &problem->batch};
    *extents[round] = 0;
    problem->beta = round == 0 ? 0 : 1.5;
    if (problem->call >= SYRK_LOWER) {
        problem->n = problem->m;
    }
}

static void any_extent_may_be_zero(void **state) {
    (void)state;
    for_each_call(9, zero_extent);
}

/* A sum of 4100 ones stops at 2048 in f16 and at 256 in bf16. */
static double one(const position *at) {
    (void)at;
    return 1;
}

static void sixteen_bit_types_accumulate_in_f32(void **state) {
    (void)state;
    static const product_family ones = {"constant", one, one, one, true};
    for (int index = 0; index < 8; index++) {
        product_case problem =
            plain_product(index & 1 ? GEMM : GEMV, all_types[index / 4], 40, 24, 4100);
        problem.family = &ones;
        problem.f32_output = index & 2;
        check_product(problem);
    }
    assert_trials_passed();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_f16),
        cmocka_unit_test(gemm_bf16),
        cmocka_unit_test(gemm_f32),
        cmocka_unit_test(gemm_f64),
        cmocka_unit_test(gemv_in_every_type),
        cmocka_unit_test(syrk_touches_one_triangle),
        cmocka_unit_test(zero_alpha_reads_neither_a_nor_b),
        cmocka_unit_test(zero_beta_does_not_read_c),
        cmocka_unit_test(any_extent_may_be_zero),
        cmocka_unit_test(sixteen_bit_types_accumulate_in_f32),
    };
    return RUN_ON_DEVICE(tests);
}
