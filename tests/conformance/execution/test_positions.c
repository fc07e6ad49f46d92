/* Where a thread is told that it stands. */
#include "support/device.h"

#define SOURCE "tests/conformance/execution/positions.metal"

typedef struct attributes {
    uint32_t in_grid[3], in_group[3], group[3], threads[3], groups[3], group_size[3];
    uint32_t whole_group_size[3];
    uint32_t index, lane, simdgroup, simdgroups, whole_simdgroups, width, quad_lane, quad, quads;
    uint32_t visits;
} attributes;

typedef struct shape {
    uint32_t threads[3];
    uint32_t group[3];
} shape;

static const shape shapes[] = {
    {{1, 1, 1}, {1, 1, 1}},       {{5, 1, 1}, {64, 1, 1}},      {{2500, 1, 1}, {1024, 1, 1}},
    {{100, 1, 1}, {33, 1, 1}},    {{37, 21, 1}, {16, 16, 1}},   {{11, 9, 7}, {4, 5, 3}},
    {{3, 1100, 1}, {1, 1024, 1}}, {{2, 2, 1030}, {1, 1, 1024}}, {{40, 70, 3}, {31, 33, 1}},
    {{1, 66000, 1}, {1, 1, 1}},   {{1, 1, 66000}, {1, 1, 1}}};

static attributes expected_at(const shape *grid, uint32_t number) {
    attributes expected = {.width = 32, .visits = 1};
    uint32_t count = 1;
    uint32_t whole_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t threads = grid->threads[axis];
        uint32_t size = grid->group[axis];
        uint32_t at = number % threads;
        number /= threads;
        expected.in_grid[axis] = at;
        expected.in_group[axis] = at % size;
        expected.group[axis] = at / size;
        expected.threads[axis] = threads;
        expected.groups[axis] = (threads + size - 1) / size;
        expected.group_size[axis] = at / size < threads / size ? size : threads % size;
        expected.whole_group_size[axis] = size;
        expected.index += count * (at % size);
        count *= expected.group_size[axis];
        whole_count *= size;
    }
    expected.lane = expected.index % 32;
    expected.simdgroup = expected.index / 32;
    expected.simdgroups = (count + 31) / 32;
    expected.whole_simdgroups = (whole_count + 31) / 32;
    expected.quad_lane = expected.index % 4;
    expected.quad = expected.index / 4;
    expected.quads = (count + 3) / 4;
    return expected;
}

static uint32_t thread_count(const shape *grid) {
    return grid->threads[0] * grid->threads[1] * grid->threads[2];
}

static void run(const char *name, const shape *grid, void *output) {
    ingot_grid threads = ingot_threads(grid->threads[0], grid->threads[1], grid->threads[2]);
    assert_ok(
        ingot_dispatch(test_queue, kernel_from_file(SOURCE, name),
                       ingot_group_size(threads, grid->group[0], grid->group[1], grid->group[2]),
                       INGOT_ARGS(ingot_buffer(output))));
    assert_ok(ingot_wait(test_queue));
}

static void check_attributes(const char *name) {
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        uint32_t count = thread_count(&shapes[s]);
        attributes *all = shared_alloc((int64_t)sizeof *all * (count + 1));
        run(name, &shapes[s], all);
        for (uint32_t number = 0; number < count; number++) {
            attributes expected = expected_at(&shapes[s], number);
            assert_memory_equal(&all[number], &expected, sizeof expected);
        }
        assert_int_equal(all[count].visits, 0);
        assert_ok(ingot_free(test_device, all));
    }
}

static void groups_at_the_edges_are_smaller(void **state) {
    (void)state;
    check_attributes("attributes");
}

static void attributes_outlast_a_barrier(void **state) {
    (void)state;
    check_attributes("attributes_after_barrier");
}

static void check_numbers(const char *name) {
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        uint32_t count = thread_count(&shapes[s]);
        uint32_t *numbers = shared_alloc((int64_t)sizeof *numbers * (count + 1));
        run(name, &shapes[s], numbers);
        for (uint32_t number = 0; number <= count; number++) {
            assert_int_equal(numbers[number], number < count ? number + 1 : 0);
        }
        assert_ok(ingot_free(test_device, numbers));
    }
}

static void each_thread_runs_once(void **state) {
    (void)state;
    check_numbers("number_threads");
}

static void attributes_may_be_at_program_scope(void **state) {
    (void)state;
    check_numbers("number_from_globals");
}

static void a_grid_may_have_the_most_threads_that_a_uint_counts(void **state) {
    (void)state;
    enum { LAST = 1500 };
    uint32_t from = UINT32_MAX - LAST;
    uint32_t *found = shared_alloc(sizeof *found * (LAST + 1));
    assert_ok(ingot_dispatch(test_queue, kernel_from_file(SOURCE, "last_threads"),
                             ingot_group_size(ingot_threads(UINT32_MAX, 1, 1), 1000, 1, 1),
                             INGOT_ARGS(ingot_buffer(found), INGOT_VALUE(from))));
    assert_ok(ingot_wait(test_queue));
    for (uint32_t i = 0; i <= LAST; i++) {
        assert_int_equal(found[i], i < LAST ? from + i : 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_at_the_edges_are_smaller),
        cmocka_unit_test(attributes_outlast_a_barrier), cmocka_unit_test(each_thread_runs_once),
        cmocka_unit_test(attributes_may_be_at_program_scope),
        cmocka_unit_test(a_grid_may_have_the_most_threads_that_a_uint_counts)};
    return RUN_ON_DEVICE(tests);
}
