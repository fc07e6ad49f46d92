/* Many threads do all kinds of work on one device. CI runs this under ThreadSanitizer too. */
#include "conformance/runtime/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 8, ROUNDS = 6, WORDS = 2048, ORDER = 144, CELLS = ORDER * ORDER, BLOCKS = 400 };

typedef struct worker {
    pthread_t thread;
    bool (*round)(struct worker *self, uint32_t round);
    ingot_queue *queue;
    uint32_t number;
    bool passed;
} worker;

/* Only the main thread may fail a test. */
#define EXPECT(condition)                                                      \
    do {                                                                       \
        if (!(condition)) {                                                    \
            fprintf(stderr, "line %d: %s\n", __LINE__, ingot_error_message()); \
            return false;                                                      \
        }                                                                      \
    } while (0)
#define EXPECT_OK(call) EXPECT((call) == INGOT_OK)

static void *work(void *context) {
    worker *self = context;
    self->passed = ingot_queue_create(test_device, &self->queue) == INGOT_OK;
    for (uint32_t round = 0; round < ROUNDS && self->passed; round++) {
        self->passed = self->round(self, round);
    }
    ingot_queue_destroy(self->queue);
    return NULL;
}

static void run_on_threads(bool (*round)(worker *self, uint32_t round)) {
    worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.number = i, .round = round};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    bool passed = true;
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        passed &= workers[i].passed;
    }
    assert_true(passed);
}

static ingot_library *shared_library;

/* The library and the first buffer go while the work is still under way. */
static bool dispatch_and_let_go(worker *self, uint32_t round) {
    ingot_library *own = NULL;
    ingot_kernel *kernel = NULL;
    ingot_texture *image = NULL;
    uint32_t *words = NULL;
    uint32_t *result = NULL;
    ingot_texture_options options = {
        .size = sizeof options, .format = INGOT_R32_UINT, .width = WORDS, .height = 1};
    EXPECT_OK(round % 3 == 2 ? ingot_library_open(test_device, KERNELS_PATH, NULL, &own)
                             : INGOT_OK);
    EXPECT_OK(ingot_kernel_get(own ? own : shared_library, "multiply_add", NULL, &kernel));
    EXPECT_OK(ingot_texture_create(test_device, &options, &image));
    EXPECT_OK(ingot_alloc(test_device, WORDS * sizeof *words, INGOT_PRIVATE, (void **)&words));
    EXPECT_OK(ingot_alloc(test_device, WORDS * sizeof *words, INGOT_SHARED, (void **)&result));
    EXPECT_OK(ingot_dispatch(
        self->queue, kernel, ingot_threads(WORDS, 1, 1),
        INGOT_ARGS(ingot_buffer(words), INGOT_VALUE(1U), INGOT_VALUE(self->number + round))));
    EXPECT_OK(ingot_copy_to_texture(self->queue, image, words, 0));
    EXPECT_OK(ingot_copy_from_texture(self->queue, result, 0, image));
    EXPECT_OK(ingot_commit(self->queue));
    ingot_library_close(own);
    ingot_texture_destroy(image);
    EXPECT_OK(ingot_free(test_device, words));
    EXPECT_OK(round % 2 ? ingot_wait(self->queue) : ingot_wait_for(self->queue, 600));
    EXPECT(result[0] == self->number + round && result[WORDS - 1] == result[0]);
    return ingot_free(test_device, result) == INGOT_OK;
}

static void threads_make_use_and_drop_kernels_memory_and_textures(void **state) {
    (void)state;
    kernel_named("multiply_add");
    assert_ok(ingot_library_open(test_device, KERNELS_PATH, NULL, &shared_library));
    run_on_threads(dispatch_and_let_go);
    ingot_library_close(shared_library);
}

static ingot_matrix triangle_of_ones;

/* The product's factor is that triangle, exactly. Odd rounds negate it, and so fail. */
static bool factor_a_product(worker *self, uint32_t round) {
    float *cells = NULL;
    EXPECT_OK(ingot_alloc(test_device, CELLS * sizeof *cells, INGOT_SHARED, (void **)&cells));
    ingot_matrix a = ingot_row_major(cells, INGOT_F32, ORDER, ORDER);
    EXPECT_OK(ingot_gemm(self->queue, round % 2 ? -1 : 1, triangle_of_ones,
                         ingot_transposed(triangle_of_ones), 0, a, NULL));
    EXPECT_OK(self->number % 2 ? ingot_commit(self->queue) : INGOT_OK);
    EXPECT_OK(ingot_cholesky(self->queue, INGOT_LOWER, a, a, NULL, NULL));
    EXPECT(ingot_wait(self->queue) == (round % 2 ? INGOT_ERROR_NOT_POSITIVE_DEFINITE : INGOT_OK));
    EXPECT(round % 2 || (cells[CELLS - 1] > 0.99F && cells[CELLS - 1] < 1.01F));
    return ingot_free(test_device, cells) == INGOT_OK;
}

static void threads_share_an_input_of_linear_algebra(void **state) {
    (void)state;
    float *ones = shared_alloc(CELLS * sizeof *ones);
    for (int i = 0; i < CELLS; i++) {
        ones[i] = (float)(i % ORDER <= i / ORDER);
    }
    triangle_of_ones = ingot_row_major(ones, INGOT_F32, ORDER, ORDER);
    run_on_threads(factor_a_product);
}

static ingot_sequence *add_one;
static ingot_event *turns;
static atomic_int notifications;

static void count_notification(void *context, ingot_status status) {
    (void)context;
    notifications += status == INGOT_OK;
}

/* It waits for nothing, and leaves that to the end of its queue. */
static bool replay_in_turn(worker *self, uint32_t round) {
    uint64_t turn = ((uint64_t)round * THREADS) + self->number;
    EXPECT_OK(ingot_await(self->queue, turns, turn));
    EXPECT_OK(ingot_replay(self->queue, add_one));
    EXPECT_OK(ingot_signal(self->queue, turns, turn + 1));
    EXPECT_OK(ingot_notify(self->queue, count_notification, NULL));
    return ingot_commit(self->queue) == INGOT_OK;
}

static void threads_take_turns_at_one_sequence_by_an_event(void **state) {
    (void)state;
    uint32_t *words = counting_words(WORDS);
    assert_ok(ingot_event_create(&turns));
    assert_ok(ingot_sequence_begin(test_queue));
    assert_ok(multiply_add(test_queue, words, WORDS, 1, 1));
    assert_ok(ingot_sequence_end(test_queue, &add_one));
    run_on_threads(replay_in_turn);
    assert_words(words, WORDS, 1, THREADS * ROUNDS);
    assert_int_equal(notifications, THREADS * ROUNDS);
    ingot_sequence_destroy(add_one);
    ingot_event_destroy(turns);
}

static void *blocks[BLOCKS];
static atomic_int frees;

static bool free_every_block(worker *self, uint32_t round) {
    (void)self;
    for (uint32_t i = round; i < BLOCKS; i += ROUNDS) {
        ingot_status status = ingot_free(test_device, blocks[i]);
        EXPECT(status == INGOT_OK || strstr(ingot_error_message(), "not in any allocation"));
        frees += status == INGOT_OK;
    }
    return true;
}

static void of_threads_that_free_one_pointer_one_succeeds(void **state) {
    (void)state;
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = shared_alloc(16);
    }
    run_on_threads(free_every_block);
    assert_int_equal(frees, BLOCKS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_make_use_and_drop_kernels_memory_and_textures),
        cmocka_unit_test(threads_share_an_input_of_linear_algebra),
        cmocka_unit_test(threads_take_turns_at_one_sequence_by_an_event),
        cmocka_unit_test(of_threads_that_free_one_pointer_one_succeeds),
    };
    /* The CPU has a team of its own, however small the machine. */
    setenv("INGOT_THREADS", "4", 0);
    return RUN_ON_DEVICE(tests);
}
