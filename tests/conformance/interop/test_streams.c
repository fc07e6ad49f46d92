/* Queues on a stream of the program's. These take the default stream, which needs no CUDA call to
 * make; the Python package's tests use the streams and graphs of PyTorch and CuPy. */
#include "conformance/interop/foreign.h"

#include <math.h>

enum { WORDS = 1 << 16, BYTES = WORDS * sizeof(uint32_t) };

static ingot_queue *queue_on_default_stream(void) {
    ingot_queue *queue = NULL;
    if (ingot_queue_create_on_stream(test_device, NULL, &queue) == INGOT_ERROR_UNSUPPORTED) {
        skip();
    }
    assert_non_null(queue);
    return queue;
}

static void commit_affine(ingot_queue *queue, uint32_t *words, uint32_t factor, uint32_t term) {
    assert_ok(ingot_import(queue, words, BYTES, INGOT_READ_WRITE));
    assert_ok(record_affine(queue, words, WORDS, factor, term));
    assert_ok(ingot_commit(queue));
}

static void the_cpu_has_no_streams(void **state) {
    (void)state;
    if (!test_device_is_cpu()) {
        skip();
    }
    ingot_queue *queue = test_queue;
    assert_refused(ingot_queue_create_on_stream(test_device, NULL, &queue), INGOT_ERROR_UNSUPPORTED,
                   "cpu has no streams");
    assert_null(queue);
}

/* Values come back, and there are enough new ones to fill each queue's store more than once. */
static void queues_on_one_stream_run_in_its_order(void **state) {
    (void)state;
    ingot_queue *queues[] = {queue_on_default_stream(), queue_on_default_stream()};
    uint32_t *words = foreign_words(WORDS);
    random_state random = {3};
    uint32_t factor = 1;
    uint32_t term = 0;
    for (int i = 0; i < 10000; i++) {
        uint32_t added = (uint32_t)(i % 3 ? random_bits(&random) : random_bits(&random) % 50);
        commit_affine(queues[random_bits(&random) % 2], words, 3, added);
        factor *= 3;
        term = (term * 3) + added;
    }
    assert_ok(ingot_wait(queues[0]));
    assert_affine(words, WORDS, factor, term);
    ingot_queue_destroy(queues[0]);
    ingot_queue_destroy(queues[1]);
}

static void shared_memory_and_imports_mix(void **state) {
    (void)state;
    ingot_queue *queue = queue_on_default_stream();
    uint32_t *words = foreign_words(WORDS);
    uint32_t *shared = shared_alloc(BYTES);
    commit_affine(queue, words, 2, 0);
    assert_ok(ingot_import(queue, words, BYTES, INGOT_READ_ONLY));
    assert_ok(ingot_copy(queue, shared, words, BYTES));
    assert_ok(ingot_commit(queue));
    commit_affine(queue, words, 1, 7);
    assert_ok(ingot_wait(queue));
    assert_int_equal(shared[WORDS - 1], 2 * (WORDS - 1));
    assert_affine(words, WORDS, 2, 7);
    ingot_queue_destroy(queue);
}

static void events_and_time_limits_see_the_launches(void **state) {
    (void)state;
    ingot_queue *queue = queue_on_default_stream();
    uint32_t *words = foreign_words(WORDS);
    ingot_event *event = NULL;
    assert_ok(ingot_event_create(&event));
    assert_ok(ingot_await(queue, event, 1));
    commit_affine(queue, words, 2, 0);
    commit_affine(queue, words, 1, 1);
    assert_refused(ingot_wait_for(queue, 0.01), INGOT_ERROR_TIMEOUT, "still at work");
    assert_affine(words, WORDS, 1, 0);
    assert_ok(ingot_event_signal(event, 1));
    assert_ok(ingot_wait_for(queue, 10));
    assert_affine(words, WORDS, 2, 1);

    for (int i = 0; i < 500; i++) {
        commit_affine(queue, words, 1, 1);
    }
    assert_ok(ingot_signal(queue, event, 2));
    assert_ok(ingot_commit(queue));
    assert_ok(ingot_event_wait(event, 2, 10));
    assert_affine(words, WORDS, 2, 501);

    commit_affine(queue, words, 1, 1);
    ingot_status status = INGOT_ERROR_TIMEOUT;
    for (int poll = 0; poll < 10000000 && status == INGOT_ERROR_TIMEOUT; poll++) {
        status = ingot_wait_for(queue, 0);
    }
    assert_ok(status);
    assert_affine(words, WORDS, 2, 502);
    ingot_event_destroy(event);
    ingot_queue_destroy(queue);
}

static void a_failed_pivot_still_fails_the_wait(void **state) {
    (void)state;
    ingot_queue *queue = queue_on_default_stream();
    uint32_t *words = foreign_words(4);
    ingot_matrix a = ingot_row_major(words, INGOT_F32, 2, 2);
    assert_ok(ingot_import(queue, words, 16, INGOT_READ_WRITE));
    assert_ok(ingot_cholesky(queue, INGOT_LOWER, a, a, NULL, NULL));
    assert_ok(ingot_commit(queue));
    assert_refused(ingot_wait(queue), INGOT_ERROR_NOT_POSITIVE_DEFINITE, "pivot 1");
    assert_true(isnan(*(const float *)foreign_read(words, 4)));
    ingot_queue_destroy(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cpu_has_no_streams),
        cmocka_unit_test(queues_on_one_stream_run_in_its_order),
        cmocka_unit_test(shared_memory_and_imports_mix),
        cmocka_unit_test(events_and_time_limits_see_the_launches),
        cmocka_unit_test(a_failed_pivot_still_fails_the_wait),
    };
    return foreign_close(RUN_ON_DEVICE(tests));
}
