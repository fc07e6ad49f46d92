/* Memory that the host and commands both use: shared and wrapped. Sizes run from part of a page to
 * many megabytes, since a GPU keeps track of small and large buffers in different ways. */
#include "conformance/runtime/fixture.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const int64_t sizes[] = {24, 5000, 300000, (9 << 20) + 8};
enum { SIZE_COUNT = sizeof sizes / sizeof *sizes };

/* Runs a test on shared memory of each size, and on wrapped memory that starts within a page. */
static void with_each_memory(void (*test)(uint8_t *bytes, int64_t count)) {
    for (int index = 0; index < SIZE_COUNT; index++) {
        uint8_t *shared = shared_alloc(sizes[index]);
        test(shared, sizes[index]);
        assert_ok(ingot_free(test_device, shared));

        enum { MARGIN = 36 };
        uint8_t *own = calloc((size_t)sizes[index] + MARGIN + MARGIN, 1);
        assert_ok(ingot_wrap(test_device, own + MARGIN, sizes[index], INGOT_READ_WRITE));
        test(own + MARGIN, sizes[index]);
        assert_ok(ingot_free(test_device, own + MARGIN));
        assert_bytes(own, MARGIN, 1, 0);
        assert_bytes(own + MARGIN + sizes[index], MARGIN, 1, 0);
        free(own);
    }
}

static void set_odd_bytes(uint8_t *bytes, int64_t count, uint8_t value) {
    for (int64_t index = 1; index < count; index += 2) {
        bytes[index] = value;
    }
}

static void take_turns(uint8_t *bytes, int64_t count) {
    random_state random = {(uint64_t)count};
    uint8_t *model = calloc((size_t)count, 1);
    for (int round = 0; round < 6; round++) {
        for (int change = 0; change < round * round; change++) {
            int64_t index = random_between(&random, 0, count - 1);
            model[index] = (uint8_t)random_bits(&random);
            bytes[index] = model[index];
        }
        bump_even_bytes(test_queue, bytes, count, 0);
        assert_ok(ingot_wait(test_queue));
        for (int64_t index = 0; index < count; index += 2) {
            model[index]++;
        }
        assert_int_equal(memcmp(bytes, model, (size_t)count), 0);
    }
    free(model);
}

static void host_and_device_see_each_others_writes(void **state) {
    (void)state;
    with_each_memory(take_turns);
}

/* The system writes and reads these pages, and would fail on one that is protected. */
static void use_system_calls(uint8_t *bytes, int64_t count) {
    size_t size = (size_t)count;
    memset(bytes, 10, size);
    bump_even_bytes(test_queue, bytes, count, 0);
    assert_ok(ingot_wait(test_queue));
    FILE *stream = fopen(scratch_path("bytes"), "w+b");
    assert_non_null(stream);
    assert_int_equal(write(fileno(stream), bytes, size), count);
    for (int by_stream = 0; by_stream < 2; by_stream++) {
        assert_ok(ingot_fill(test_queue, bytes, 99, count));
        assert_ok(ingot_wait(test_queue));
        assert_int_equal(lseek(fileno(stream), 0, SEEK_SET), 0);
        assert_int_equal(by_stream ? (ssize_t)fread(bytes, 1, size, stream)
                                   : read(fileno(stream), bytes, size),
                         count);
        bump_even_bytes(test_queue, bytes, count, 0);
        assert_ok(ingot_wait(test_queue));
        assert_bytes(bytes, count, 2, 12);
        assert_bytes(bytes + 1, count - 1, 2, 10);
    }
    fclose(stream);
}

static void memory_works_with_read_write_and_fread(void **state) {
    (void)state;
    with_each_memory(use_system_calls);
}

static void write_between_the_works_bytes(uint8_t *bytes, int64_t count) {
    for (uint8_t round = 1; round <= 3; round++) {
        bump_even_bytes(test_queue, bytes, count, LONG_DELAY);
        assert_ok(ingot_commit(test_queue));
        assert_bytes(bytes + 1, count - 1, 2, (uint8_t)(50 * (round - 1)));
        set_odd_bytes(bytes, count, (uint8_t)(50 * round));
        assert_ok(ingot_wait(test_queue));
        assert_bytes(bytes, count, 2, round);
        assert_bytes(bytes + 1, count - 1, 2, (uint8_t)(50 * round));
    }
    /* The device must have those writes too. */
    uint8_t *copy = shared_alloc(count);
    assert_ok(ingot_copy(test_queue, copy, bytes, count));
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(memcmp(copy, bytes, (size_t)count), 0);
    assert_ok(ingot_free(test_device, copy));
}

static void no_host_write_during_work_is_lost(void **state) {
    (void)state;
    with_each_memory(write_between_the_works_bytes);
}

static void commit_again_without_waiting(uint8_t *bytes, int64_t count) {
    for (uint8_t round = 1; round <= 4; round++) {
        set_odd_bytes(bytes, count, round);
        bump_even_bytes(test_queue, bytes, count, round % 2 ? LONG_DELAY : 0);
        assert_ok(ingot_commit(test_queue));
    }
    assert_ok(ingot_wait(test_queue));
    assert_bytes(bytes, count, 2, 4);
    assert_bytes(bytes + 1, count - 1, 2, 4);
}

static void a_commit_never_overwrites_newer_results(void **state) {
    (void)state;
    with_each_memory(commit_again_without_waiting);
}

/* A device that looks for changes by comparing must not miss a return to an earlier value. */
static void undo_the_works_result(uint8_t *bytes, int64_t count) {
    for (int round = 0; round < 3; round++) {
        memset(bytes, 0, (size_t)count);
        bump_even_bytes(test_queue, bytes, count, 0);
        assert_ok(ingot_wait(test_queue));
        assert_bytes(bytes, count, 2, 1);
    }
    bytes[count - 1] = 7;
    assert_ok(ingot_fill(test_queue, bytes, 0, count));
    assert_ok(ingot_wait(test_queue));
    assert_bytes(bytes, count, 1, 0);
}

static void either_side_may_restore_an_earlier_value(void **state) {
    (void)state;
    with_each_memory(undo_the_works_result);
}

static void share_between_two_queues(uint8_t *bytes, int64_t count) {
    ingot_queue *other = NULL;
    assert_ok(ingot_queue_create(test_device, &other));
    bump_even_bytes(test_queue, bytes, count, LONG_DELAY);
    bump_even_bytes(other, bytes + 1, count, 0);
    assert_ok(ingot_commit(test_queue));
    assert_ok(ingot_wait(other));
    assert_bytes(bytes + 1, count - 1, 2, 1);
    bump_even_bytes(other, bytes + 1, count, 0);
    assert_ok(ingot_commit(other));
    assert_ok(ingot_wait(test_queue));
    assert_bytes(bytes, count, 2, 1);
    assert_ok(ingot_wait(other));
    assert_bytes(bytes + 1, count - 1, 2, 2);
    ingot_queue_destroy(other);
}

static void two_queues_may_write_neighbouring_bytes(void **state) {
    (void)state;
    with_each_memory(share_between_two_queues);
}

static void a_read_only_mapping_is_an_input_alone(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    float *output = shared_alloc(COUNT * sizeof *output);
    for (int index = 0; index < COUNT; index++) {
        output[index] = (float)index;
    }
    int file = open(scratch_write_bytes("floats", output, COUNT * sizeof *output), O_RDONLY);
    float *mapped = mmap(NULL, COUNT * sizeof *mapped, PROT_READ, MAP_SHARED, file, 0);
    assert_ptr_not_equal(mapped, MAP_FAILED);
    assert_ok(ingot_wrap(test_device, mapped, COUNT * sizeof *mapped, INGOT_READ_ONLY));

    ingot_kernel *scale = kernel_named("scale");
    ingot_grid grid = ingot_threads(COUNT, 1, 1);
    assert_ok(ingot_dispatch(test_queue, scale, grid,
                             INGOT_ARGS(ingot_buffer(mapped), ingot_buffer(output),
                                        INGOT_VALUE(2.0F), ingot_uses(mapped))));
    assert_refused(
        ingot_dispatch(test_queue, scale, grid,
                       INGOT_ARGS(ingot_buffer(output), ingot_buffer(mapped), INGOT_VALUE(2.0F))),
        INGOT_ERROR_ARGUMENT, "output", "read-only");
    assert_refused(ingot_fill(test_queue, mapped, 0, 4), INGOT_ERROR_ARGUMENT, "read-only");
    assert_refused(ingot_copy(test_queue, mapped, output, 4), INGOT_ERROR_ARGUMENT, "read-only");
    assert_ok(ingot_wait(test_queue));
    for (int index = 0; index < COUNT; index++) {
        assert_true(output[index] == 2.0F * (float)index);
    }
    assert_ok(ingot_free(test_device, mapped));
    munmap(mapped, COUNT * sizeof *mapped);
    close(file);
}

static void wrapped_ranges_may_touch_but_not_overlap(void **state) {
    (void)state;
    static uint8_t own[200];
    assert_ok(ingot_wrap(test_device, own, 101, INGOT_READ_WRITE));
    assert_refused(ingot_wrap(test_device, own + 100, 100, INGOT_READ_WRITE), INGOT_ERROR_ARGUMENT,
                   "overlap");
    assert_refused(ingot_wrap(test_device, shared_alloc(8), 8, INGOT_READ_ONLY),
                   INGOT_ERROR_ARGUMENT, "overlap");
    assert_ok(ingot_wrap(test_device, own + 101, 99, INGOT_READ_WRITE));
    assert_ok(ingot_fill(test_queue, own, 1, 101));
    assert_ok(ingot_fill(test_queue, own + 101, 2, 99));
    assert_ok(ingot_wait(test_queue));
    assert_ok(ingot_free(test_device, own));
    assert_ok(ingot_free(test_device, own + 101));
    assert_bytes(own, 101, 1, 1);
    assert_bytes(own + 101, 99, 1, 2);
}

static void wrapped_memory_that_is_freed_early_still_gets_its_results(void **state) {
    (void)state;
    static uint32_t own[3000];
    assert_ok(ingot_wrap(test_device, own, sizeof own, INGOT_READ_WRITE));
    assert_ok(multiply_add(test_queue, own, 3000, 1, 8));
    assert_ok(ingot_free(test_device, own));
    assert_ok(ingot_wait(test_queue));
    assert_words(own, 3000, 0, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_and_device_see_each_others_writes),
        cmocka_unit_test(memory_works_with_read_write_and_fread),
        cmocka_unit_test(no_host_write_during_work_is_lost),
        cmocka_unit_test(a_commit_never_overwrites_newer_results),
        cmocka_unit_test(either_side_may_restore_an_earlier_value),
        cmocka_unit_test(two_queues_may_write_neighbouring_bytes),
        cmocka_unit_test(a_read_only_mapping_is_an_input_alone),
        cmocka_unit_test(wrapped_ranges_may_touch_but_not_overlap),
        cmocka_unit_test(wrapped_memory_that_is_freed_early_still_gets_its_results),
    };
    return RUN_ON_DEVICE(tests);
}
