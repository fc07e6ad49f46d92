/* Each strategy against a serial maximum, under contention. */
#include "scene.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Small groups spread even a small grid over the CPU's threads. */
static void write_with_own_kernel(const scene *self, int64_t first, int64_t threads, uint32_t each,
                                  int64_t group_size) {
    ingot_kernel *kernel =
        kernel_from_file("tests/conformance/visibility/writer.metal", "write_each");
    ingot_grid grid = ingot_group_size(ingot_threads(threads, 1, 1), group_size, 1, 1);
    assert_ok(ingot_visibility_dispatch(
        test_queue, self->buffer, kernel, grid,
        INGOT_ARGS(ingot_buffer(self->fragments + first), INGOT_VALUE(each),
                   ingot_named("target", ingot_visibility_argument()))));
}

typedef enum depth_family {
    UNIFORM,
    ANY_BITS,
    SPECIAL,
    RISING,
    RISING_TIES,
    FAMILIES
} depth_family;

static float draw_depth(random_state *random, depth_family family, int64_t number) {
    static const float special[] = {0.0F,          -0.0F,       1,   -1,   INFINITY,
                                    -INFINITY,     -FLT_MAX,    NAN, -NAN, FLT_TRUE_MIN,
                                    -FLT_TRUE_MIN, 1 - 0x1p-24F};
    const int64_t specials = sizeof special / sizeof *special;
    uint32_t bits = (uint32_t)random_bits(random);
    float any = 0;
    switch (family) {
    case UNIFORM:
        return (float)(bits >> 8) * 0x1p-24F;
    case ANY_BITS:
        memcpy(&any, &bits, sizeof any);
        return any;
    case SPECIAL:
        return special[bits % specials];
    case RISING:
        /* Within each thread, so that most fragments get past the first look. */
        return (float)(number % 20) + ((float)(bits >> 16) * 0x1p-16F);
    default:
        return (float)(number % 20) - 10;
    }
}

static void draw_fragments(const scene *self, int64_t count, uint64_t seed) {
    random_state random = {seed};
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = random_bits(&random);
        ingot_fragment *one = &self->fragments[i];
        one->x = (int32_t)((bits & 0xFFFF) * (uint64_t)self->width >> 16);
        one->y = (int32_t)((bits >> 16 & 0xFFFF) * (uint64_t)self->height >> 16);
        one->depth = draw_depth(&random, (depth_family)(seed % FAMILIES), i);
        one->payload = (uint32_t)(bits >> 32);
        if (i % 97 == 0) {
            const int32_t outside[] = {-1, INT32_MIN, INT32_MAX,
                                       bits & 4 ? self->width : self->height};
            *(bits & 4 ? &one->x : &one->y) = outside[bits & 3];
        }
    }
}

/* Odd trials arrive in two parts, so that later writes meet earlier results. */
static void run_trial(const scene *self, int64_t threads, uint64_t seed) {
    enum { EACH = 20 };
    const int64_t early = seed % 2 ? threads / 3 : 0;
    draw_fragments(self, threads * EACH, seed);
    assert_ok(ingot_visibility_clear(test_queue, self->buffer));
    assert_ok(ingot_visibility_write(test_queue, self->buffer, self->fragments, early * EACH));
    if (seed % 3 == 0) {
        assert_ok(ingot_visibility_write(test_queue, self->buffer, self->fragments + (early * EACH),
                                         (threads - early) * EACH));
    } else {
        write_with_own_kernel(self, early * EACH, threads - early, EACH, seed % 3 == 1 ? 5 : 128);
    }
    scene_check(self, threads * EACH);
}

static void a_thousand_trials_have_no_wrong_pixel(void **state) {
    static const struct {
        int32_t width;
        int32_t height;
        int64_t threads;
        int trials;
    } plans[] = {{2, 2, 100, 700},       {1, 1, 500, 100},     {7, 3, 500, 150},
                 {64, 64, 1000, 43},     {333, 517, 10000, 5}, {1920, 1080, 50000, 1},
                 {3840, 2160, 100000, 1}};
    uint64_t seed = 0;
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++) {
        scene current = scene_create(strategy_of(state), plans[i].width, plans[i].height,
                                     plans[i].threads * 20, i % 2);
        for (int trial = 0; trial < plans[i].trials; trial++) {
            run_trial(&current, plans[i].threads, seed++);
        }
        scene_destroy(&current);
    }
    assert_int_equal(seed, 1000);
}

/* NVIDIA writes so many fragments to so large an image a band at a time. */
static void a_large_image_under_many_fragments_is_right(void **state) {
    if (test_device_is_cpu() || test_device_is_metal()) {
        print_message("skipped: only NVIDIA's GPUs write in bands\n");
        skip();
    }
    enum { WIDTH = 2100, HEIGHT = 1501, COUNT = (3 * WIDTH * HEIGHT) + 1 };
    scene large = scene_create(strategy_of(state), WIDTH, HEIGHT, COUNT, false);
    draw_fragments(&large, COUNT, ANY_BITS);
    assert_ok(ingot_visibility_write(test_queue, large.buffer, large.fragments, COUNT));
    scene_check(&large, COUNT);
    scene_destroy(&large);
}

static void a_million_writes_to_one_pixel_are_right(void **state) {
    enum { COUNT = 1000000, THREADS = 2000 };
    scene one = scene_create(strategy_of(state), 1, 1, COUNT, true);
    for (int tied = 0; tied < 2; tied++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            uint32_t step = (i % (COUNT / THREADS) * THREADS) + (i / (COUNT / THREADS));
            one.fragments[i] = (ingot_fragment){0, 0, tied ? 1 : (float)step, step * 2654435761U};
        }
        assert_ok(ingot_visibility_clear(test_queue, one.buffer));
        write_with_own_kernel(&one, 0, THREADS, COUNT / THREADS, 32);
        scene_check(&one, COUNT);
        assert_in_range(scene_count(&one, INGOT_CONTENTION_UPDATES), tied ? COUNT : 1, COUNT);
    }
    scene_destroy(&one);
}

/* One thread raises the depth with each write. */
static void one_pass_is_right_up_to_its_limit_and_says_when_it_is_past(void **state) {
    (void)state;
    enum { LIMIT = 2097151, EXTRA = 3 };
    scene one = scene_create(INGOT_VISIBILITY_ONE_PASS, 1, 1, LIMIT + EXTRA, false);
    for (uint32_t i = 0; i < LIMIT + EXTRA; i++) {
        one.fragments[i] = (ingot_fragment){0, 0, (float)i, ~i};
    }
    write_with_own_kernel(&one, 0, 1, LIMIT, 1);
    scene_check(&one, LIMIT);
    assert_int_equal(scene_count(&one, INGOT_ONE_PASS_EXHAUSTED), 0);
    write_with_own_kernel(&one, LIMIT, 1, EXTRA, 1);
    assert_ok(ingot_visibility_resolve(test_queue, one.buffer, one.depths, NULL));
    assert_ok(ingot_wait(test_queue));
    assert_true(one.depths[0] == LIMIT + EXTRA - 1);
    assert_int_equal(scene_count(&one, INGOT_ONE_PASS_EXHAUSTED), EXTRA);
    scene_destroy(&one);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_EACH_STRATEGY(a_thousand_trials_have_no_wrong_pixel),
        WITH_STRATEGY(a_large_image_under_many_fragments_is_right, NATIVE),
        WITH_EACH_STRATEGY(a_million_writes_to_one_pixel_are_right),
        cmocka_unit_test(one_pass_is_right_up_to_its_limit_and_says_when_it_is_past),
    };
    return RUN_ON_DEVICE(tests);
}
