/* A kernel faults on an NVIDIA GPU. That loses the GPU to the process, so the first test makes the
 * fault, and the others look at what is left. */
#include "conformance/runtime/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77, WORDS = 1 << 20, PATIENCE_SECONDS = 30 };

#define LOST "the GPU is lost"

static uint32_t *words;
static ingot_queue *bystander;

static void keep_status(void *kept, ingot_status status) {
    *(ingot_status *)kept = status;
}

static void the_wait_names_the_kernel_and_nothing_hangs(void **state) {
    (void)state;
    ingot_kernel *overrun =
        kernel_from_source("kernel void overrun(device uint *x) { x[1ul << 45] = 1; }", "overrun");
    static ingot_status notified;
    ingot_event *event = NULL;
    words = counting_words(WORDS);
    assert_ok(ingot_event_create(&event));
    assert_ok(ingot_queue_create(test_device, &bystander));
    assert_ok(multiply_add(test_queue, words, WORDS, 1, 0));
    assert_ok(ingot_commit(test_queue));
    assert_ok(ingot_dispatch(test_queue, overrun, ingot_threads(1, 1, 1),
                             INGOT_ARGS(ingot_buffer(words))));
    assert_ok(ingot_commit(test_queue));
    assert_ok(ingot_fill(test_queue, words, 0, 4));
    assert_ok(ingot_signal(test_queue, event, 1));
    assert_ok(ingot_notify(test_queue, keep_status, &notified));
    assert_refused(ingot_wait_for(test_queue, PATIENCE_SECONDS), INGOT_ERROR_DEVICE, LOST,
                   "overrun");
    print_message("%s\n", ingot_error_message());
    assert_int_equal(ingot_event_value(event), 1);
    assert_int_equal(notified, INGOT_ERROR_DEVICE);
    ingot_event_destroy(event);
}

static void later_work_fails_and_is_not_blamed(void **state) {
    (void)state;
    assert_ok(multiply_add(bystander, words, WORDS, 2, 0));
    assert_refused(ingot_wait(bystander), INGOT_ERROR_DEVICE, LOST);
    assert_null(strstr(ingot_error_message(), "multiply_add"));
    assert_ok(ingot_fill(test_queue, words, 0, 4));
    assert_refused(ingot_wait(test_queue), INGOT_ERROR_DEVICE, LOST);
}

static void the_device_says_that_it_is_lost(void **state) {
    (void)state;
    void *pointer = NULL;
    ingot_queue *queue = NULL;
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    ingot_device *again = NULL;
    const ingot_status lost = INGOT_ERROR_DEVICE;
    assert_refused(ingot_device_memory(test_device, NULL, NULL), lost, LOST);
    assert_refused(ingot_alloc(test_device, 4, INGOT_SHARED, &pointer), lost, LOST);
    assert_refused(ingot_alloc(test_device, WORDS, INGOT_PRIVATE, &pointer), lost, LOST);
    assert_refused(ingot_alloc(test_device, 4, INGOT_COHERENT, &pointer), lost, LOST);
    assert_refused(ingot_queue_create(test_device, &queue), lost, LOST);
    assert_ok(ingot_library_open(test_device, KERNELS_PATH, NULL, &library));
    assert_refused(ingot_kernel_get(library, "multiply_add", NULL, &kernel), lost, LOST);
    ingot_library_close(library);
    assert_refused(ingot_device_open(NULL, &again), lost, LOST);
}

static void the_host_keeps_its_bytes_and_can_clear_up(void **state) {
    (void)state;
    assert_words(words, WORDS, 1, 0);
    assert_ok(ingot_free(test_device, words));
    ingot_queue_destroy(bystander);
    ingot_device *cpu = NULL;
    assert_ok(ingot_device_open("cpu", &cpu));
    ingot_device_close(cpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wait_names_the_kernel_and_nothing_hangs),
        cmocka_unit_test(later_work_fails_and_is_not_blamed),
        cmocka_unit_test(the_device_says_that_it_is_lost),
        cmocka_unit_test(the_host_keeps_its_bytes_and_can_clear_up),
    };
    const char *device = getenv("INGOT_DEVICE");
    if (!device || strncmp(device, "cuda", strlen("cuda")) != 0 || !getenv("INGOT_TEST_FAULTS")) {
        fprintf(stderr, "skipped: it needs INGOT_DEVICE=cuda and INGOT_TEST_FAULTS=1\n");
        return EXIT_SKIPPED;
    }
    return RUN_ON_DEVICE(tests);
}
