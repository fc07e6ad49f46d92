/* Copies and fills, of buffers and of textures. */
#include "conformance/runtime/fixture.h"

#include <string.h>

/* Shared, private and wrapped buffers beside a model of each. */
static void random_copies_and_fills_match_a_model(void **state) {
    (void)state;
    enum { BYTES = 200003, BUFFERS = 3 };
    static uint8_t own[BYTES];
    static uint8_t models[BUFFERS][BYTES];
    assert_ok(ingot_wrap(test_device, own, BYTES, INGOT_READ_WRITE));
    uint8_t *buffers[BUFFERS] = {shared_alloc(BYTES), own, private_alloc(BYTES)};
    random_state random = {3};
    for (int step = 0; step < 1000; step++) {
        int64_t to = random_between(&random, 0, BUFFERS - 1);
        int64_t from = random_between(&random, 0, BUFFERS - 1);
        int64_t bytes = random_between(&random, 0, INT64_C(1) << random_between(&random, 0, 16));
        int64_t start = random_between(&random, 0, BYTES - bytes);
        int64_t source = random_between(&random, 0, BYTES - bytes);
        if (step % 3 == 0) {
            assert_ok(ingot_fill(test_queue, buffers[to] + start, (uint8_t)step, bytes));
            memset(models[to] + start, step, (size_t)bytes);
        } else if (to != from || start + bytes <= source || source + bytes <= start) {
            assert_ok(ingot_copy(test_queue, buffers[to] + start, buffers[from] + source, bytes));
            memcpy(models[to] + start, models[from] + source, (size_t)bytes);
        }
        if (step % 7 == 0) {
            assert_ok(step % 5 ? ingot_commit(test_queue) : ingot_wait(test_queue));
        }
    }
    uint8_t *revealed = shared_alloc(BYTES);
    assert_ok(ingot_copy(test_queue, revealed, buffers[2], BYTES));
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(memcmp(buffers[0], models[0], BYTES), 0);
    assert_int_equal(memcmp(buffers[1], models[1], BYTES), 0);
    assert_int_equal(memcmp(revealed, models[2], BYTES), 0);
    assert_ok(ingot_free(test_device, own));
}

static void ranges_must_fit_and_not_overlap(void **state) {
    (void)state;
    uint8_t *bytes = private_alloc(100);
    uint8_t *larger = private_alloc(200);
    uint8_t foreign[8] = {0};
    const ingot_status bad = INGOT_ERROR_ARGUMENT;
    assert_ok(ingot_copy(test_queue, bytes + 50, bytes, 50));
    assert_refused(ingot_copy(test_queue, bytes + 49, bytes, 50), bad, "overlap", "50", "49");
    assert_refused(ingot_copy(test_queue, larger, bytes + 1, 100), bad, "source", "100", "99");
    assert_refused(ingot_copy(test_queue, bytes, larger, 101), bad, "destination", "101", "100");
    assert_refused(ingot_copy(test_queue, bytes, foreign, 8), bad, "source", "not in any");
    assert_refused(ingot_copy(test_queue, bytes, larger, -5), bad, "-5");
    assert_refused(ingot_fill(test_queue, bytes + 1, 0, INT64_MAX), bad, "99");
    assert_ok(ingot_wait(test_queue));
}

static ingot_texture *texture_of(ingot_pixel_format format, int64_t width, int64_t height) {
    ingot_texture_options options = {
        .size = sizeof options, .format = format, .width = width, .height = height};
    ingot_texture *texture = NULL;
    assert_ok(ingot_texture_create(test_device, &options, &texture));
    return texture;
}

static ingot_status transpose(ingot_texture *source, ingot_texture *destination, int64_t side) {
    return ingot_dispatch(
        test_queue, kernel_named("transpose_image"), ingot_threads(side, side, 1),
        INGOT_ARGS(ingot_texture_argument(source), ingot_texture_argument(destination)));
}

/* The grid overhangs both textures, and the second is wider than what is written from inside. */
static void pixels_go_through_textures_with_any_pitch(void **state) {
    (void)state;
    enum { WIDTH = 37, HEIGHT = 11, OUT_WIDTH = HEIGHT + 2, IN_PITCH = 41, OUT_PITCH = 17 };
    uint8_t *input = shared_alloc((int64_t)HEIGHT * IN_PITCH);
    uint8_t *output = shared_alloc((int64_t)WIDTH * OUT_PITCH);
    for (int index = 0; index < HEIGHT * IN_PITCH; index++) {
        input[index] = (uint8_t)(1 + (index % 250));
    }
    memset(output, 0xFF, (size_t)WIDTH * OUT_PITCH);
    ingot_texture *source = texture_of(INGOT_R8_UNORM, WIDTH, HEIGHT);
    ingot_texture *destination = texture_of(INGOT_R8_UNORM, OUT_WIDTH, WIDTH);
    assert_ok(ingot_copy_to_texture(test_queue, source, input, IN_PITCH));
    assert_ok(ingot_copy_to_texture(test_queue, destination, output, 0));
    assert_ok(transpose(source, destination, 64));
    assert_ok(ingot_copy_from_texture(test_queue, output, OUT_PITCH, destination));
    ingot_texture_destroy(source);
    ingot_texture_destroy(destination);
    assert_ok(ingot_wait(test_queue));
    for (int x = 0; x < WIDTH; x++) {
        for (int y = 0; y < OUT_PITCH; y++) {
            int outside = y < OUT_WIDTH ? 0 : 0xFF;
            assert_int_equal(output[(x * OUT_PITCH) + y],
                             y < HEIGHT ? input[(y * IN_PITCH) + x] : outside);
        }
    }
}

static void a_new_texture_reads_as_zero(void **state) {
    (void)state;
    enum { BYTES = 30 * 20 * 16 };
    uint8_t *pixels = shared_alloc(BYTES);
    uint8_t *dirt = private_alloc(BYTES);
    assert_ok(ingot_fill(test_queue, dirt, 0x55, BYTES));
    for (int round = 0; round < 3; round++) {
        ingot_texture *texture = texture_of(INGOT_RGBA32_FLOAT, 30, 20);
        memset(pixels, 0xFF, BYTES);
        assert_ok(ingot_copy_from_texture(test_queue, pixels, 0, texture));
        assert_ok(ingot_copy_to_texture(test_queue, texture, dirt, 0));
        assert_ok(ingot_wait(test_queue));
        assert_bytes(pixels, BYTES, 1, 0);
        ingot_texture_destroy(texture);
    }
}

static void textures_are_checked(void **state) {
    (void)state;
    ingot_texture *floats = texture_of(INGOT_R32_FLOAT, 10, 10);
    ingot_texture *integers = texture_of(INGOT_R32_UINT, 10, 10);
    const ingot_status bad = INGOT_ERROR_ARGUMENT;
    assert_refused(transpose(floats, integers, 1), bad, "destination", "r32uint");
    assert_refused(transpose(NULL, floats, 1), bad, "source", "NULL");
    assert_refused(ingot_copy_to_texture(test_queue, floats, shared_alloc(399), 0), bad, "400",
                   "399");
    assert_refused(ingot_copy_from_texture(test_queue, shared_alloc(400), 39, floats), bad, "39",
                   "40");
    ingot_texture_destroy(floats);
    ingot_texture_destroy(integers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_copies_and_fills_match_a_model),
        cmocka_unit_test(ranges_must_fit_and_not_overlap),
        cmocka_unit_test(pixels_go_through_textures_with_any_pitch),
        cmocka_unit_test(a_new_texture_reads_as_zero),
        cmocka_unit_test(textures_are_checked),
    };
    return RUN_ON_DEVICE(tests);
}
