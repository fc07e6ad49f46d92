/* Finding kernels, function constants, and threads that share a device. */
#include "conformance/runtime/fixture.h"

#include <pthread.h>

static ingot_library *library;

static int open_library(void **state) {
    (void)state;
    return ingot_library_open(test_device, KERNELS_PATH, NULL, &library) != INGOT_OK;
}

static int close_library(void **state) {
    (void)state;
    ingot_library_close(library);
    return 0;
}

static void an_unknown_kernel_gets_the_nearest_names(void **state) {
    (void)state;
    ingot_kernel *kernel = NULL;
    const ingot_kernel_info *info = NULL;
    assert_refused(ingot_kernel_get(library, "multipy_add", NULL, &kernel), INGOT_ERROR_NOT_FOUND,
                   "multipy_add", "nearest: multiply_add");
    assert_refused(ingot_library_describe(library, "Visits", &info), INGOT_ERROR_NOT_FOUND,
                   "nearest: count_visits");
    ingot_library *missing = NULL;
    assert_refused(ingot_library_open(test_device, "no/such.metal", NULL, &missing),
                   INGOT_ERROR_NOT_FOUND, "no/such.metal");
}

static ingot_kernel *check_specialised(const ingot_constants *constants, float multiplier,
                                       float offset) {
    ingot_kernel *kernel = NULL;
    float *output = shared_alloc(2 * sizeof *output);
    assert_ok(ingot_kernel_get(library, "specialised", constants, &kernel));
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1),
                             INGOT_ARGS(ingot_buffer(output))));
    assert_ok(ingot_wait(test_queue));
    assert_true(output[0] == multiplier && output[1] == offset);
    return kernel;
}

static void function_constants_make_distinct_kernels(void **state) {
    (void)state;
    ingot_argument three = INGOT_VALUE(3U);
    ingot_kernel *first =
        check_specialised(INGOT_CONSTANTS(ingot_named("multiplier", three)), 3, -1);
    ingot_kernel *second = check_specialised(
        INGOT_CONSTANTS(ingot_at(5, INGOT_VALUE(0.0F)), ingot_at(0, three)), 3, 0);
    ingot_kernel *again = check_specialised(
        INGOT_CONSTANTS(ingot_at(0, three), ingot_named("elsewhere", INGOT_VALUE(true)),
                        ingot_at(99, three)),
        3, -1);
    assert_ptr_not_equal(first, second);
    assert_ptr_equal(first, again);
}

static void only_the_constants_that_a_kernel_uses_are_needed(void **state) {
    (void)state;
    ingot_kernel *kernel = NULL;
    assert_ok(ingot_kernel_get(library, "scale", NULL, &kernel));
    assert_refused(ingot_kernel_get(library, "specialised", NULL, &kernel), INGOT_ERROR_ARGUMENT,
                   "multiplier");
    assert_null(kernel);
    assert_refused(ingot_kernel_get(library, "specialised",
                                    INGOT_CONSTANTS(ingot_at(0, INGOT_VALUE(1.5F))), &kernel),
                   INGOT_ERROR_ARGUMENT, "multiplier", "f32");
    assert_refused(ingot_kernel_get(library, "specialised",
                                    INGOT_CONSTANTS(ingot_named("multiplyer", INGOT_VALUE(1U))),
                                    &kernel),
                   INGOT_ERROR_NOT_FOUND, "nearest: multiplier");
}

static void recorded_work_outlives_its_library(void **state) {
    (void)state;
    ingot_kernel *kernel = NULL;
    uint32_t *words = counting_words(100);
    assert_ok(ingot_kernel_get(library, "multiply_add", NULL, &kernel));
    assert_ok(ingot_dispatch(test_queue, kernel, ingot_threads(100, 1, 1),
                             INGOT_ARGS(ingot_buffer(words), INGOT_VALUE(2), INGOT_VALUE(1))));
    ingot_library_close(library);
    library = NULL;
    assert_ok(ingot_wait(test_queue));
    assert_words(words, 100, 2, 1);
}

enum { THREADS = 6, ROUNDS = 40, SLICE = 333 };

/* cmocka's assertions belong to the main thread, so a worker only counts. */
typedef struct worker {
    pthread_t thread;
    ingot_kernel *kernel;
    uint32_t *slice; /* of a buffer that all share */
    int failures;
} worker;

static void work_one_round(worker *self, ingot_queue *queue, uint32_t round) {
    enum { ORDER = 48 };
    double *own = NULL;
    if (ingot_alloc(test_device, sizeof *own * 2 * ORDER * ORDER, INGOT_SHARED, (void **)&own)) {
        self->failures++;
        return;
    }
    for (int index = 0; index < ORDER * ORDER; index++) {
        own[index] = round;
    }
    double *square = own + ((ptrdiff_t)ORDER * ORDER);
    ingot_matrix input = ingot_row_major(own, INGOT_F64, ORDER, ORDER);
    ingot_matrix output = ingot_row_major(square, INGOT_F64, ORDER, ORDER);
    self->failures +=
        ingot_dispatch(queue, self->kernel, ingot_threads(SLICE, 1, 1),
                       INGOT_ARGS(ingot_buffer(self->slice), INGOT_VALUE(1), INGOT_VALUE(1))) ||
        (round % 2 && ingot_commit(queue)) || ingot_gemm(queue, 1, input, input, 0, output, NULL) ||
        ingot_wait(queue);
    self->failures += square[(ORDER * ORDER) - 1] != ORDER * round * round;
    self->failures += self->slice[SLICE - 1] != (2 * round) + 1;
    for (int index = 0; index < SLICE; index++) {
        self->slice[index]++;
    }
    self->failures += ingot_free(test_device, own) != INGOT_OK;
}

static void *work(void *context) {
    worker *self = context;
    ingot_queue *queue = NULL;
    self->failures = ingot_kernel_get(library, "multiply_add", NULL, &self->kernel) ||
                     ingot_queue_create(test_device, &queue);
    for (uint32_t round = 0; round < ROUNDS && self->failures == 0; round++) {
        work_one_round(self, queue, round);
    }
    ingot_queue_destroy(queue);
    return NULL;
}

static void threads_share_a_device_a_library_and_a_buffer(void **state) {
    (void)state;
    const int64_t count = (int64_t)THREADS * SLICE;
    uint32_t *words = shared_alloc(count * (int64_t)sizeof *words);
    worker workers[THREADS];
    for (int64_t index = 0; index < THREADS; index++) {
        workers[index] = (worker){.slice = words + (index * SLICE)};
        assert_int_equal(pthread_create(&workers[index].thread, NULL, work, &workers[index]), 0);
    }
    for (int index = 0; index < THREADS; index++) {
        pthread_join(workers[index].thread, NULL);
    }
    for (int index = 0; index < THREADS; index++) {
        assert_int_equal(workers[index].failures, 0);
        assert_ptr_equal(workers[index].kernel, workers[0].kernel);
    }
    assert_words(words, count, 0, 2 * ROUNDS);
}

static void *wait_for_queue(void *status) {
    *(ingot_status *)status = ingot_wait(test_queue);
    return NULL;
}

static void a_queue_may_pass_from_thread_to_thread(void **state) {
    (void)state;
    uint32_t *words = counting_words(100);
    assert_ok(multiply_add(test_queue, words, 100, 2, 0));
    assert_ok(ingot_commit(test_queue));
    assert_ok(multiply_add(test_queue, words, 100, 1, 1));
    ingot_status status = INGOT_ERROR_DEVICE;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, wait_for_queue, &status), 0);
    pthread_join(thread, NULL);
    assert_int_equal(status, INGOT_OK);
    assert_words(words, 100, 2, 1);
}

#define WITH_LIBRARY(test) cmocka_unit_test_setup_teardown(test, open_library, close_library)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_LIBRARY(an_unknown_kernel_gets_the_nearest_names),
        WITH_LIBRARY(function_constants_make_distinct_kernels),
        WITH_LIBRARY(only_the_constants_that_a_kernel_uses_are_needed),
        WITH_LIBRARY(recorded_work_outlives_its_library),
        WITH_LIBRARY(threads_share_a_device_a_library_and_a_buffer),
        cmocka_unit_test(a_queue_may_pass_from_thread_to_thread),
    };
    return RUN_ON_DEVICE(tests);
}
