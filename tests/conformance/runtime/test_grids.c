/* Grids, groups, and a kernel's limits. */
#include "conformance/runtime/fixture.h"

static void visit(ingot_grid grid, int64_t threads) {
    uint32_t *visits = shared_alloc((threads + 1) * (int64_t)sizeof *visits);
    assert_ok(ingot_dispatch(test_queue, kernel_named("count_visits"), grid,
                             INGOT_ARGS(ingot_buffer(visits))));
    assert_ok(ingot_wait(test_queue));
    assert_words(visits, threads, 0, 1);
    assert_int_equal(visits[threads], 0);
    assert_ok(ingot_free(test_device, visits));
}

static void no_dimension_stops_at_65535(void **state) {
    (void)state;
    const int64_t many = 140001;
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent[3] = {2, 2, 2};
        extent[axis] = many;
        ingot_grid threads = ingot_threads(extent[0], extent[1], extent[2]);
        visit(threads, 4 * many);
        visit(ingot_group_size(threads, 2, 2, 2), 4 * many);
        visit(ingot_group_size(ingot_groups(extent[0], extent[1], extent[2]), 2, 1, 1), 8 * many);
    }
}

/* NVIDIA's own groups are at most 64 deep. */
static void a_group_of_1024_may_lie_along_any_axis(void **state) {
    (void)state;
    visit(ingot_group_size(ingot_groups(2, 1, 1), 1024, 1, 1), 2048);
    visit(ingot_group_size(ingot_groups(1, 2, 1), 1, 1024, 1), 2048);
    visit(ingot_group_size(ingot_groups(1, 1, 2), 1, 1, 1024), 2048);
    visit(ingot_group_size(ingot_threads(1, 1, 1500), 1, 1, 1024), 1500);
}

static void an_extent_of_zero_runs_nothing(void **state) {
    (void)state;
    visit(ingot_threads(0, 5, 5), 0);
    visit(ingot_threads(5, 5, 0), 0);
    visit(ingot_group_size(ingot_groups(5, 0, 5), 8, 8, 1), 0);
}

static void check_shape(ingot_grid grid, const uint32_t expected[6]) {
    uint32_t *shape = shared_alloc(7 * sizeof *shape);
    assert_ok(ingot_dispatch(test_queue, kernel_named("report_shape"), grid,
                             INGOT_ARGS(ingot_buffer(shape))));
    assert_ok(ingot_wait(test_queue));
    assert_memory_equal(shape, expected, 6 * sizeof *shape);
    assert_int_equal(shape[6], 32);
}

static void default_groups_are_the_same_on_every_device(void **state) {
    (void)state;
    check_shape(ingot_groups(3, 2, 1), (uint32_t[]){32, 1, 1, 3, 2, 1});
    check_shape(ingot_threads(1000, 1, 1), (uint32_t[]){256, 1, 1, 4, 1, 1});
    check_shape(ingot_threads(100, 100, 1), (uint32_t[]){32, 8, 1, 4, 13, 1});
    check_shape(ingot_threads(5, 1, 1), (uint32_t[]){5, 1, 1, 1, 1, 1});
}

static void impossible_grids_are_refused(void **state) {
    (void)state;
    ingot_kernel *kernel = kernel_named("count_visits");
    const ingot_argument visits = ingot_buffer(shared_alloc(4));
    ingot_grid one = ingot_groups(1, 1, 1);
    assert_refused(ingot_dispatch(test_queue, kernel, ingot_threads(1, -7, 1), &visits, 1),
                   INGOT_ERROR_ARGUMENT, "count_visits", "-7");
    assert_refused(ingot_dispatch(test_queue, kernel, ingot_group_size(one, 4, 0, 1), &visits, 1),
                   INGOT_ERROR_ARGUMENT, "4 x 0 x 1");
    assert_refused(ingot_dispatch(test_queue, kernel, ingot_group_size(one, 33, 32, 1), &visits, 1),
                   INGOT_ERROR_LIMIT, "1056", "1024");
    assert_refused(ingot_dispatch(test_queue, kernel,
                                  ingot_group_size(one, INT64_MAX, INT64_MAX, 1), &visits, 1),
                   INGOT_ERROR_LIMIT, "1024");
    assert_refused(
        ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, INT64_C(1) << 32), &visits, 1),
        INGOT_ERROR_LIMIT, "4294967296", "4294967295");
    assert_refused(ingot_dispatch(test_queue, kernel, ingot_groups(1 << 27, 1, 1), &visits, 1),
                   INGOT_ERROR_LIMIT, "4294967296");
}

static void a_kernel_tells_its_limits(void **state) {
    (void)state;
    const ingot_kernel_limits *limits = ingot_kernel_get_limits(kernel_named("reverse"));
    assert_int_equal(limits->max_threads_per_group, 1024);
    assert_int_equal(limits->simdgroup_width, 32);
    assert_int_equal(limits->static_threadgroup_bytes, 1024);
    assert_int_equal(limits->max_threadgroup_bytes, 32768);
}

static void a_declared_limit_binds_chosen_and_default_groups(void **state) {
    (void)state;
    ingot_kernel *kernel = kernel_named("small_groups");
    assert_int_equal(ingot_kernel_get_limits(kernel)->max_threads_per_group, 64);
    uint32_t *sizes = shared_alloc(640 * sizeof *sizes);
    ingot_grid grid = ingot_threads(640, 1, 1);
    assert_refused(ingot_dispatch(test_queue, kernel, ingot_group_size(grid, 65, 1, 1),
                                  INGOT_ARGS(ingot_buffer(sizes))),
                   INGOT_ERROR_LIMIT, "small_groups", "65", "64");
    assert_ok(ingot_dispatch(test_queue, kernel, grid, INGOT_ARGS(ingot_buffer(sizes))));
    assert_ok(ingot_wait(test_queue));
    assert_words(sizes, 640, 0, 64);
}

static ingot_status reverse(uint32_t *values, int64_t low_bytes, int64_t high_bytes) {
    return ingot_dispatch(test_queue, kernel_named("reverse"),
                          ingot_group_size(ingot_groups(1, 1, 1), 201, 1, 1),
                          INGOT_ARGS(ingot_buffer(values), ingot_threadgroup_memory(low_bytes),
                                     ingot_threadgroup_memory(high_bytes)));
}

static void threadgroup_memory_counts_the_bodys_and_the_parameters(void **state) {
    (void)state;
    const uint32_t factor = 0x01010101;
    uint32_t *values = counting_words(201);
    assert_ok(multiply_add(test_queue, values, 201, factor, 0));
    assert_ok(reverse(values, 201, 804));
    assert_ok(ingot_wait(test_queue));
    assert_words(values, 201, -factor, 200 * factor);

    assert_ok(reverse(values, 1024, 30720));
    assert_refused(reverse(values, 1024, 30724), INGOT_ERROR_LIMIT, "32772", "32768");
    assert_refused(reverse(values, INT64_MAX, 804), INGOT_ERROR_LIMIT, "low", "32768");
    assert_refused(reverse(values, 201, 3), INGOT_ERROR_ARGUMENT, "high", "too small");
    assert_ok(ingot_wait(test_queue));
    assert_words(values, 201, factor, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_dimension_stops_at_65535),
        cmocka_unit_test(a_group_of_1024_may_lie_along_any_axis),
        cmocka_unit_test(an_extent_of_zero_runs_nothing),
        cmocka_unit_test(default_groups_are_the_same_on_every_device),
        cmocka_unit_test(impossible_grids_are_refused),
        cmocka_unit_test(a_kernel_tells_its_limits),
        cmocka_unit_test(a_declared_limit_binds_chosen_and_default_groups),
        cmocka_unit_test(threadgroup_memory_counts_the_bodys_and_the_parameters),
    };
    return RUN_ON_DEVICE(tests);
}
