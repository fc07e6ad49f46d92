/* When commands run, in what order, and how long they took. */
#include "conformance/runtime/fixture.h"

#include <string.h>
#include <time.h>

enum { COUNT = 3000, BYTES = 4 * COUNT };

static void nothing_runs_before_the_commit(void **state) {
    (void)state;
    ingot_queue *queue = NULL;
    assert_ok(ingot_queue_create(test_device, &queue));
    uint32_t *words = counting_words(COUNT);
    uint32_t *seen = shared_alloc(BYTES);
    assert_ok(multiply_add(queue, words, COUNT, 2, 0));
    assert_ok(ingot_copy(test_queue, seen, words, BYTES));
    assert_ok(ingot_wait(test_queue));
    assert_words(seen, COUNT, 1, 0);
    assert_ok(ingot_wait(queue));
    assert_words(words, COUNT, 2, 0);
    ingot_queue_destroy(queue);
}

static void destroying_a_queue_finishes_what_was_committed(void **state) {
    (void)state;
    ingot_queue *queue = NULL;
    assert_ok(ingot_queue_create(test_device, &queue));
    uint32_t *words = counting_words(COUNT);
    bump_even_bytes(queue, private_alloc(2), 2, LONG_DELAY);
    assert_ok(multiply_add(queue, words, COUNT, 2, 0));
    assert_ok(ingot_commit(queue));
    assert_ok(multiply_add(queue, words, COUNT, 1, 1));
    ingot_queue_destroy(queue);
    assert_words(words, COUNT, 2, 0);
}

/* More commits are left unfinished than a queue holds at once. */
static void commands_run_in_order_across_commits(void **state) {
    (void)state;
    random_state random = {2};
    uint32_t *words = counting_words(COUNT);
    uint32_t *places[] = {words, private_alloc(BYTES)};
    int place = 0;
    uint32_t factor = 1;
    uint32_t term = 0;
    bump_even_bytes(test_queue, private_alloc(2), 2, LONG_DELAY);
    for (uint32_t step = 0; step < 600; step++) {
        uint32_t odd = (uint32_t)random_bits(&random) | 1;
        assert_ok(multiply_add(test_queue, places[place], COUNT, odd, step));
        factor *= odd;
        term = (term * odd) + step;
        if (step % 3 == 0) {
            assert_ok(ingot_copy(test_queue, places[!place], places[place], BYTES));
            assert_ok(ingot_fill(test_queue, places[place], 0xFF, BYTES));
            place = !place;
        }
        if (random_bits(&random) % 3 == 0) {
            assert_ok(ingot_commit(test_queue));
        }
    }
    assert_ok(ingot_wait(test_queue));
    assert_words(words, COUNT, factor, term);
}

static void kernels_and_linear_algebra_share_one_order(void **state) {
    (void)state;
    enum { ORDER = 200, ELEMENTS = ORDER * ORDER };
    float *a = shared_alloc(ELEMENTS * sizeof *a);
    float *b = private_alloc(ELEMENTS * sizeof *b);
    float *c = private_alloc(ELEMENTS * sizeof *c);
    for (int index = 0; index < ELEMENTS; index++) {
        a[index] = 1;
    }
    ingot_kernel *scale = kernel_named("scale");
    ingot_grid grid = ingot_threads(ELEMENTS, 1, 1);
    assert_ok(ingot_dispatch(test_queue, scale, grid,
                             INGOT_ARGS(ingot_buffer(a), ingot_buffer(b), INGOT_VALUE(3.0F))));
    assert_ok(ingot_gemm(test_queue, 1, ingot_row_major(a, INGOT_F32, ORDER, ORDER),
                         ingot_row_major(b, INGOT_F32, ORDER, ORDER), 0,
                         ingot_row_major(c, INGOT_F32, ORDER, ORDER), NULL));
    assert_ok(ingot_dispatch(test_queue, scale, grid,
                             INGOT_ARGS(ingot_buffer(c), ingot_buffer(a), INGOT_VALUE(0.5F))));
    assert_ok(ingot_wait(test_queue));
    for (int index = 0; index < ELEMENTS; index++) {
        assert_true(a[index] == 1.5F * ORDER);
    }
}

static void memory_is_read_at_commit_and_values_when_recorded(void **state) {
    (void)state;
    uint32_t *words = shared_alloc(BYTES);
    uint32_t *factor = shared_alloc(sizeof *factor);
    uint32_t term = 10;
    assert_ok(
        ingot_dispatch(test_queue, kernel_named("multiply_add"), ingot_threads(COUNT, 1, 1),
                       INGOT_ARGS(ingot_buffer(words), ingot_buffer(factor), INGOT_BYTES(term))));
    memset(&term, 0xFF, sizeof term);
    *factor = 4;
    memcpy(words, counting_words(COUNT), BYTES);
    assert_ok(ingot_wait(test_queue));
    assert_words(words, COUNT, 4, 10);
}

static void a_wait_hands_results_to_another_queue(void **state) {
    (void)state;
    ingot_queue *queues[2] = {test_queue};
    assert_ok(ingot_queue_create(test_device, &queues[1]));
    uint32_t *words = counting_words(COUNT);
    uint32_t *hidden = private_alloc(BYTES);
    for (int turn = 0; turn < 10; turn++) {
        assert_ok(multiply_add(queues[turn % 2], words, COUNT, 2, 1));
        assert_ok(multiply_add(queues[turn % 2], hidden, COUNT, 2, 1));
        assert_ok(ingot_wait(queues[turn % 2]));
    }
    assert_words(words, COUNT, 1024, 1023);
    assert_ok(ingot_copy(test_queue, words, hidden, BYTES));
    assert_ok(ingot_wait(test_queue));
    assert_words(words, COUNT, 0, 1023);
    ingot_queue_destroy(queues[1]);
}

static void the_wait_gives_the_first_failure_once(void **state) {
    (void)state;
    double *entries = shared_alloc(8 * sizeof *entries);
    memcpy(entries, (double[]){1, 0, 0, -1, -1, 0, 0, 1}, 8 * sizeof *entries);
    uint32_t *words = counting_words(COUNT);
    for (int64_t index = 0; index < 2; index++) {
        ingot_matrix matrix = ingot_row_major(entries + (4 * index), INGOT_F64, 2, 2);
        assert_ok(ingot_cholesky(test_queue, INGOT_LOWER, matrix, matrix, NULL, NULL));
        assert_ok(ingot_commit(test_queue));
    }
    assert_ok(multiply_add(test_queue, words, COUNT, 3, 0));
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_NOT_POSITIVE_DEFINITE, "pivot 2");
    assert_words(words, COUNT, 3, 0);
    assert_ok(ingot_commit(test_queue));
    assert_ok(ingot_wait(test_queue));
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (1e-9 * (double)time.tv_nsec);
}

/* These bounds hold however busy the machine is: no device takes a dependent step in 0.1 ns. */
static void a_timer_measures_the_commands_between_its_marks(void **state) {
    (void)state;
    ingot_timer *timers[2] = {NULL};
    assert_ok(ingot_timer_create(test_device, &timers[0]));
    assert_ok(ingot_timer_create(test_device, &timers[1]));
    uint8_t *bytes = private_alloc(2);
    for (int use = 0; use < 2; use++) {
        double began = now();
        assert_ok(ingot_timer_start(test_queue, timers[0]));
        bump_even_bytes(test_queue, bytes, 2, LONG_DELAY);
        assert_ok(ingot_timer_start(test_queue, timers[1]));
        bump_even_bytes(test_queue, bytes, 2, LONG_DELAY);
        assert_ok(use ? ingot_commit(test_queue) : INGOT_OK);
        assert_ok(ingot_timer_stop(test_queue, timers[1]));
        assert_ok(ingot_timer_stop(test_queue, timers[0]));
        assert_ok(ingot_wait(test_queue));
        double elapsed = now() - began;
        double outer = 0;
        double inner = 0;
        assert_ok(ingot_timer_read(timers[0], &outer));
        assert_ok(ingot_timer_read(timers[1], &inner));
        assert_true(inner > 1e-10 * LONG_DELAY);
        assert_true(outer > inner + (1e-10 * LONG_DELAY));
        assert_true(outer < 1.01 * elapsed);
    }
    ingot_timer_destroy(timers[0]);
    ingot_timer_destroy(timers[1]);
}

static void a_timer_refuses_to_be_read_early(void **state) {
    (void)state;
    ingot_timer *timer = NULL;
    double seconds = 0;
    assert_ok(ingot_timer_create(test_device, &timer));
    assert_refused(ingot_timer_stop(test_queue, timer), INGOT_ERROR_ARGUMENT, "never started");
    assert_ok(ingot_timer_start(test_queue, timer));
    assert_refused(ingot_timer_read(timer, &seconds), INGOT_ERROR_ARGUMENT, "not been stopped");
    assert_ok(ingot_timer_stop(test_queue, timer));
    assert_refused(ingot_timer_read(timer, &seconds), INGOT_ERROR_ARGUMENT, "not been waited");
    ingot_timer_destroy(timer);
    assert_ok(ingot_wait(test_queue));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_runs_before_the_commit),
        cmocka_unit_test(destroying_a_queue_finishes_what_was_committed),
        cmocka_unit_test(commands_run_in_order_across_commits),
        cmocka_unit_test(kernels_and_linear_algebra_share_one_order),
        cmocka_unit_test(memory_is_read_at_commit_and_values_when_recorded),
        cmocka_unit_test(a_wait_hands_results_to_another_queue),
        cmocka_unit_test(the_wait_gives_the_first_failure_once),
        cmocka_unit_test(a_timer_measures_the_commands_between_its_marks),
        cmocka_unit_test(a_timer_refuses_to_be_read_early),
    };
    return RUN_ON_DEVICE(tests);
}
