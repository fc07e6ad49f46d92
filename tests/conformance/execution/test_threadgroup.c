/* Threadgroup memory, barriers, and the limits of a group. */
#include "support/device.h"

#define SOURCE "tests/conformance/execution/threadgroup.metal"

static ingot_grid one_group(int64_t threads) {
    return ingot_group_size(ingot_groups(1, 1, 1), threads, 1, 1);
}

static void a_group_has_1024_threads_and_32_kilobytes(void **state) {
    (void)state;
    enum { THREADS = 1024, GROUPS = 9 };
    ingot_kernel *kernel = kernel_from_file(SOURCE, "fill_memory");
    const ingot_kernel_limits *limits = ingot_kernel_get_limits(kernel);
    assert_int_equal(limits->max_threads_per_group, THREADS);
    assert_int_equal(limits->static_threadgroup_bytes, 12 * THREADS);
    uint32_t *sums = shared_alloc(sizeof *sums * THREADS * GROUPS);
    assert_ok(ingot_dispatch(test_queue, kernel,
                             ingot_group_size(ingot_groups(GROUPS, 1, 1), THREADS, 1, 1),
                             INGOT_ARGS(ingot_buffer(sums), ingot_threadgroup_memory(4096),
                                        ingot_threadgroup_memory(16384))));
    assert_ok(ingot_wait(test_queue));
    for (uint32_t at = 0; at < THREADS * GROUPS; at++) {
        assert_int_equal(sums[at], 60 * (at ^ (THREADS - 1)));
    }
}

static void variables_alone_may_take_64_kilobytes(void **state) {
    (void)state;
    enum { THREADS = 256, GROUPS = 5 };
    if (test_device_is_metal()) {
        print_message("Apple's GPUs have only 32 KB\n");
        skip();
    }
    ingot_kernel *kernel = kernel_from_file(SOURCE, "overfill_memory");
    assert_int_equal(ingot_kernel_get_limits(kernel)->static_threadgroup_bytes, 65536);
    assert_int_equal(ingot_kernel_get_limits(kernel)->max_threadgroup_bytes, 65536);
    uint32_t *sums = shared_alloc(sizeof *sums * THREADS * GROUPS);
    assert_ok(ingot_dispatch(test_queue, kernel,
                             ingot_group_size(ingot_groups(GROUPS, 1, 1), THREADS, 1, 1),
                             INGOT_ARGS(ingot_buffer(sums))));
    assert_ok(ingot_wait(test_queue));
    for (uint32_t at = 0; at < THREADS * GROUPS; at++) {
        assert_int_equal(sums[at], ((63 * 64 / 2) + 64) * (at ^ (THREADS - 1)));
    }
}

static void check_sums(int width, int height, int group_width, int group_height) {
    int across = (width + group_width - 1) / group_width;
    int down = (height + group_height - 1) / group_height;
    uint32_t *values = shared_alloc((int64_t)sizeof *values * width * height);
    uint32_t *sums = shared_alloc((int64_t)sizeof *sums * across * down);
    random_state random = {(uint64_t)width};
    for (int i = 0; i < width * height; i++) {
        values[i] = (uint32_t)random_bits(&random);
    }
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(SOURCE, "sum_and_leave"),
        ingot_group_size(ingot_threads(width, height, 1), group_width, group_height, 1),
        INGOT_ARGS(ingot_buffer(values), ingot_buffer(sums))));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < width * height; i++) {
        sums[(i / width / group_height * across) + (i % width / group_width)] -= values[i];
    }
    for (int i = 0; i < across * down; i++) {
        assert_int_equal(sums[i], 0);
    }
}

static void a_barrier_does_not_wait_for_threads_that_have_left(void **state) {
    (void)state;
    check_sums(5000, 1, 1024, 1);
    check_sums(100, 75, 16, 16);
    check_sums(50, 41, 7, 9);
    check_sums(3, 2, 1, 1);
}

static void a_thread_keeps_its_values_across_barriers(void **state) {
    (void)state;
    enum { THREADS = 203, ROUNDS = 23 };
    uint32_t *ring = shared_alloc(sizeof *ring * THREADS);
    uint64_t *results = shared_alloc(sizeof *results * THREADS);
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(SOURCE, "keep_values"), one_group(THREADS),
        INGOT_ARGS(ingot_buffer(ring), ingot_buffer(results), INGOT_VALUE((uint32_t)ROUNDS))));
    assert_ok(ingot_wait(test_queue));
    for (uint64_t index = 0; index < THREADS; index++) {
        uint64_t expected = index + (index % 64) + ROUNDS;
        uint64_t odd = index % 2;
        for (uint64_t round = 0; round < ROUNDS; round++) {
            uint64_t next = ((index + 1) % THREADS) + round;
            expected += next + (next % 5 == index % 5 ? (next << 32) + 5 : 0);
            odd ^= next % 3 == 0;
        }
        assert_int_equal(results[index], expected + odd);
    }
}

static void a_kernel_that_wants_many_registers_still_takes_1024_threads(void **state) {
    (void)state;
    enum { THREADS = 1024, VALUES = 96, ROUNDS = 100 };
    uint32_t *values = shared_alloc(sizeof *values * THREADS);
    for (uint32_t index = 0; index < THREADS; index++) {
        values[index] = index * index;
    }
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "many_values"),
                             one_group(THREADS),
                             INGOT_ARGS(ingot_buffer(values), INGOT_VALUE((uint32_t)ROUNDS))));
    assert_ok(ingot_wait(test_queue));
    for (uint32_t index = 0; index < THREADS; index++) {
        uint32_t own[VALUES];
        for (uint32_t i = 0; i < VALUES; i++) {
            own[i] = (index * index) + i;
        }
        for (int step = 0; step < ROUNDS * VALUES; step++) {
            own[step % VALUES] = (own[step % VALUES] * 3) ^ own[(step + 1) % VALUES];
        }
        assert_int_equal(values[index], own[0]);
    }
}

static void a_kernel_may_declare_fewer_threads(void **state) {
    (void)state;
    enum { THREADS = 96 };
    ingot_kernel *kernel = kernel_from_file(SOURCE, "reverse_few");
    uint32_t *values = shared_alloc(sizeof *values * THREADS);
    for (uint32_t index = 0; index < THREADS; index++) {
        values[index] = index;
    }
    assert_refused(ingot_dispatch(test_queue, kernel, one_group(THREADS + 1),
                                  INGOT_ARGS(ingot_buffer(values))),
                   INGOT_ERROR_LIMIT, "97", "96");
    assert_ok(
        ingot_dispatch(test_queue, kernel, one_group(THREADS), INGOT_ARGS(ingot_buffer(values))));
    assert_ok(ingot_wait(test_queue));
    for (uint32_t index = 0; index < THREADS; index++) {
        assert_int_equal(values[index], THREADS - 1 - index);
    }
}

static void what_cannot_run_is_refused_with_its_cause(void **state) {
    (void)state;
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    assert_ok(
        ingot_library_open(test_device, "tests/conformance/execution/refused.msl", NULL, &library));
    ingot_status status = ingot_kernel_get(library, "too_much", NULL, &kernel);
    if (test_device_is_metal()) {
        assert_refused(status, INGOT_ERROR_LIMIT, "32768");
    } else {
        assert_refused(status, INGOT_ERROR_LIMIT, "65537", "65536");
    }
    assert_refused(ingot_kernel_get(library, "recurse", NULL, &kernel), INGOT_ERROR_COMPILE,
                   "recursive_sum", "is recursive");
    assert_refused(ingot_kernel_get(library, "call_nothing", NULL, &kernel), INGOT_ERROR_COMPILE,
                   "absent", "never defined");
    ingot_library_close(library);
}

/* NVIDIA does not promise it. */
static void lanes_that_plainly_meet_in_memory_run_in_step(void **state) {
    (void)state;
    if (!test_device_is_cpu()) {
        print_message("only the CPU keeps lanes in step with no barrier\n");
        skip();
    }
    uint32_t *sums = shared_alloc(65 * sizeof *sums);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "pass_in_step"), one_group(64),
                             INGOT_ARGS(ingot_buffer(sums))));
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "sum_in_step"), one_group(32),
                             INGOT_ARGS(ingot_buffer(sums + 64))));
    assert_ok(ingot_wait(test_queue));
    for (int t = 0; t < 64; t++) {
        assert_int_equal(sums[t], t < 32 ? 496 : 1520);
    }
    assert_int_equal(sums[64], 63 * 64 * 127 / 6);
}

static void simdgroups_leave_a_barrier_together(void **state) {
    (void)state;
    if (!test_device_is_cpu()) {
        print_message("only on the CPU is this race sure to end well\n");
        skip();
    }
    uint32_t *sums = shared_alloc(64 * sizeof *sums);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "reduce_twice"), one_group(64),
                             INGOT_ARGS(ingot_buffer(sums))));
    assert_ok(ingot_wait(test_queue));
    for (int t = 0; t < 64; t++) {
        assert_int_equal(sums[t], 63 * 64 / 2);
    }
}

static void stores_just_past_the_last_parameter_do_no_harm(void **state) {
    (void)state;
    if (test_device_is_metal()) {
        print_message("Metal does not promise it\n");
        skip();
    }
    uint32_t *sums = shared_alloc(32 * sizeof *sums);
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "clear_too_much"), one_group(32),
                             INGOT_ARGS(ingot_buffer(sums), ingot_threadgroup_memory(512))));
    assert_ok(ingot_wait(test_queue));
    for (int lane = 0; lane < 32; lane++) {
        assert_int_equal(sums[lane], 2 * (31 - lane));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simdgroups_leave_a_barrier_together),
        cmocka_unit_test(stores_just_past_the_last_parameter_do_no_harm),
        cmocka_unit_test(lanes_that_plainly_meet_in_memory_run_in_step),
        cmocka_unit_test(a_group_has_1024_threads_and_32_kilobytes),
        cmocka_unit_test(variables_alone_may_take_64_kilobytes),
        cmocka_unit_test(a_barrier_does_not_wait_for_threads_that_have_left),
        cmocka_unit_test(a_thread_keeps_its_values_across_barriers),
        cmocka_unit_test(a_kernel_that_wants_many_registers_still_takes_1024_threads),
        cmocka_unit_test(a_kernel_may_declare_fewer_threads),
        cmocka_unit_test(what_cannot_run_is_refused_with_its_cause)};
    return RUN_ON_DEVICE(tests);
}
