/* The four kernels of ue5-nanite-macos's atomic64.metal, unmodified. Three of them keep, for each
 * pixel, the deepest of the fragments that fall on it; the fourth makes a texture of the result. */
#include "support/device.h"

#include <string.h>

#define SOURCE "reference/atomic64.metal"

enum { WIDTH = 37, HEIGHT = 29, PIXELS = WIDTH * HEIGHT, EACH = 12, FRAGMENTS = PIXELS * EACH };

typedef struct fragment {
    uint32_t x, y;
    float color, depth;
} fragment;

static const uint32_t parameters[] = {EACH, WIDTH};

static uint32_t bits_of(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* They fall on the first `pixels` pixels. With 0, each thread has a pixel of its own. */
static fragment *draw_fragments(int pixels) {
    fragment *all = shared_alloc(sizeof *all * FRAGMENTS);
    random_state random = {(uint64_t)pixels};
    for (int i = 0; i < FRAGMENTS; i++) {
        uint32_t pixel = (uint32_t)(pixels ? random_between(&random, 0, pixels - 1) : i / EACH);
        all[i] = (fragment){pixel % WIDTH, pixel / WIDTH, (float)random_uniform(&random, 0, 1),
                            (float)random_uniform(&random, 0.01, 1)};
    }
    return all;
}

static void check_wide_maximum(ingot_kernel *kernel, ingot_argument locks) {
    static const int crowds[] = {PIXELS, 7, 1};
    for (size_t c = 0; c < sizeof crowds / sizeof *crowds; c++) {
        const fragment *all = draw_fragments(crowds[c]);
        uint64_t *pixels = shared_alloc(sizeof *pixels * PIXELS);
        assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(PIXELS, 1, 1),
                                 INGOT_ARGS(ingot_at(0, INGOT_BYTES(parameters)),
                                            ingot_at(1, ingot_buffer(all)),
                                            ingot_at(4, ingot_buffer(pixels)), locks)));
        assert_ok(ingot_wait(test_queue));
        uint64_t expected[PIXELS] = {0};
        for (const fragment *at = all; at < all + FRAGMENTS; at++) {
            uint64_t word = (uint64_t)bits_of(at->depth) << 32 | bits_of(at->color);
            uint64_t *pixel = &expected[(at->y * WIDTH) + at->x];
            *pixel = word > *pixel ? word : *pixel;
        }
        assert_memory_equal(pixels, expected, sizeof expected);
    }
}

static void the_native_64_bit_maximum(void **state) {
    (void)state;
    ingot_kernel *kernel = kernel_from_file(external_path(SOURCE), "atomicsTestApple8");
    check_wide_maximum(kernel, ingot_at(5, ingot_buffer(NULL)));
}

/* The kernel finds a lock by ORing 18 bits of a hash into the table's address. */
static void the_64_bit_maximum_under_locks(void **state) {
    (void)state;
    enum { LOCK_BYTES = 1 << 18 };
    ingot_library *library = NULL;
    assert_ok(ingot_library_open(test_device, external_path(SOURCE), NULL, &library));
    uint32_t *locks = NULL;
    uint64_t address = 0;
    assert_ok(
        ingot_alloc_aligned(test_device, LOCK_BYTES, LOCK_BYTES, INGOT_SHARED, (void **)&locks));
    assert_ok(ingot_device_address(test_device, locks, &address));
    ingot_kernel *kernel = NULL;
    assert_ok(ingot_kernel_get(library, "atomicsTestMetalFloat64",
                               INGOT_CONSTANTS(ingot_at(0, INGOT_VALUE(address))), &kernel));
    check_wide_maximum(kernel, ingot_uses(locks));
    for (size_t i = 0; i < LOCK_BYTES / sizeof *locks; i++) {
        assert_int_equal(locks[i], 0);
    }
    ingot_library_close(library);
}

typedef struct depth_test {
    uint32_t *depths;
    uint32_t *words;
    uint32_t *races;
    const fragment *deepest[PIXELS];
} depth_test;

static uint32_t quantised(const fragment *at) {
    return at ? (uint32_t)(at->depth * 16777215.0F) : 0;
}

static void run_depth_test(int pixels, depth_test *test) {
    ingot_kernel *kernel = kernel_from_file(external_path(SOURCE), "atomicsTestOriginal");
    const fragment *all = draw_fragments(pixels);
    *test = (depth_test){.depths = shared_alloc(4L * PIXELS),
                         .words = shared_alloc(8L * PIXELS),
                         .races = shared_alloc(16)};
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(PIXELS, 1, 1),
                             INGOT_ARGS(INGOT_BYTES(parameters), ingot_buffer(all),
                                        ingot_buffer(test->depths),
                                        ingot_buffer(shared_alloc(4L * PIXELS)),
                                        ingot_buffer(test->words), ingot_buffer(test->races))));
    assert_ok(ingot_wait(test_queue));
    for (const fragment *at = all; at < all + FRAGMENTS; at++) {
        const fragment **deepest = &test->deepest[(at->y * WIDTH) + at->x];
        *deepest = quantised(at) > quantised(*deepest) ? at : *deepest;
    }
    for (int i = 0; i < PIXELS; i++) {
        assert_int_equal(test->depths[i] >> 8, quantised(test->deepest[i]));
    }
}

/* The kernel has a race of its own, which can spoil colours but not depths. */
static void the_32_bit_scheme_finds_each_depth_under_contention(void **state) {
    (void)state;
    depth_test test;
    run_depth_test(50, &test);
}

static void the_32_bit_scheme_makes_an_exact_texture_without_contention(void **state) {
    (void)state;
    depth_test test;
    run_depth_test(0, &test);
    assert_int_equal(test.races[1] + test.races[2], 0);
    ingot_texture *texture = NULL;
    ingot_texture_options options = {
        .size = sizeof options, .format = INGOT_RG32_UINT, .width = WIDTH, .height = HEIGHT};
    assert_ok(ingot_texture_create(test_device, &options, &texture));
    assert_ok(
        ingot_dispatch(test_queue, kernel_from_file(external_path(SOURCE), "reconstructTexture"),
                       ingot_threads(WIDTH, HEIGHT, 1),
                       INGOT_ARGS(INGOT_BYTES(parameters), ingot_buffer(test.depths),
                                  ingot_buffer(test.words), ingot_texture_argument(texture))));
    uint32_t(*pixels)[2] = shared_alloc(sizeof *pixels * PIXELS);
    assert_ok(ingot_copy_from_texture(test_queue, pixels, 0, texture));
    assert_ok(ingot_wait(test_queue));
    for (int i = 0; i < PIXELS; i++) {
        assert_int_equal(pixels[i][0], bits_of(test.deepest[i]->color));
        assert_int_equal(pixels[i][1], bits_of((float)quantised(test.deepest[i]) * 0x1p-24F));
    }
    ingot_texture_destroy(texture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_native_64_bit_maximum),
        cmocka_unit_test(the_64_bit_maximum_under_locks),
        cmocka_unit_test(the_32_bit_scheme_finds_each_depth_under_contention),
        cmocka_unit_test(the_32_bit_scheme_makes_an_exact_texture_without_contention)};
    return RUN_ON_DEVICE(tests);
}
