/* Products large enough for tensor cores, cache blocking and threads. */
#include "products.h"

static product_case large_product(product_call call, ingot_type type, random_state *random) {
    int64_t least = by_device(200, 640);
    int64_t m = random_between(random, least, 2 * least);
    int64_t n = random_between(random, least, 2 * least);
    int64_t k = random_between(random, least, by_device(700, 1280));
    product_case problem = plain_product(call, type, m, n, k);
    problem.family = random_bits(random) % 2 ? &uniform_family : &integer_family;
    return vary_product(problem, random);
}

/* The four transposes on aligned lines, then odd and scattered views. */
static void large_gemm(ingot_type type, ingot_precision precision) {
    static const layout layouts[][3] = {
        {PADDED_ROWS, PADDED_ROWS, PADDED_ROWS}, {PADDED_ROWS, PADDED_COLUMNS, PADDED_COLUMNS},
        {PADDED_COLUMNS, PADDED_ROWS, ODD_ROWS}, {PADDED_COLUMNS, PADDED_COLUMNS, PADDED_ROWS},
        {ODD_ROWS, ODD_COLUMNS, ODD_COLUMNS},    {SCATTERED, REPEATING, SCATTERED}};
    random_state random = {(type * 8U) + precision};
    for (int64_t index = 0; index < COUNT(layouts); index++) {
        product_case problem = large_product(GEMM, type, &random);
        problem.precision = precision;
        problem.a = layouts[index][0];
        problem.b = layouts[index][1];
        problem.c = layouts[index][2];
        check_product(problem);
    }
    assert_trials_passed();
}

static void gemm_f32(void **state) {
    (void)state;
    large_gemm(INGOT_F32, INGOT_PRECISION_DEFAULT);
}

static void gemm_ieee(void **state) {
    (void)state;
    large_gemm(INGOT_F32, INGOT_PRECISION_IEEE);
}

static void gemm_tf32(void **state) {
    (void)state;
    large_gemm(INGOT_F32, INGOT_PRECISION_TF32);
}

static void gemm_f16(void **state) {
    (void)state;
    large_gemm(INGOT_F16, INGOT_PRECISION_DEFAULT);
}

static void gemm_bf16(void **state) {
    (void)state;
    large_gemm(INGOT_BF16, INGOT_PRECISION_DEFAULT);
}

static void gemm_f64(void **state) {
    (void)state;
    large_gemm(INGOT_F64, INGOT_PRECISION_DEFAULT);
}

/* Each multiprocessor of a GPU makes many tiles, so some warps read C while others multiply. */
static void updates_of_many_tiles(void **state) {
    (void)state;
    for (int index = 0; index < 3; index++) {
        const ingot_type types[] = {INGOT_F64, INGOT_F32, INGOT_F16};
        product_case problem = plain_product(GEMM, types[index], by_device(300, 3000),
                                             by_device(300, 4001), by_device(40, 200));
        problem.family = &integer_family;
        problem.alpha = -1;
        problem.beta = 1;
        problem.a = problem.b = problem.c = PADDED_ROWS;
        check_product(problem);
    }
    assert_trials_passed();
}

/* More of them than a CPU's cache holds, on each of a few threads. */
static void gemv_of_many_short_rows(void **state) {
    (void)state;
    for (int index = 0; index < 2; index++) {
        product_case problem = plain_product(GEMV, index ? INGOT_F64 : INGOT_F32, 40003, 1, 37);
        problem.a = PADDED_ROWS;
        check_product(problem);
    }
    assert_trials_passed();
}

static void syrk(void **state) {
    (void)state;
    random_state random = {1};
    for (int index = 0; index < 6; index++) {
        product_case problem = large_product(index % 2 ? SYRK_LOWER : SYRK_UPPER,
                                             index < 4 ? INGOT_F32 : INGOT_F64, &random);
        problem.precision = index < 2 ? INGOT_PRECISION_DEFAULT : (ingot_precision)(index % 2 + 1);
        check_product(problem);
    }
    assert_trials_passed();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_f32),
        cmocka_unit_test(gemm_ieee),
        cmocka_unit_test(gemm_tf32),
        cmocka_unit_test(gemm_f16),
        cmocka_unit_test(gemm_bf16),
        cmocka_unit_test(gemm_f64),
        cmocka_unit_test(updates_of_many_tiles),
        cmocka_unit_test(gemv_of_many_short_rows),
        cmocka_unit_test(syrk),
    };
    return RUN_ON_DEVICE(tests);
}
