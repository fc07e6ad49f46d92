/* Events, notifications, time limits and coherent memory. */
#include "launch.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* Large enough for a GPU to watch its pages rather than copy it. */
enum { COUNT = 100000 };

static ingot_event *new_event(void) {
    ingot_event *event = NULL;
    assert_ok(ingot_event_create(&event));
    return event;
}

static void an_event_never_falls(void **state) {
    (void)state;
    ingot_event *event = new_event();
    assert_int_equal(ingot_event_value(event), 0);
    assert_ok(ingot_event_signal(event, 5));
    assert_ok(ingot_event_signal(event, 3));
    assert_int_equal(ingot_event_value(event), 5);
    assert_ok(ingot_event_wait(event, 5, 0));
    assert_refused(ingot_event_wait(event, 6, 0.001), INGOT_ERROR_TIMEOUT, "at 5", "short of 6");
    assert_refused(ingot_event_wait(event, 6, NAN), INGOT_ERROR_ARGUMENT, "time limit");
    ingot_event_destroy(event);
}

static void the_host_and_a_queue_take_turns(void **state) {
    (void)state;
    uint32_t *x = shared_alloc(COUNT * sizeof *x);
    ingot_event *event = new_event();
    for (uint64_t turn = 0; turn < 100; turn++) {
        assert_ok(ingot_await(test_queue, event, (2 * turn) + 1));
        record_step(test_queue, x, COUNT, 3, 1);
        assert_ok(ingot_signal(test_queue, event, (2 * turn) + 2));
    }
    assert_ok(ingot_commit(test_queue));
    for (uint32_t turn = 0; turn < 100; turn++) {
        x[COUNT - 1] = turn;
        assert_ok(ingot_event_signal(event, (2 * turn) + 1));
        assert_ok(ingot_event_wait(event, (2 * turn) + 2, PATIENCE));
        assert_int_equal(x[COUNT - 1], (3 * turn) + 1);
    }
    ingot_event_destroy(event);
    assert_ok(ingot_wait(test_queue));
}

static void two_queues_take_turns(void **state) {
    (void)state;
    uint32_t *x = shared_alloc(COUNT * sizeof *x);
    ingot_queue *queues[2] = {test_queue};
    assert_ok(ingot_queue_create(test_device, &queues[1]));
    ingot_event *event = new_event();
    uint32_t expected = 0;
    for (uint32_t turn = 0; turn < 40; turn++) {
        assert_ok(ingot_await(queues[turn % 2], event, turn));
        record_step(queues[turn % 2], x, COUNT, 3, turn);
        assert_ok(ingot_signal(queues[turn % 2], event, turn + 1));
        expected = (expected * 3) + turn;
    }
    assert_ok(ingot_commit(queues[0]));
    assert_ok(ingot_wait(queues[1]));
    assert_int_equal(x[0], expected);
    assert_int_equal(x[COUNT - 1], expected);
    assert_ok(ingot_wait(queues[0]));
    ingot_queue_destroy(queues[1]);
    ingot_event_destroy(event);
}

static void a_wait_can_time_out_and_be_repeated(void **state) {
    (void)state;
    uint32_t *x = shared_alloc(sizeof *x);
    ingot_event *event = new_event();
    assert_ok(ingot_wait_for(test_queue, 0));
    assert_ok(ingot_await(test_queue, event, 1));
    record_step(test_queue, x, 1, 1, 7);
    assert_refused(ingot_wait_for(test_queue, 0), INGOT_ERROR_TIMEOUT, "still at work");
    assert_refused(ingot_wait_for(test_queue, 0.01), INGOT_ERROR_TIMEOUT, "0.01");
    assert_ok(ingot_event_signal(event, 1));
    assert_ok(ingot_wait_for(test_queue, INFINITY));
    assert_int_equal(*x, 7);
    ingot_event_destroy(event);
}

static void asking_is_enough_to_see_a_commit_end(void **state) {
    (void)state;
    uint32_t *x = shared_alloc(sizeof *x);
    record_step(test_queue, x, 1, 1, 9);
    ingot_status status = INGOT_ERROR_TIMEOUT;
    for (int i = 0; i < PATIENCE * 1000 && status == INGOT_ERROR_TIMEOUT; i++) {
        usleep(1000);
        status = ingot_wait_for(test_queue, 0);
    }
    assert_ok(status);
    assert_int_equal(*x, 9);
}

typedef struct observation {
    const uint32_t *watched;
    ingot_event *told;
    uint32_t value;
    ingot_status status;
    bool names_pivot;
} observation;

static void observe(void *context, ingot_status status) {
    observation *seen = context;
    seen->value = *seen->watched;
    seen->status = status;
    seen->names_pivot = strstr(ingot_error_message(), "pivot 1") != NULL;
    ingot_event_signal(seen->told, 1);
}

static void a_notification_comes_with_results_and_no_wait(void **state) {
    (void)state;
    uint32_t *x = shared_alloc(COUNT * sizeof *x);
    observation seen = {.watched = x, .told = new_event()};
    record_step(test_queue, x, COUNT, 1, 4);
    assert_ok(ingot_notify(test_queue, observe, &seen));
    assert_ok(ingot_commit(test_queue));
    assert_ok(ingot_event_wait(seen.told, 1, PATIENCE));
    assert_int_equal(seen.value, 4);
    assert_int_equal(seen.status, INGOT_OK);
    assert_ok(ingot_wait(test_queue));
    ingot_event_destroy(seen.told);
}

static void a_failure_is_told_and_still_signals(void **state) {
    (void)state;
    uint32_t *zero = shared_alloc(sizeof *zero);
    ingot_matrix singular = ingot_vector(zero, INGOT_F32, 1);
    observation seen = {.watched = zero, .told = new_event()};
    assert_ok(ingot_cholesky(test_queue, INGOT_LOWER, singular, singular, NULL, NULL));
    assert_ok(ingot_notify(test_queue, observe, &seen));
    assert_ok(ingot_signal(test_queue, seen.told, 2));
    assert_ok(ingot_commit(test_queue));
    assert_ok(ingot_event_wait(seen.told, 2, PATIENCE));
    assert_int_equal(seen.status, INGOT_ERROR_NOT_POSITIVE_DEFINITE);
    assert_true(seen.names_pivot);
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_NOT_POSITIVE_DEFINITE, "pivot 1");
    ingot_event_destroy(seen.told);
}

static void uncommitted_steps_go_with_their_queue(void **state) {
    (void)state;
    ingot_queue *queue = NULL;
    ingot_event *event = new_event();
    assert_ok(ingot_queue_create(test_device, &queue));
    assert_ok(ingot_signal(queue, event, 1));
    assert_ok(ingot_commit(queue));
    assert_ok(ingot_await(queue, event, 9));
    assert_ok(ingot_signal(queue, event, 2));
    ingot_queue_destroy(queue);
    assert_int_equal(ingot_event_value(event), 1);
    ingot_event_destroy(event);
}

static bool comes_to_hold(const _Atomic uint32_t *word, uint32_t value) {
    for (int i = 0; i < PATIENCE * 1000 && *word != value; i++) {
        usleep(1000);
    }
    return *word == value;
}

static void a_running_kernel_and_the_host_share_coherent_words(void **state) {
    (void)state;
    _Atomic uint32_t *words = NULL;
    assert_ok(ingot_alloc(test_device, 3 * sizeof *words, INGOT_COHERENT, (void **)&words));
    uint32_t patience = test_device_is_slow() ? UINT32_MAX : 5000000;
    assert_ok(ingot_dispatch(test_queue, launch_kernel("echo"), ingot_threads(1, 1, 1),
                             INGOT_ARGS(ingot_buffer((void *)words), INGOT_VALUE(patience))));
    assert_ok(ingot_commit(test_queue));
    assert_true(comes_to_hold(&words[0], 1));
    words[1] = 42;
    assert_ok(ingot_wait_for(test_queue, PATIENCE));
    assert_int_equal(words[2], 42);
    assert_ok(ingot_free(test_device, (void *)words));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_never_falls),
        cmocka_unit_test(asking_is_enough_to_see_a_commit_end),
        cmocka_unit_test(the_host_and_a_queue_take_turns),
        cmocka_unit_test(two_queues_take_turns),
        cmocka_unit_test(a_wait_can_time_out_and_be_repeated),
        cmocka_unit_test(a_notification_comes_with_results_and_no_wait),
        cmocka_unit_test(a_failure_is_told_and_still_signals),
        cmocka_unit_test(uncommitted_steps_go_with_their_queue),
        cmocka_unit_test(a_running_kernel_and_the_host_share_coherent_words),
    };
    return RUN_ON_DEVICE(tests);
}
