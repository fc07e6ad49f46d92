/* Atomic operations under contention, against the same operations done one after another. */
#include "support/device.h"

#include <string.h>

typedef struct totals {
    uint64_t wide_least;
    uint64_t wide_most;
    uint32_t sum;
    uint32_t difference;
    int32_t least;
    int32_t most;
    uint32_t unsigned_least;
    uint32_t unsigned_most;
    uint32_t all;
    uint32_t any;
    uint32_t parity;
    uint32_t product;
    uint32_t exchanged;
    uint32_t tickets;
    float real_sum;
    float real_difference;
    float real_most;
    uint32_t claimed; /* a bool, and the padding that must stay zero */
} totals;

typedef struct returned {
    uint32_t ticket;
    uint32_t displaced;
    uint32_t won;
} returned;

static const char path[] = "tests/conformance/language/atomics.metal";

#define KEEP_LEAST(object, value) ((object) = (value) < (object) ? (value) : (object))
#define KEEP_MOST(object, value) ((object) = (value) > (object) ? (value) : (object))

static void apply(totals *t, uint32_t value) {
    KEEP_LEAST(t->wide_least, (uint64_t)value * value);
    KEEP_MOST(t->wide_most, (uint64_t)value * value);
    KEEP_LEAST(t->least, (int32_t)value);
    KEEP_MOST(t->most, (int32_t)value);
    KEEP_LEAST(t->unsigned_least, value);
    KEEP_MOST(t->unsigned_most, value);
    KEEP_MOST(t->real_most, (float)value);
    t->sum += value;
    t->difference -= value;
    t->all &= value | 0xF0F0;
    t->any |= value & 0xF0F0;
    t->parity ^= value;
    t->product *= value | 1;
    t->real_sum += (float)(value % 16);
    t->real_difference -= (float)(value % 16);
    t->tickets++;
    t->claimed = 1;
}

static void contend(const char *name, int threads, int group_size) {
    totals expected = {
        .wide_least = UINT64_MAX, .unsigned_least = UINT32_MAX, .all = UINT32_MAX, .product = 1};
    totals *actual = shared_alloc(sizeof *actual);
    uint32_t *values = shared_alloc(threads * (int64_t)sizeof *values);
    returned *out = shared_alloc(threads * (int64_t)sizeof *out);
    bool *taken = shared_alloc(threads);
    *actual = expected;
    random_state random = {5};
    for (int i = 0; i < threads; i++) {
        values[i] = (uint32_t)random_bits(&random);
        apply(&expected, values[i]);
    }
    assert_ok(
        ingot_dispatch(test_queue, kernel_from_file(path, name),
                       ingot_group_size(ingot_threads(threads, 1, 1), group_size, 1, 1),
                       INGOT_ARGS(ingot_buffer(actual), ingot_buffer(values), ingot_buffer(out))));
    assert_ok(ingot_wait(test_queue));

    /* Every value but the last to be exchanged was displaced once. */
    uint32_t winners = 0;
    expected.exchanged = expected.sum;
    for (int i = 0; i < threads; i++) {
        assert_in_range(out[i].ticket, 0, threads - 1);
        assert_false(taken[out[i].ticket]);
        taken[out[i].ticket] = true;
        expected.exchanged -= out[i].displaced;
        winners += out[i].won;
    }
    assert_int_equal(winners, 1);
    assert_memory_equal(actual, &expected, sizeof expected);
}

static void device_memory(void **state) {
    (void)state;
    contend("on_device", 5000, 64);
}

static void threadgroup_memory(void **state) {
    (void)state;
    contend("in_threadgroup", 300, 300);
}

static void a_fence_publishes_writes_to_other_groups(void **state) {
    (void)state;
    enum { THREADS = 30000 };
    uint32_t *words = shared_alloc((THREADS + 2) * sizeof *words);
    assert_ok(ingot_dispatch(
        test_queue, kernel_from_file(path, "last_one_adds"), ingot_threads(THREADS, 1, 1),
        INGOT_ARGS(ingot_buffer(words), ingot_buffer(words + 2), ingot_buffer(words + 1))));
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(words[1], THREADS * (THREADS + 1) / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(device_memory),
        cmocka_unit_test(threadgroup_memory),
        cmocka_unit_test(a_fence_publishes_writes_to_other_groups),
    };
    return RUN_ON_DEVICE(tests);
}
