/* Products of lopsided shapes: long sums that are split, many tiles, and batches of tiles. */
#include "products.h"

typedef struct shape {
    int64_t m;
    int64_t n;
    int64_t k;
    int64_t batch;
} shape;

/* Integers keep the check exact however long the sum. */
static void check_shapes(product_call call, const shape *shapes, int64_t count) {
    static const ingot_type types[] = {INGOT_F32, INGOT_F16, INGOT_F64, INGOT_BF16};
    random_state random = {(uint64_t)shapes[0].k};
    for (int64_t index = 0; index < 2 * count; index++) {
        shape size = shapes[index / 2];
        ingot_type type = index % 2 ? types[1 + (index / 2 % 3)] : INGOT_F32;
        product_case problem = plain_product(call, type, size.m, size.n, size.k);
        problem.batch = size.batch;
        problem.family = &integer_family;
        problem = vary_product(problem, &random);
        problem.a = (layout)(index / 2 % 2);
        problem.b = random_layout(&random, BY_COLUMNS);
        problem.c = random_layout(&random, BY_COLUMNS);
        check_product(problem);
    }
    assert_trials_passed();
}

static void gemv_tall_wide_and_square(void **state) {
    (void)state;
    int64_t side = by_device(1024, 2048);
    const shape shapes[] = {
        {side, 1, side, 1}, {side, 1, side, 1}, {side + 1, 1, side - 1, 1}, {777, 1, 1301, 2},
        {32, 1, 40000, 1},  {32, 1, 40000, 1},  {40000, 1, 32, 1},          {40000, 1, 32, 1},
        {1, 1, 300001, 1},  {3, 1, 200003, 1},  {200003, 1, 3, 1},          {300001, 1, 1, 1},
    };
    check_shapes(GEMV, shapes, COUNT(shapes));
}

static void gemm_with_a_long_sum(void **state) {
    (void)state;
    const shape shapes[] = {{8, 8, 50000, 1},  {128, 256, 4096, 1}, {65, 33, 9001, 1},
                            {1, 700, 1500, 1}, {17, 20, 5000, 3},   {256, 768, 1536, 1}};
    check_shapes(GEMM, shapes, COUNT(shapes));
}

/* More tiles than a GPU has multiprocessors, and more columns than a CPU packs at once. */
static void gemm_with_many_tiles(void **state) {
    (void)state;
    int64_t rows = by_device(256, 2304);
    const shape shapes[] = {{rows, 2304, 256, 1}, {130, 9001, 136, 1}, {9001, 70, 72, 1},
                            {1500, 700, 1, 1},    {4, 5000, 200, 1},   {5000, 3, 200, 1}};
    check_shapes(GEMM, shapes, COUNT(shapes));
}

/* On aligned lines a GPU gathers small tiles in clusters, or makes a thin rim on its own. */
static void gemm_with_few_tiles_or_a_rim(void **state) {
    (void)state;
    static const ingot_type types[] = {INGOT_F16, INGOT_BF16, INGOT_F32, INGOT_F32};
    const shape shapes[] = {{24, by_device(300, 3144), 1960, 1},
                            {368, by_device(100, 1664), 1768, 1},
                            {200, 136, by_device(700, 6001), 3},
                            {by_device(264, 3504), by_device(264, 1032), by_device(300, 4000), 1},
                            {by_device(257, 2049), by_device(257, 2049), by_device(300, 2000), 1}};
    random_state random = {5};
    for (int64_t index = 0; index < COUNT(shapes) * COUNT(types); index++) {
        shape size = shapes[index / COUNT(types)];
        product_case problem = plain_product(GEMM, types[index % 4], size.m, size.n, size.k);
        problem.batch = size.batch;
        problem.family = &integer_family;
        problem = vary_product(problem, &random);
        problem.precision = index % 4 == 3 ? INGOT_PRECISION_TF32 : INGOT_PRECISION_DEFAULT;
        problem.a = random_bits(&random) % 2 ? PADDED_ROWS : PADDED_COLUMNS;
        problem.b = random_bits(&random) % 2 ? PADDED_ROWS : PADDED_COLUMNS;
        check_product(problem);
    }
    assert_trials_passed();
}

/* Too large to be worth copying, so a GPU shifts it on its way to the tensor cores. */
static void gemm_with_a_wide_b_that_starts_anywhere(void **state) {
    (void)state;
    const shape shapes[] = {{256, by_device(301, 33001), 400, 1},
                            {200, by_device(130, 8190), 1001, 2},
                            {120, by_device(257, 16003), 1283, 1},
                            {250, by_device(140, 4001), by_device(300, 6001), 1}};
    random_state random = {6};
    for (int64_t index = 0; index < 2 * COUNT(shapes); index++) {
        shape size = shapes[index / 2];
        product_case problem =
            plain_product(GEMM, index % 3 ? INGOT_F16 : INGOT_BF16, size.m, size.n, size.k);
        problem.batch = size.batch;
        problem.family = &integer_family;
        problem = vary_product(problem, &random);
        problem.a = random_bits(&random) % 2 ? PADDED_ROWS : PADDED_COLUMNS;
        problem.b = index % 2 ? ODD_ROWS : ODD_COLUMNS;
        problem.c = index < 4 ? ODD_ROWS : PADDED_ROWS;
        check_product(problem);
    }
    assert_trials_passed();
}

static void syrk_with_few_tiles(void **state) {
    (void)state;
    random_state random = {7};
    for (int index = 0; index < 4; index++) {
        int64_t order = index < 2 ? by_device(130, 497) : by_device(140, 1008);
        product_case problem = plain_product(index % 2 ? SYRK_UPPER : SYRK_LOWER, INGOT_F32, order,
                                             order, index < 2 ? 2339 : 522);
        problem.family = &integer_family;
        problem = vary_product(problem, &random);
        problem.precision = index < 2 ? INGOT_PRECISION_DEFAULT : INGOT_PRECISION_TF32;
        problem.a = PADDED_ROWS;
        problem.c = PADDED_ROWS;
        check_product(problem);
    }
    assert_trials_passed();
}

static void gemm_in_batches(void **state) {
    (void)state;
    const shape shapes[] = {
        {64, 64, 64, 48}, {256, 256, 64, 12}, {16, 16, 16, 1000}, {300, 260, 264, by_device(3, 9)}};
    check_shapes(GEMM, shapes, COUNT(shapes));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemv_tall_wide_and_square),
        cmocka_unit_test(gemm_with_a_long_sum),
        cmocka_unit_test(gemm_with_many_tiles),
        cmocka_unit_test(gemm_with_few_tiles_or_a_rim),
        cmocka_unit_test(gemm_with_a_wide_b_that_starts_anywhere),
        cmocka_unit_test(syrk_with_few_tiles),
        cmocka_unit_test(gemm_in_batches),
    };
    return RUN_ON_DEVICE(tests);
}
