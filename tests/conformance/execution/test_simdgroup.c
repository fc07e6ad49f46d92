/* Each SIMD-group and quad function, over all sorts of active lanes. */
#include "support/device.h"

#include <math.h>
#include <string.h>

#define SOURCE "tests/conformance/execution/simdgroup.metal"

enum { LANES = 32, GROUPS = 40, RESULTS = 32 };

// clang-format off
typedef enum function {
    SUM, PRODUCT, MIN, MAX, AND, OR, XOR,
    INCLUSIVE_SUM, EXCLUSIVE_SUM, INCLUSIVE_PRODUCT, EXCLUSIVE_PRODUCT,
    BALLOT, ACTIVE, ALL, ANY, IS_FIRST, BROADCAST_FIRST,
    BROADCAST, SHUFFLE, ACROSS, DOWN, UP, ROTATE_DOWN, ROTATE_UP, FILL_DOWN, FILL_UP,
    FUNCTION_COUNT
} function;
// clang-format on

/* A SIMD-group or a quad. */
typedef struct part {
    const int32_t *values;
    uint32_t active;
    int width;
} part;

static void combine(const part *lanes, int own, uint32_t *expected) {
    expected[PRODUCT] = expected[INCLUSIVE_PRODUCT] = expected[EXCLUSIVE_PRODUCT] = 1;
    expected[MIN] = expected[MAX] = expected[AND] = (uint32_t)lanes->values[own];
    expected[ALL] = true;
    for (int lane = lanes->width - 1; lane >= 0; lane--) {
        if (!(lanes->active >> lane & 1)) {
            continue;
        }
        int32_t value = lanes->values[lane];
        uint32_t bits = (uint32_t)value;
        expected[SUM] += bits;
        expected[PRODUCT] *= bits;
        expected[MIN] = value < (int32_t)expected[MIN] ? bits : expected[MIN];
        expected[MAX] = value > (int32_t)expected[MAX] ? bits : expected[MAX];
        expected[AND] &= bits;
        expected[OR] |= bits;
        expected[XOR] ^= bits;
        expected[INCLUSIVE_SUM] += lane <= own ? bits : 0;
        expected[EXCLUSIVE_SUM] += lane < own ? bits : 0;
        expected[INCLUSIVE_PRODUCT] *= lane <= own ? bits : 1;
        expected[EXCLUSIVE_PRODUCT] *= lane < own ? bits : 1;
        expected[BALLOT] |= (uint32_t)(value > 0) << lane;
        expected[ACTIVE] |= 1U << lane;
        expected[ALL] &= value > -900;
        expected[ANY] |= value > 900;
        expected[IS_FIRST] = lane == own;
        expected[BROADCAST_FIRST] = bits;
    }
}

/* Reading an inactive lane gives no particular value. */
static void check_moves(const part *lanes, int own, int step, const int32_t *results) {
    int width = lanes->width;
    int half = width == 4 ? 2 : 16;
    const int sources[FUNCTION_COUNT] = {[BROADCAST] = step,
                                         [SHUFFLE] = ((3 * own) + step) % width,
                                         [ACROSS] = own ^ step,
                                         [DOWN] = own + step < width ? own + step : own,
                                         [UP] = own >= step ? own - step : own,
                                         [ROTATE_DOWN] = (own + step) % width,
                                         [ROTATE_UP] = (own + width - step) % width,
                                         [FILL_DOWN] = (own + step) % width,
                                         [FILL_UP] =
                                             (own / half * half) + ((own + half - step) % half)};
    for (int f = BROADCAST; f < FUNCTION_COUNT; f++) {
        bool fills = (f == FILL_DOWN && own + step >= width) || (f == FILL_UP && own % half < step);
        int32_t value = lanes->values[sources[f]];
        if (lanes->active >> sources[f] & 1) {
            assert_int_equal(results[f], fills ? ~value : value);
        }
    }
}

static void check_lane(const part *lanes, int own, int step, const int32_t *results) {
    uint32_t expected[FUNCTION_COUNT] = {0};
    if (lanes->active >> own & 1) {
        combine(lanes, own, expected);
        check_moves(lanes, own, step, results);
    }
    assert_memory_equal(results, expected, BROADCAST * sizeof *expected);
}

static void check_functions(const char *name, int width, int threads, uint16_t step) {
    static const uint32_t chosen[] = {UINT32_MAX, 0, 1, 1U << 31, 0xFFFF, 0xFFFF0000, 0x55555555};
    int32_t *values = shared_alloc(sizeof *values * GROUPS * LANES);
    int32_t(*results)[RESULTS] = shared_alloc(sizeof *results * GROUPS * LANES);
    uint32_t *masks = shared_alloc(sizeof *masks * GROUPS);
    random_state random = {step};
    for (int i = 0; i < GROUPS * LANES; i++) {
        values[i] = (int32_t)random_between(&random, -1000, 1000) | 1;
    }
    for (size_t g = 0; g < GROUPS; g++) {
        masks[g] = g < sizeof chosen / sizeof *chosen ? chosen[g] : (uint32_t)random_bits(&random);
    }
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, name),
                             ingot_group_size(ingot_groups(GROUPS, 1, 1), threads, 1, 1),
                             INGOT_ARGS(ingot_buffer(values), ingot_buffer(results),
                                        ingot_buffer(masks), INGOT_VALUE(step))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < GROUPS * LANES; i++) {
        int first = i / width * width;
        uint32_t active = masks[i / LANES] & UINT32_MAX >> (LANES - threads);
        part lanes = {values + first, active >> first % LANES, width};
        check_lane(&lanes, i - first, step, results[i]);
        assert_int_equal(results[i][RESULTS - 1], i % LANES < threads ? threads : 0);
    }
}

static void simdgroup_functions_take_the_active_lanes(void **state) {
    (void)state;
    check_functions("simd_functions", LANES, LANES, 1);
    check_functions("simd_functions", LANES, LANES, 13);
    check_functions("simd_functions", LANES, 21, 4);
    check_functions("simd_functions", LANES, 1, 0);
}

static void quad_functions_take_the_active_lanes(void **state) {
    (void)state;
    check_functions("quad_functions", 4, LANES, 1);
    check_functions("quad_functions", 4, 22, 2);
}

typedef struct typed {
    _Alignas(16) float moved[4];
    int64_t wide_sum;
    uint64_t wide_moved;
    float sum, prefix, largest, small_sum, brain_sum;
    int32_t narrow_sum, narrow_least, flag;
} typed;

/* Neighbours are added first. */
static float tree_sum(const float *values, uint32_t mask, int count) {
    if (count == 1) {
        return mask & 1 ? values[0] : 0;
    }
    return tree_sum(values, mask, count / 2) +
           tree_sum(values + (count / 2), mask >> (count / 2), count / 2);
}

/* Among the active lanes, each adds the one 1, 2, 4... places below it. */
static float doubling_prefix(const float *values, uint32_t mask, int own) {
    float sums[LANES] = {0};
    int count = 0;
    for (int lane = 0; lane <= own; lane++) {
        sums[count] = values[lane];
        count += (int)(mask >> lane & 1);
    }
    for (int step = 1; step < count; step *= 2) {
        for (int i = count - 1; i >= step; i--) {
            sums[i] += sums[i - step];
        }
    }
    return count ? sums[count - 1] : 0;
}

static typed expected_types(const float *values, uint32_t mask, int own) {
    float other = values[own ^ 1];
    typed expected = {.moved = {other, 2 * other, 4 * other, 8 * other},
                      .wide_moved = (uint64_t)(own ^ 1) << 40 | (uint64_t)(own ^ 1),
                      .sum = tree_sum(values, mask, LANES),
                      .prefix = doubling_prefix(values, mask, own),
                      .largest = -INFINITY,
                      .flag = (own ^ 1) % 3 == 0};
    for (int lane = 0; lane < LANES; lane++) {
        if (mask >> lane & 1) {
            expected.wide_sum -= (int64_t)lane << 33;
            expected.largest = fmaxf(expected.largest, values[lane]);
            expected.small_sum += (float)lane;
            expected.brain_sum += (float)(lane % 4);
            expected.narrow_sum = (expected.narrow_sum + lane + 200) % 256;
            expected.narrow_least = 5 - lane;
        }
    }
    expected.small_sum += (float)(5 - expected.narrow_least);
    return expected;
}

static void every_type_gives_the_same_bits_on_every_device(void **state) {
    (void)state;
    float *values = shared_alloc(sizeof *values * LANES);
    typed *results = shared_alloc(sizeof *results * LANES);
    random_state random = {1};
    for (int trial = 0; trial < 20; trial++) {
        uint32_t mask = trial < 2 ? UINT32_MAX : (uint32_t)random_bits(&random);
        for (int lane = 0; lane < LANES; lane++) {
            values[lane] = (float)random_uniform(&random, -100, 10);
        }
        memset(results, 0, sizeof *results * LANES);
        assert_ok(ingot_dispatch(
            test_queue, kernel_from_file(SOURCE, "other_types"), ingot_threads(LANES, 1, 1),
            INGOT_ARGS(ingot_buffer(values), ingot_buffer(results), INGOT_VALUE(mask))));
        assert_ok(ingot_wait(test_queue));
        for (int lane = 0; lane < LANES; lane++) {
            typed expected = mask >> lane & 1 ? expected_types(values, mask, lane) : (typed){0};
            assert_memory_equal(&results[lane], &expected, sizeof expected);
        }
    }
}

static void a_simdgroup_barrier_orders_memory_among_lanes(void **state) {
    (void)state;
    enum { ROUNDS = 45 };
    uint32_t *values = shared_alloc(sizeof *values * 2 * LANES);
    for (uint32_t i = 0; i < 2 * LANES; i++) {
        values[i] = i;
    }
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "pass_round"),
                             ingot_threads(2L * LANES, 1, 1),
                             INGOT_ARGS(ingot_buffer(values), INGOT_VALUE((uint32_t)ROUNDS))));
    assert_ok(ingot_wait(test_queue));
    for (uint32_t i = 0; i < 2 * LANES; i++) {
        assert_int_equal(values[i], i < LANES ? (i + ROUNDS) % LANES : i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simdgroup_functions_take_the_active_lanes),
        cmocka_unit_test(quad_functions_take_the_active_lanes),
        cmocka_unit_test(every_type_gives_the_same_bits_on_every_device),
        cmocka_unit_test(a_simdgroup_barrier_orders_memory_among_lanes)};
    return RUN_ON_DEVICE(tests);
}
