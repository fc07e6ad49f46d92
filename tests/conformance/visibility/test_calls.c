/* The contracts of the C calls. */
#include "scene.h"

#include <math.h>
#include <stdlib.h>

static void a_texture_takes_the_payload_and_the_depth(void **state) {
    scene small = scene_create(strategy_of(state), 3, 2, 2, false);
    small.fragments[0] = (ingot_fragment){2, 1, -0.5F, 0xFEDCBA98};
    small.fragments[1] = (ingot_fragment){0, 0, 0, 7};
    ingot_texture_options options = {
        .size = sizeof options, .format = INGOT_RG32_UINT, .width = 3, .height = 2};
    ingot_texture *texture = NULL;
    uint32_t(*pixels)[2] = shared_alloc(6 * sizeof *pixels);
    assert_ok(ingot_texture_create(test_device, &options, &texture));
    assert_ok(ingot_visibility_write(test_queue, small.buffer, small.fragments, 2));
    assert_ok(ingot_visibility_resolve_texture(test_queue, small.buffer, texture));
    assert_ok(ingot_copy_from_texture(test_queue, pixels, 0, texture));
    scene_check(&small, 2);
    for (int i = 0; i < 6; i++) {
        assert_int_equal(pixels[i][0], small.payloads[i]);
        assert_int_equal(pixels[i][1], bits_of(small.depths[i]));
    }
    ingot_texture_destroy(texture);
    scene_destroy(&small);
}

static void contention_is_counted_only_on_request(void **state) {
    for (int counted = 0; counted < 2; counted++) {
        scene small = scene_create(strategy_of(state), 2, 1, 3, counted);
        small.fragments[0] = (ingot_fragment){0, 0, 1, 1};
        small.fragments[1] = (ingot_fragment){1, 0, 1, 2};
        small.fragments[2] = (ingot_fragment){1, 0, 0.5F, 3};
        assert_ok(ingot_visibility_write(test_queue, small.buffer, small.fragments, 2));
        assert_ok(ingot_visibility_write(test_queue, small.buffer, small.fragments + 2, 1));
        scene_check(&small, 3);
        assert_int_equal(scene_count(&small, INGOT_CONTENTION_UPDATES), counted ? 2 : 0);
        assert_int_equal(scene_count(&small, INGOT_CONTENTION_RETRIES), 0);
        assert_int_equal(scene_count(&small, INGOT_CONTENTION_OVERTAKEN), 0);
        scene_destroy(&small);
    }
}

static void the_default_is_exact_and_recorded_work_outlives_the_buffer(void **state) {
    (void)state;
    scene small = scene_create(INGOT_VISIBILITY_BEST, 2, 1, 1, false);
    assert_int_equal(ingot_visibility_get_strategy(small.buffer), INGOT_VISIBILITY_NATIVE);
    small.fragments[0] = (ingot_fragment){1, 0, -INFINITY, 9};
    assert_ok(ingot_visibility_write(test_queue, small.buffer, NULL, 0));
    assert_ok(ingot_visibility_write(test_queue, small.buffer, small.fragments, 1));
    assert_ok(ingot_visibility_resolve(test_queue, small.buffer, NULL, small.payloads));
    ingot_visibility_destroy(small.buffer);
    small.buffer = NULL;
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(small.payloads[0], 0);
    assert_int_equal(small.payloads[1], 9);
    scene_destroy(&small);
}

static void bad_options_are_refused(void **state) {
    (void)state;
    ingot_visibility *buffer = NULL;
    ingot_visibility_options options = {.size = sizeof options, .width = 16385, .height = 1};
    assert_refused(ingot_visibility_create(test_device, NULL, &buffer), INGOT_ERROR_ARGUMENT,
                   "0 x 0");
    assert_refused(ingot_visibility_create(test_device, &options, &buffer), INGOT_ERROR_LIMIT,
                   "16385", "16384");
    options = (ingot_visibility_options){sizeof options, 1, 1, (ingot_visibility_strategy)9, false};
    assert_refused(ingot_visibility_create(test_device, &options, &buffer), INGOT_ERROR_ARGUMENT,
                   "9 is not");
    assert_null(buffer);
    assert_refused(ingot_visibility_clear(test_queue, NULL), INGOT_ERROR_ARGUMENT, "NULL");
}

static void bad_memory_is_refused_and_changes_nothing(void **state) {
    (void)state;
    scene small = scene_create(INGOT_VISIBILITY_TWO_PASSES, 2, 2, 2, false);
    ingot_visibility *buffer = small.buffer;
    const ingot_fragment foreign = {0};
    const void *misaligned = &small.fragments->y;
#define REFUSED(call, ...) assert_refused(call, INGOT_ERROR_ARGUMENT, __VA_ARGS__)
    REFUSED(ingot_visibility_write(test_queue, buffer, small.fragments, 3), "48 bytes", "32 left");
    REFUSED(ingot_visibility_write(test_queue, buffer, small.fragments, -1), "fragments", "-1");
    REFUSED(ingot_visibility_write(test_queue, buffer, &foreign, 1), "not in any allocation");
    REFUSED(ingot_visibility_write(test_queue, buffer, misaligned, 1), "fragments", "16 bytes");
    REFUSED(ingot_visibility_resolve(test_queue, buffer, small.depths + 2, NULL), "depths",
            "12 left");
    REFUSED(ingot_visibility_resolve(test_queue, buffer, small.depths, (void *)(small.depths + 1)),
            "overlap");
    int64_t count = 0;
    REFUSED(ingot_visibility_count(buffer, (ingot_visibility_counter)6, &count), "6 is not");
    scene_check(&small, 0);
    scene_destroy(&small);
}

static void a_wrong_texture_or_device_is_refused(void **state) {
    (void)state;
    scene small = scene_create(INGOT_VISIBILITY_BEST, 2, 2, 0, false);
    ingot_texture_options options = {
        .size = sizeof options, .format = INGOT_R32_UINT, .width = 2, .height = 3};
    const char *const causes[] = {"not to r32uint", "2 x 3"};
    for (int i = 0; i < 2; i++) {
        ingot_texture *texture = NULL;
        assert_ok(ingot_texture_create(test_device, &options, &texture));
        REFUSED(ingot_visibility_resolve_texture(test_queue, small.buffer, texture), causes[i]);
        ingot_texture_destroy(texture);
        options.format = INGOT_RGBA32_UINT;
    }
    ingot_device *other = NULL;
    ingot_queue *queue = NULL;
    assert_ok(ingot_device_open("cpu", &other));
    assert_ok(ingot_queue_create(other, &queue));
    REFUSED(ingot_visibility_clear(queue, small.buffer), "another device");
    ingot_queue_destroy(queue);
    ingot_device_close(other);
    scene_destroy(&small);
}

static void the_placeholder_goes_with_its_own_dispatch_alone(void **state) {
    (void)state;
    scene small = scene_create(INGOT_VISIBILITY_BEST, 1, 1, 0, false);
    ingot_kernel *kernel =
        kernel_from_source("#include <ingot/visibility_buffer.h>\n"
                           "kernel void dot(constant ingot::visibility_buffer &target) {}\n",
                           "dot");
    ingot_grid grid = ingot_threads(1, 1, 1);
    REFUSED(ingot_dispatch(test_queue, kernel, grid, INGOT_ARGS(ingot_visibility_argument())),
            "target", "visibility_buffer");
    REFUSED(ingot_visibility_dispatch(test_queue, small.buffer, kernel, grid, NULL, 0),
            "ingot_visibility_argument");
    scene_destroy(&small);
}

/* It comes last, since it takes the compiler away. */
static void the_built_in_kernels_need_no_compiler(void **state) {
    (void)state;
    setenv("INGOT_CLANG", "/absent/clang", 1);
    setenv("INGOT_CACHE_DIR", "/dev/null/cache", 1);
    scene small = scene_create(INGOT_VISIBILITY_BEST, 1, 1, 1, false);
    assert_ok(ingot_visibility_write(test_queue, small.buffer, small.fragments, 1));
    scene_check(&small, 1);
    scene_destroy(&small);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_EACH_STRATEGY(a_texture_takes_the_payload_and_the_depth),
        WITH_EACH_STRATEGY(contention_is_counted_only_on_request),
        cmocka_unit_test(the_default_is_exact_and_recorded_work_outlives_the_buffer),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(bad_memory_is_refused_and_changes_nothing),
        cmocka_unit_test(a_wrong_texture_or_device_is_refused),
        cmocka_unit_test(the_placeholder_goes_with_its_own_dispatch_alone),
        cmocka_unit_test(the_built_in_kernels_need_no_compiler),
    };
    return RUN_ON_DEVICE(tests);
}
