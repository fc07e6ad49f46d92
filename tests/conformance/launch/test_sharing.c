/* Shared buffers stay invisible, whichever way $INGOT_SHARING moves them. */
#include "launch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TRIPLES = 200000, BYTES = 3 * TRIPLES };

typedef struct neighbour {
    volatile unsigned char *bytes;
    atomic_bool stop;
    unsigned char rounds;
} neighbour;

static void *count_beside_the_kernel(void *context) {
    neighbour *self = context;
    do {
        for (int64_t i = 1; i < BYTES; i += INT64_C(3) * 101) {
            self->bytes[i]++;
        }
        self->rounds++;
    } while (!self->stop);
    return NULL;
}

static void race_with_a_neighbour(unsigned char *bytes) {
    neighbour other = {.bytes = bytes};
    ingot_kernel *kernel = launch_kernel("count_every_third");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, count_beside_the_kernel, &other), 0);
    for (int round = 0; round < 60; round++) {
        assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(TRIPLES, 1, 1),
                                 INGOT_ARGS(ingot_buffer(bytes))));
        assert_ok(round % 3 == 2 ? ingot_wait(test_queue) : ingot_commit(test_queue));
    }
    other.stop = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    unsigned char *seen = shared_alloc(BYTES);
    assert_ok(ingot_copy(test_queue, seen, bytes, BYTES));
    assert_ok(ingot_wait(test_queue));
    assert_memory_equal(seen, bytes, BYTES);
    for (int64_t i = 0; i < TRIPLES; i++) {
        const unsigned char expected[] = {60, i % 101 == 0 ? other.rounds : 0, 0};
        assert_memory_equal(&bytes[3 * i], expected, sizeof expected);
    }
}

static void a_thread_may_write_the_bytes_between_a_kernels(void **state) {
    (void)state;
    race_with_a_neighbour(shared_alloc(BYTES));
}

static void the_same_holds_in_unaligned_wrapped_memory(void **state) {
    (void)state;
    static unsigned char own[BYTES + 16];
    assert_ok(ingot_wrap(test_device, own + 7, BYTES, INGOT_READ_WRITE));
    race_with_a_neighbour(own + 7);
    assert_ok(ingot_free(test_device, own + 7));
    assert_int_equal(own[6] | own[BYTES + 7], 0);
}

static void *pass_through_a_file(void *context) {
    char *bytes = context;
    FILE *file = tmpfile();
    bool passed = file && write(fileno(file), bytes, BYTES) == BYTES &&
                  fseek(file, 0, SEEK_SET) == 0 && fread(bytes + BYTES, 1, BYTES, file) == BYTES;
    return file && fclose(file) == 0 && passed ? bytes : NULL;
}

static void any_thread_may_read_and_write_files(void **state) {
    (void)state;
    const char *sharing = ingot_device_describe(test_device)->sharing;
    if (sharing && strstr(sharing, "EFAULT")) {
        skip();
    }
    uint32_t *x = shared_alloc(INT64_C(2) * BYTES);
    int64_t count = BYTES / sizeof *x;
    record_step(test_queue, x, count, 1, 5);
    assert_ok(ingot_wait(test_queue));
    pthread_t thread;
    void *passed = NULL;
    assert_int_equal(pthread_create(&thread, NULL, pass_through_a_file, x), 0);
    assert_int_equal(pthread_join(thread, &passed), 0);
    assert_non_null(passed);
    record_step(test_queue, x, 2 * count, 2, 1);
    assert_ok(ingot_wait(test_queue));
    for (int64_t i = 0; i < 2 * count; i++) {
        assert_int_equal(x[i], 11);
    }
}

/* A GPU needs room for a second copy of what commands write, and does without if it must. */
static void a_full_device_leaves_buffers_whole(void **state) {
    (void)state;
    if (!ingot_device_describe(test_device)->sharing || !getenv("INGOT_TEST_FILL_DEVICE")) {
        print_message("set INGOT_TEST_FILL_DEVICE=1 on a GPU that nothing else uses\n");
        skip();
    }
    int64_t count = INT64_C(64) << 20;
    uint32_t *x = shared_alloc(count * (int64_t)sizeof *x);
    x[count - 1] = 3;
    launch_kernel("scale_and_add");
    int64_t available = 0;
    void *rest = NULL;
    void *more = NULL;
    assert_ok(ingot_device_memory(test_device, NULL, &available));
    assert_ok(ingot_alloc(test_device, available - (2 * count), INGOT_PRIVATE, &rest));
    assert_refused(ingot_alloc(test_device, 4 * count, INGOT_SHARED, &more),
                   INGOT_ERROR_OUT_OF_MEMORY, "device memory");
    record_step(test_queue, x, count, 2, 1);
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(x[0], 1);
    assert_int_equal(x[count - 1], 7);
    assert_ok(ingot_free(test_device, rest));
    assert_ok(ingot_free(test_device, x));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_may_write_the_bytes_between_a_kernels),
        cmocka_unit_test(the_same_holds_in_unaligned_wrapped_memory),
        cmocka_unit_test(any_thread_may_read_and_write_files),
        cmocka_unit_test(a_full_device_leaves_buffers_whole),
    };
    return RUN_ON_DEVICE(tests);
}
