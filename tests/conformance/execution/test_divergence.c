/* Lanes part and meet again as they do on Apple's GPUs. $INGOT_TEST_PROGRAMS=FIRST,COUNT tries
 * other random programs than the usual few. */
#include "program.h"
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE "tests/conformance/execution/divergence.metal"

static void lanes_meet_after_branches_loops_and_calls(void **state) {
    (void)state;
    static const uint32_t thirds[] = {0x49249249, 0x92492492, 0x24924924};
    static const uint32_t cases[] = {0x11111111, 0x66666666, 0x66666666, 0};
    uint32_t(*seen)[16] = shared_alloc(sizeof *seen * 32);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "meet_again"),
                             ingot_threads(32, 1, 1), INGOT_ARGS(ingot_buffer(seen))));
    assert_ok(ingot_wait(test_queue));
    for (int lane = 0; lane < 32; lane++) {
        const uint32_t all = UINT32_MAX;
        const uint32_t expected[16] = {lane % 2 ? 0xAAAAAAAA : 0,
                                       all,
                                       all,
                                       all,
                                       all,
                                       thirds[lane % 3],
                                       all << (lane / 8 * 8),
                                       all,
                                       cases[lane % 4],
                                       lane % 4 == 3 ? 0 : 0x77777777,
                                       all,
                                       0xFFU << (lane / 8 * 8)};
        assert_memory_equal(seen[lane], expected, sizeof expected);
    }
}

static void a_shuffle_may_read_a_lane_that_a_branch_has_just_left_out(void **state) {
    (void)state;
    float(*sums)[4] = shared_alloc(sizeof *sums * 32);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "read_idle_lanes"),
                             ingot_threads(32, 1, 1), INGOT_ARGS(ingot_buffer(sums))));
    assert_ok(ingot_wait(test_queue));
    for (int lane = 0; lane < 32; lane++) {
        const int expected[] = {lane * (lane + 1) / 2, lane + 1, lane + 1,
                                lane < 16 ? (lane + 16) * (lane + 17) / 2 : 15 - lane};
        for (int i = 0; i < 4; i++) {
            assert_true(sums[lane][i] == (float)expected[i]);
        }
    }
}

static void lanes_take_turns_at_a_lock_in_a_voting_loop(void **state) {
    (void)state;
    enum { LOCKS = 5, EACH = 333 };
    uint32_t *locks = shared_alloc(sizeof *locks * LOCKS);
    uint32_t *counts = shared_alloc(sizeof *counts * LOCKS);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "count_under_locks"),
                             ingot_threads((int64_t)LOCKS * EACH, 1, 1),
                             INGOT_ARGS(ingot_buffer(locks), ingot_buffer(counts))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < LOCKS; i++) {
        assert_int_equal(locks[i], 0);
        assert_int_equal(counts[i], EACH);
    }
}

static void a_simdgroup_may_wait_for_another(void **state) {
    (void)state;
    enum { SIMDGROUPS = 6 };
    uint32_t *order = shared_alloc(sizeof *order * 2 * SIMDGROUPS);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "wait_for_turn"),
                             ingot_threads(32L * SIMDGROUPS, 1, 1),
                             INGOT_ARGS(ingot_buffer(order))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < SIMDGROUPS; i++) {
        assert_int_equal(order[i], SIMDGROUPS - 1 - i);
        assert_int_equal(order[SIMDGROUPS + i], (2 * SIMDGROUPS) - 1 - i);
    }
}

static void a_barrier_does_not_wait_for_lanes_that_went_round_it(void **state) {
    (void)state;
    uint32_t *sums = shared_alloc(sizeof *sums * 64);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "barriers_for_some_lanes"),
                             ingot_group_size(ingot_groups(1, 1, 1), 64, 1, 1),
                             INGOT_ARGS(ingot_buffer(sums), INGOT_VALUE(3U))));
    assert_ok(ingot_wait(test_queue));
    for (int t = 0; t < 64; t++) {
        assert_int_equal(sums[t], (3 * (t < 32 ? 830 : 190)) + (20 * 3));
    }
}

static void check_program(uint64_t number, uint32_t (*results)[2]) {
    static const int sizes[][2] = {{32, 1}, {128, 1}, {45, 1}, {8, 12}, {13, 7}};
    static random_program program;
    static char source[SOURCE_CAPACITY];
    program_draw(&program, number);
    program_write(&program, source);
    ingot_kernel *kernel = kernel_from_source(source, "run");
    for (uint32_t seed = 0; seed < 20; seed++) {
        const int *size = sizes[seed % 5];
        uint32_t expected[MOST_THREADS][2];
        program_interpret(&program, seed, size[0], size[1], expected);
        assert_ok(ingot_dispatch(test_queue, kernel,
                                 ingot_group_size(ingot_groups(1, 1, 1), size[0], size[1], 1),
                                 INGOT_ARGS(ingot_buffer(results), INGOT_VALUE(seed))));
        assert_ok(ingot_wait(test_queue));
        if (memcmp(results, expected, sizeof *expected * (size_t)size[0] * (size_t)size[1]) != 0) {
            (void)fputs(source, stderr);
            fail_msg("program %llu is wrong with seed %u", (unsigned long long)number, seed);
        }
    }
}

static void random_programs_give_what_lockstep_gives(void **state) {
    (void)state;
    const char *chosen = getenv("INGOT_TEST_PROGRAMS");
    char *comma = NULL;
    uint64_t first = strtoull(chosen ? chosen : "1,5", &comma, 10);
    uint64_t count = *comma ? strtoull(comma + 1, NULL, 10) : 1;
    uint32_t(*results)[2] = shared_alloc(sizeof *results * MOST_THREADS);
    for (uint64_t number = first; number < first + count; number++) {
        check_program(number, results);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_meet_after_branches_loops_and_calls),
        cmocka_unit_test(a_shuffle_may_read_a_lane_that_a_branch_has_just_left_out),
        cmocka_unit_test(lanes_take_turns_at_a_lock_in_a_voting_loop),
        cmocka_unit_test(a_simdgroup_may_wait_for_another),
        cmocka_unit_test(random_programs_give_what_lockstep_gives),
        cmocka_unit_test(a_barrier_does_not_wait_for_lanes_that_went_round_it)};
    return RUN_ON_DEVICE(tests);
}
