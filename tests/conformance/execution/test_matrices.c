/* SIMD-group matrices: products in each type, and Apple's layout of their elements. */
#include "support/device.h"

#include <math.h>

#define SOURCE "tests/conformance/execution/matrices.metal"

enum { STRIDE = 37, ELEMENTS = 32 * STRIDE, FLOATS = 3 };

typedef float matrix[32][STRIDE];

static float rounded(double value, ingot_type type) {
    if (type == INGOT_F16) {
        return ingot_f16_to_float(ingot_f16_from_double(value));
    }
    return type == INGOT_BF16 ? ingot_bf16_to_float(ingot_bf16_from_double(value)) : (float)value;
}

/* Of the tiles in the second step of k, each is transposed where it lies. */
static void check_element(matrix *inputs, int row, int column, float result, double unit) {
    double sum = inputs[2][row][column + 1];
    double magnitude = fabs(sum);
    for (int k = 0; k < 8; k++) {
        double first = (double)inputs[0][row][k] * inputs[1][k][column];
        double second = (double)inputs[0][(row & ~7) + k][8 + (row % 8)] *
                        inputs[1][8 + (column % 8)][(column & ~7) + k];
        sum += first + second;
        magnitude += fabs(first) + fabs(second);
    }
    assert_true(isfinite(sum) ? fabs(result - sum) <= unit * magnitude : result == sum);
}

static void check_products(ingot_kernel *kernel, uint32_t types) {
    static const ingot_type operands[] = {INGOT_F16, INGOT_F16, INGOT_BF16, INGOT_F32};
    ingot_type sums = types == 1 ? INGOT_F16 : INGOT_F32;
    matrix *inputs = shared_alloc(3 * sizeof *inputs);
    matrix *results = shared_alloc(sizeof *results);
    random_state random = {types};
    for (int i = 0; i < 3 * ELEMENTS; i++) {
        inputs[i / ELEMENTS][i / STRIDE % 32][i % STRIDE] =
            rounded(random_uniform(&random, -1, 1), i < 2 * ELEMENTS ? operands[types] : sums);
    }
    inputs[0][3][2] = -INFINITY;
    assert_ok(ingot_dispatch(
        test_queue, kernel, ingot_groups(1, 1, 1),
        INGOT_ARGS(ingot_buffer(inputs), ingot_buffer(results), INGOT_VALUE(types))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < ELEMENTS; i++) {
        int row = i / STRIDE;
        int column = (i % STRIDE) - 1;
        float result = (*results)[row][column + 1];
        if (row >= 24 || column < 0 || column >= 16) {
            assert_true(result == inputs[2][row][column + 1]);
        } else {
            bool turned = row >= 16 && column >= 8;
            check_element(inputs, turned ? column + 8 : row, turned ? row - 8 : column, result,
                          sums == INGOT_F16 ? 2 * 0x1p-11 : 18 * 0x1p-24);
        }
    }
}

static void products_are_right_in_every_type(void **state) {
    (void)state;
    for (uint32_t types = 0; types <= FLOATS; types++) {
        check_products(kernel_from_file(SOURCE, "products"), types);
    }
}

static void products_of_floats_are_right_with_precise_math(void **state) {
    (void)state;
    ingot_library_options options = {.size = sizeof options,
                                     .defines = (const char *const[]){"FLOATS_ONLY"},
                                     .define_count = 1,
                                     .precise_math = true};
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    assert_ok(ingot_library_open(test_device, SOURCE, &options, &library));
    assert_ok(ingot_kernel_get(library, "products", NULL, &kernel));
    check_products(kernel, FLOATS);
    ingot_library_close(library);
}

typedef struct seen {
    float loaded[2], diagonal[2], product[2];
    uint32_t ballot, down, up, across, prefix, some_sum, some_prefix, position;
} seen;

static void check_layout(const seen *own, int lane) {
    int row = (lane / 16 * 4) + (lane / 2 % 4);
    for (int i = 0; i < 2; i++) {
        int column = (lane / 8 % 2 * 4) + (lane % 2 * 2) + i;
        assert_true(own->loaded[i] == (float)((8 * row) + column));
        assert_true(own->diagonal[i] == (row == column ? 3.0F : 0.0F));
        assert_true(own->product[i] == (float)((6 * (224 + (8 * column))) + i));
    }
}

static void check_numbering(const seen *own, uint32_t lane, uint32_t lanes) {
    assert_int_equal(own->ballot, 0x49249249 & UINT32_MAX >> (32 - lanes));
    assert_true(lane + 3 >= lanes || own->down == lane + 3);
    assert_int_equal(own->up, lane < 5 ? lane : lane - 5);
    assert_int_equal(own->across, lane ^ 6);
    assert_int_equal(own->prefix, lane * (lane - 1) / 2);
    if (lane % 3 == 0) {
        assert_int_equal(own->some_sum, lane % 4 % 3 ? lane : (lane / 4 * 8) + 3);
        assert_int_equal(own->some_prefix, lane * (lane + 3) / 6);
    }
}

static void elements_lie_in_the_lanes_that_apple_gives_them(void **state) {
    (void)state;
    enum { THREADS = 40 };
    uint16_t *numbers = shared_alloc(sizeof *numbers * 64);
    for (int i = 0; i < 64; i++) {
        numbers[i] = ingot_f16_from_double(i);
    }
    /* The last SIMD-group is short because its group is, and then because the grid is. */
    for (int group = THREADS; group <= 64; group += 64 - THREADS) {
        seen *all = shared_alloc(sizeof *all * THREADS);
        assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "layout"),
                                 ingot_group_size(ingot_threads(THREADS, 1, 1), group, 1, 1),
                                 INGOT_ARGS(ingot_buffer(numbers), ingot_buffer(all))));
        assert_ok(ingot_wait(test_queue));
        for (uint32_t at = 0; at < THREADS; at++) {
            assert_int_equal(all[at].position, at);
            check_numbering(&all[at], at % 32, at < 32 ? 32 : THREADS - 32);
            if (at < 32) {
                check_layout(&all[at], (int)at);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_are_right_in_every_type),
        cmocka_unit_test(products_of_floats_are_right_with_precise_math),
        cmocka_unit_test(elements_lie_in_the_lanes_that_apple_gives_them)};
    return RUN_ON_DEVICE(tests);
}
