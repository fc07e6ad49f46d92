/* Allocations, their addresses, and their lives. */
#include "conformance/runtime/fixture.h"

#include <stdio.h>
#include <string.h>

static const ingot_storage storages[] = {INGOT_SHARED, INGOT_PRIVATE};

static void any_pointer_into_an_allocation_will_do(void **state) {
    (void)state;
    enum { BUFFERS = 500 };
    random_state random = {1};
    uint32_t *buffers[BUFFERS];
    int64_t counts[BUFFERS];
    int64_t starts[BUFFERS];
    for (int index = 0; index < BUFFERS; index++) {
        counts[index] = random_between(&random, 1, 3000);
        starts[index] =
            index % 5 ? random_between(&random, 0, counts[index] - 1) : counts[index] - 1;
        buffers[index] = counting_words(counts[index]);
    }
    for (int index = 0; index < BUFFERS; index++) {
        assert_ok(multiply_add(test_queue, buffers[index] + starts[index],
                               counts[index] - starts[index], 3, (uint32_t)index));
    }
    assert_ok(ingot_wait(test_queue));
    for (int index = 0; index < BUFFERS; index++) {
        assert_words(buffers[index], starts[index], 1, 0);
        assert_words(buffers[index] + starts[index], counts[index] - starts[index], 3,
                     (uint32_t)((3 * starts[index]) + index));
        assert_ok(ingot_free(test_device, buffers[index]));
    }
}

/* Each is filled before it is freed, so that memory which comes back is dirty. */
static void new_memory_reads_as_zero(void **state) {
    (void)state;
    static const int64_t sizes[] = {1, 100, 4096, 70001, 5 << 20};
    uint8_t *seen = shared_alloc(5 << 20);
    for (int trial = 0; trial < 30; trial++) {
        int64_t bytes = sizes[trial / 6];
        uint8_t *fresh = NULL;
        assert_ok(ingot_alloc(test_device, bytes, storages[trial % 2], (void **)&fresh));
        if (storages[trial % 2] == INGOT_SHARED) {
            assert_bytes(fresh, bytes, 1, 0);
        }
        memset(seen, 0xEE, (size_t)bytes);
        assert_ok(ingot_copy(test_queue, seen, fresh, bytes));
        assert_ok(ingot_fill(test_queue, fresh, 0xAB, bytes));
        assert_ok(ingot_wait(test_queue));
        assert_bytes(seen, bytes, 1, 0);
        assert_ok(ingot_free(test_device, fresh));
    }
}

static uint64_t address_in_a_kernel(const void *pointer) {
    uint64_t *address = shared_alloc(sizeof *address);
    assert_ok(ingot_dispatch(test_queue, kernel_named("own_address"), ingot_threads(1, 1, 1),
                             INGOT_ARGS(ingot_buffer(pointer), ingot_buffer(address))));
    assert_ok(ingot_wait(test_queue));
    return *address;
}

static void both_addresses_have_the_alignment_asked_for(void **state) {
    (void)state;
    for (int shift = 0; shift <= 24; shift += 3) {
        for (int kind = 0; kind < 2; kind++) {
            uint64_t alignment = UINT64_C(1) << shift;
            char *pointer = NULL;
            uint64_t address = 0;
            assert_ok(ingot_alloc_aligned(test_device, 100, (int64_t)alignment, storages[kind],
                                          (void **)&pointer));
            assert_ok(ingot_device_address(test_device, pointer + 37, &address));
            assert_int_equal((uintptr_t)pointer % alignment, 0);
            assert_int_equal((address - 37) % alignment, 0);
            assert_int_equal(address_in_a_kernel(pointer + 37), address);
            assert_ok(ingot_free(test_device, pointer));
        }
    }
    assert_int_equal((uintptr_t)shared_alloc(1) % 256, 0);
    void *pointer = NULL;
    assert_refused(ingot_alloc_aligned(test_device, 100, 48, INGOT_SHARED, &pointer),
                   INGOT_ERROR_ARGUMENT, "48", "power of two");
}

static void empty_allocations_are_distinct(void **state) {
    (void)state;
    for (int kind = 0; kind < 2; kind++) {
        uint32_t *first = NULL;
        uint32_t *second = NULL;
        assert_ok(ingot_alloc(test_device, 0, storages[kind], (void **)&first));
        assert_ok(ingot_alloc(test_device, 0, storages[kind], (void **)&second));
        assert_ptr_not_equal(first, second);
        assert_ok(multiply_add(test_queue, first, 0, 1, 1));
        assert_refused(ingot_fill(test_queue, first, 0, 1), INGOT_ERROR_ARGUMENT, "0 left");
        assert_ok(ingot_wait(test_queue));
        assert_ok(ingot_free(test_device, first));
        assert_ok(ingot_free(test_device, second));
    }
}

/* The allocations after each free would take its place, if that had been given up. */
static void memory_that_work_uses_may_be_freed(void **state) {
    (void)state;
    enum { COUNT = 1 << 18, BYTES = 4 * COUNT };
    uint8_t *busy = private_alloc(2);
    for (int trial = 0; trial < 4; trial++) {
        bool commit_first = trial / 2;
        uint32_t *source = counting_words(COUNT);
        uint32_t *middle = NULL;
        uint32_t *result = shared_alloc(BYTES);
        assert_ok(ingot_alloc(test_device, BYTES, storages[trial % 2], (void **)&middle));
        bump_even_bytes(test_queue, busy, 2, LONG_DELAY);
        assert_ok(ingot_copy(test_queue, middle, source, BYTES));
        assert_ok(multiply_add(test_queue, middle, COUNT, 5, 1));
        assert_ok(ingot_copy(test_queue, result, middle, BYTES));
        if (commit_first) {
            assert_ok(ingot_commit(test_queue));
        }
        assert_ok(ingot_free(test_device, source));
        assert_ok(ingot_free(test_device, middle));
        uint8_t *successors[] = {shared_alloc(BYTES), shared_alloc(BYTES)};
        memset(successors[0], 0x77, BYTES);
        memset(successors[1], 0x77, BYTES);
        assert_ok(ingot_wait(test_queue));
        assert_words(result, COUNT, 5, 1);
        assert_bytes(successors[0], BYTES, 1, 0x77);
        assert_bytes(successors[1], BYTES, 1, 0x77);
    }
}

static void only_a_live_allocation_is_freed(void **state) {
    (void)state;
    uint32_t *words = counting_words(10);
    int foreign = 0;
    char spelt[32];
    snprintf(spelt, sizeof spelt, "%p", (void *)&foreign);
    assert_refused(ingot_free(test_device, &foreign), INGOT_ERROR_ARGUMENT, spelt);
    assert_refused(ingot_free(test_device, words + 3), INGOT_ERROR_ARGUMENT, "12 bytes into");
    assert_ok(ingot_free(test_device, words));
    assert_refused(ingot_free(test_device, words), INGOT_ERROR_ARGUMENT, "not in any allocation");
    assert_refused(multiply_add(test_queue, words, 1, 1, 1), INGOT_ERROR_ARGUMENT, "values",
                   "freed");
}

static void a_second_free_takes_nothing_from_queued_work(void **state) {
    (void)state;
    uint32_t *source = counting_words(100);
    uint32_t *copy = shared_alloc(100 * sizeof *copy);
    assert_ok(ingot_copy(test_queue, copy, source, 100 * sizeof *copy));
    assert_ok(ingot_free(test_device, source));
    assert_refused(ingot_free(test_device, source), INGOT_ERROR_ARGUMENT, "not in any allocation");
    assert_ok(ingot_wait(test_queue));
    assert_words(copy, 100, 1, 0);
}

static void another_device_s_pointer_is_foreign(void **state) {
    (void)state;
    ingot_device *other = NULL;
    void *theirs = NULL;
    assert_ok(ingot_device_open("cpu", &other));
    assert_ok(ingot_alloc(other, 64, INGOT_SHARED, &theirs));
    ingot_matrix view = ingot_row_major(theirs, INGOT_F32, 1, 1);
    const ingot_status bad = INGOT_ERROR_ARGUMENT;
    assert_refused(ingot_free(test_device, theirs), bad, "not in any allocation");
    assert_refused(ingot_fill(test_queue, theirs, 1, 4), bad, "not in any allocation");
    assert_refused(multiply_add(test_queue, theirs, 1, 1, 1), bad, "not in any allocation");
    assert_refused(ingot_cholesky(test_queue, INGOT_LOWER, view, view, NULL, NULL), bad,
                   "not in any allocation");
    assert_ok(ingot_free(other, theirs));
    ingot_device_close(other);
}

static void a_kernel_follows_declared_device_addresses(void **state) {
    (void)state;
    enum { COUNT = 5000 };
    uint32_t *source = counting_words(COUNT + 1);
    uint32_t *destination = shared_alloc(COUNT * sizeof *destination);
    uint64_t *link = shared_alloc(2 * sizeof *link);
    assert_ok(ingot_device_address(test_device, source + 1, &link[0]));
    assert_ok(ingot_device_address(test_device, destination, &link[1]));
    for (uint32_t round = 0; round < 2; round++) {
        assert_ok(ingot_dispatch(
            test_queue, kernel_named("copy_through"), ingot_threads(COUNT, 1, 1),
            INGOT_ARGS(ingot_uses(source), ingot_buffer(link), ingot_uses(destination))));
        assert_ok(ingot_wait(test_queue));
        assert_words(destination, COUNT, 1, round + 1);
        for (int index = 0; index <= COUNT; index++) {
            source[index]++;
        }
    }
    uint64_t address = 0;
    assert_refused(ingot_device_address(test_device, &address, &address), INGOT_ERROR_ARGUMENT,
                   "not in any allocation");
    assert_refused(ingot_dispatch(test_queue, kernel_named("copy_through"), ingot_threads(1, 1, 1),
                                  INGOT_ARGS(ingot_buffer(link), ingot_uses(&address))),
                   INGOT_ERROR_ARGUMENT, "ingot_uses");
}

static void too_much_memory_is_an_error_and_no_more(void **state) {
    (void)state;
    void *pointer = &pointer;
    for (int kind = 0; kind < 2; kind++) {
        assert_refused(ingot_alloc(test_device, INT64_C(1) << 57, storages[kind], &pointer),
                       INGOT_ERROR_OUT_OF_MEMORY, "144115188075855872");
        assert_null(pointer);
        assert_refused(ingot_alloc(test_device, INT64_MAX, storages[kind], &pointer),
                       INGOT_ERROR_OUT_OF_MEMORY, "9223372036854775807");
    }
    assert_refused(ingot_alloc(test_device, 1, (ingot_storage)77, &pointer), INGOT_ERROR_ARGUMENT,
                   "77");
    uint32_t *words = counting_words(10);
    assert_ok(multiply_add(test_queue, words, 10, 2, 0));
    assert_ok(ingot_wait(test_queue));
    assert_words(words, 10, 2, 0);
}

static void a_device_tells_its_total_and_free_memory(void **state) {
    (void)state;
    int64_t total = 0;
    int64_t available = 0;
    assert_ok(ingot_device_memory(test_device, &total, NULL));
    assert_ok(ingot_device_memory(test_device, NULL, &available));
    assert_in_range(available, 1 << 20, total);
}

static void memory_and_kernels_belong_to_one_opening(void **state) {
    (void)state;
    ingot_device *other = NULL;
    ingot_queue *queue = NULL;
    uint32_t *theirs = NULL;
    assert_ok(ingot_device_open(NULL, &other));
    assert_ok(ingot_queue_create(other, &queue));
    assert_ok(ingot_alloc(other, 64, INGOT_SHARED, (void **)&theirs));
    assert_refused(ingot_fill(test_queue, theirs, 1, 64), INGOT_ERROR_ARGUMENT, "this device");
    assert_refused(multiply_add(queue, theirs, 16, 1, 1), INGOT_ERROR_ARGUMENT, "another device");

    /* The queue keeps the device, and so its memory. */
    ingot_device_close(other);
    assert_ok(ingot_fill(queue, theirs, 9, 64));
    assert_ok(ingot_wait(queue));
    assert_bytes(theirs, 64, 1, 9);
    ingot_queue_destroy(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_pointer_into_an_allocation_will_do),
        cmocka_unit_test(new_memory_reads_as_zero),
        cmocka_unit_test(both_addresses_have_the_alignment_asked_for),
        cmocka_unit_test(empty_allocations_are_distinct),
        cmocka_unit_test(memory_that_work_uses_may_be_freed),
        cmocka_unit_test(only_a_live_allocation_is_freed),
        cmocka_unit_test(a_second_free_takes_nothing_from_queued_work),
        cmocka_unit_test(another_device_s_pointer_is_foreign),
        cmocka_unit_test(a_kernel_follows_declared_device_addresses),
        cmocka_unit_test(too_much_memory_is_an_error_and_no_more),
        cmocka_unit_test(a_device_tells_its_total_and_free_memory),
        cmocka_unit_test(memory_and_kernels_belong_to_one_opening),
    };
    return RUN_ON_DEVICE(tests);
}
