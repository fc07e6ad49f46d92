/* Vectors that a kernel reaches through a cast, at addresses that suit only their components. */
#include "support/device.h"

#define SOURCE "tests/conformance/execution/alignment.metal"

enum { ROWS = 64, WIDTH = 7, COUNT = ROWS * WIDTH };

static void run(const char *name, const void *from, void *to) {
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(SOURCE, name),
        ingot_group_size(ingot_threads(ROWS, 1, 1), ROWS, 1, 1),
        INGOT_ARGS(ingot_buffer(from), ingot_buffer(to), INGOT_VALUE((int32_t)WIDTH))));
    assert_ok(ingot_wait(test_queue));
}

static void rows_of_floats_of_odd_length_move_as_vectors(void **state) {
    (void)state;
    float *from = shared_alloc(COUNT * sizeof *from);
    float *to = shared_alloc(COUNT * sizeof *to);
    for (int i = 0; i < COUNT; i++) {
        from[i] = (float)i;
    }
    run("move_floats", from, to);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal((int)to[i], i % WIDTH < 4 ? 2 * i : i % WIDTH < 6 ? i : 0);
    }
    run("add_rows", from, to);
    for (int i = 0; i < ROWS * 4; i++) {
        int row = i / 4;
        int sum = 0;
        for (int part = 0; part < 4; part++) {
            sum += (part + 1) * (((row + (part * (row % 5))) % ROWS * WIDTH) + (i % 4));
        }
        assert_int_equal((int)to[(row * WIDTH) + (i % 4)], sum);
    }
}

static void rows_of_halves_of_odd_length_move_as_pairs(void **state) {
    (void)state;
    uint16_t *from = shared_alloc(COUNT * sizeof *from);
    uint16_t *to = shared_alloc(COUNT * sizeof *to);
    for (int i = 0; i < COUNT; i++) {
        from[i] = ingot_f16_from_double(i);
    }
    run("move_halves", from, to);
    for (int i = 0; i < COUNT; i++) {
        int other = (((i / WIDTH) ^ 1) * WIDTH) + (i % WIDTH);
        assert_int_equal((int)ingot_f16_to_float(to[i]), i % WIDTH < 2   ? other
                                                         : i % WIDTH < 4 ? i
                                                                         : 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_floats_of_odd_length_move_as_vectors),
        cmocka_unit_test(rows_of_halves_of_odd_length_move_as_pairs)};
    return RUN_ON_DEVICE(tests);
}
