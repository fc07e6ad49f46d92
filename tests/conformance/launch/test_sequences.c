/* Replayed sequences, and indirect dispatches. */
#include "launch.h"

#include <string.h>

static ingot_sequence *end_sequence(void) {
    ingot_sequence *sequence = NULL;
    assert_ok(ingot_sequence_end(test_queue, &sequence));
    return sequence;
}

static void a_sequence_runs_only_when_replayed_and_reads_memory_then(void **state) {
    (void)state;
    uint32_t *x = shared_alloc(2 * sizeof *x);
    record_step(test_queue, x, 1, 1, 1);
    assert_ok(ingot_sequence_begin(test_queue));
    record_step(test_queue, x, 1, 2, 0);
    record_step(test_queue, x, 1, 1, 3);
    assert_ok(ingot_copy(test_queue, x + 1, x, sizeof *x));
    ingot_sequence *sequence = end_sequence();
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(x[0], 1);

    x[0] = 10;
    assert_ok(ingot_replay(test_queue, sequence));
    record_step(test_queue, x, 1, 1, 100);
    assert_ok(ingot_replay(test_queue, sequence));
    ingot_sequence_destroy(sequence);
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(x[1], (((10 * 2) + 3 + 100) * 2) + 3);
}

static void a_sequence_keeps_freed_memory_and_runs_on_another_queue(void **state) {
    (void)state;
    uint32_t *result = shared_alloc(sizeof *result);
    uint32_t *counter = shared_alloc(sizeof *counter);
    assert_ok(ingot_sequence_begin(test_queue));
    record_step(test_queue, counter, 1, 1, 1);
    assert_ok(ingot_copy(test_queue, result, counter, sizeof *result));
    ingot_sequence *sequence = end_sequence();
    assert_ok(ingot_free(test_device, counter));
    ingot_queue *other = NULL;
    assert_ok(ingot_queue_create(test_device, &other));
    for (uint32_t i = 1; i <= 4; i++) {
        assert_ok(ingot_replay(i % 2 ? other : test_queue, sequence));
        assert_ok(ingot_wait(i % 2 ? other : test_queue));
        assert_int_equal(*result, i);
    }
    ingot_queue_destroy(other);
    ingot_sequence_destroy(sequence);
}

/* Factors M M^T, and solves for the columns of M. */
static void record_solve(const float *m, float *a, float *x, int64_t n) {
    ingot_matrix source = ingot_row_major(m, INGOT_F32, n, n);
    ingot_matrix factor = ingot_row_major(a, INGOT_F32, n, n);
    assert_ok(ingot_fill(test_queue, a, 0, n * n * (int64_t)sizeof *a));
    assert_ok(ingot_gemm(test_queue, 1, source, ingot_transposed(source), 0, factor, NULL));
    assert_ok(ingot_cholesky(test_queue, INGOT_LOWER, factor, factor, NULL, NULL));
    assert_ok(ingot_cholesky_solve(test_queue, INGOT_LOWER, factor, source,
                                   ingot_row_major(x, INGOT_F32, n, n), NULL));
}

static void replayed_linear_algebra_gives_the_same_bits_and_failures(void **state) {
    (void)state;
    int64_t n = test_device_is_slow() ? 200 : 2600;
    int64_t bytes = n * n * (int64_t)sizeof(float);
    float *m = shared_alloc(bytes);
    float *a = shared_alloc(bytes);
    float *direct = shared_alloc(bytes);
    float *replayed = shared_alloc(bytes);
    assert_ok(ingot_sequence_begin(test_queue));
    record_solve(m, a, replayed, n);
    ingot_sequence *sequence = end_sequence();
    assert_ok(ingot_replay(test_queue, sequence));
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_NOT_POSITIVE_DEFINITE, "pivot 1");

    random_state random = {7};
    for (int round = 0; round < 2; round++) {
        for (int64_t i = 0; i < n * n; i++) {
            m[i] = (float)random_uniform(&random, -1, 1) + (i % (n + 1) == 0 ? (float)n : 0);
        }
        record_solve(m, a, direct, n);
        assert_ok(ingot_replay(test_queue, sequence));
        assert_ok(ingot_wait(test_queue));
        assert_true(direct[0] > 0 && memcmp((void *)direct, (void *)replayed, (size_t)bytes) == 0);
    }
    ingot_sequence_destroy(sequence);
}

static void a_sequence_refuses_what_needs_the_host(void **state) {
    (void)state;
    uint32_t *counts = shared_alloc(3 * sizeof *counts);
    ingot_event *event = NULL;
    ingot_timer *timer = NULL;
    ingot_sequence *sequence = NULL;
    assert_ok(ingot_event_create(&event));
    assert_ok(ingot_timer_create(test_device, &timer));
    assert_refused(ingot_sequence_end(test_queue, &sequence), INGOT_ERROR_ARGUMENT,
                   "not recording");
    assert_ok(ingot_sequence_begin(test_queue));
    assert_refused(ingot_sequence_begin(test_queue), INGOT_ERROR_ARGUMENT, "another sequence");
    assert_refused(ingot_commit(test_queue), INGOT_ERROR_ARGUMENT, "a commit", "sequence");
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_ARGUMENT, "a wait");
    assert_refused(ingot_signal(test_queue, event, 1), INGOT_ERROR_ARGUMENT, "a signal");
    assert_refused(ingot_timer_start(test_queue, timer), INGOT_ERROR_ARGUMENT, "a timer");
    assert_refused(ingot_dispatch(test_queue, launch_kernel("count_threads"),
                                  ingot_indirect_groups(counts), INGOT_ARGS(ingot_buffer(counts))),
                   INGOT_ERROR_ARGUMENT, "indirect");
    sequence = end_sequence();
    assert_ok(ingot_replay(test_queue, sequence));
    assert_ok(ingot_wait(test_queue));
    ingot_sequence_destroy(sequence);
    ingot_timer_destroy(timer);
    ingot_event_destroy(event);
}

static ingot_status count_indirectly(const uint32_t *counts, uint32_t *total) {
    return ingot_dispatch(test_queue, launch_kernel("count_threads"),
                          ingot_group_size(ingot_indirect_groups(counts), 5, 2, 1),
                          INGOT_ARGS(ingot_buffer(total)));
}

static void an_indirect_dispatch_reads_what_earlier_commands_wrote(void **state) {
    (void)state;
    uint32_t *counts = shared_alloc(3 * sizeof *counts);
    uint32_t *total = shared_alloc(sizeof *total);
    assert_ok(count_indirectly(counts, total));
    record_step(test_queue, counts, 3, 1, 2);
    record_step(test_queue, counts, 1, 1, 5);
    assert_ok(count_indirectly(counts, total));
    assert_ok(ingot_wait(test_queue));
    assert_int_equal(*total, 7 * 2 * 2 * 10);

    assert_refused(count_indirectly(NULL, total), INGOT_ERROR_ARGUMENT, "counts", "NULL");
    assert_refused(count_indirectly(counts + 1, total), INGOT_ERROR_ARGUMENT, "12 bytes");
    counts[0] = UINT32_MAX;
    assert_ok(count_indirectly(counts, total));
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_LIMIT, "count_threads", "along x");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sequence_runs_only_when_replayed_and_reads_memory_then),
        cmocka_unit_test(a_sequence_keeps_freed_memory_and_runs_on_another_queue),
        cmocka_unit_test(replayed_linear_algebra_gives_the_same_bits_and_failures),
        cmocka_unit_test(a_sequence_refuses_what_needs_the_host),
        cmocka_unit_test(an_indirect_dispatch_reads_what_earlier_commands_wrote),
    };
    return RUN_ON_DEVICE(tests);
}
