/* Statuses, messages, and what the library promises never to do. */
#include "conformance/runtime/fixture.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { STANDARD_SIGNALS = 32 };

static struct sigaction actions_at_start[STANDARD_SIGNALS];

static void each_status_has_its_name(void **state) {
    (void)state;
#define CHECK_NAME(constant, value, name) assert_string_equal(ingot_status_name(constant), name);
    INGOT_STATUSES(CHECK_NAME)
#undef CHECK_NAME
    assert_non_null(ingot_status_name((ingot_status)1000));
    assert_string_equal(ingot_version(), INGOT_VERSION);
}

static void null_is_refused_by_name(void **state) {
    (void)state;
    void *pointer = NULL;
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    ingot_grid grid = ingot_threads(1, 1, 1);
    const ingot_status bad = INGOT_ERROR_ARGUMENT;
    assert_refused(ingot_device_open(NULL, NULL), bad, "device is NULL");
    assert_refused(ingot_device_memory(NULL, NULL, NULL), bad, "device is NULL");
    assert_refused(ingot_alloc(NULL, 1, INGOT_SHARED, &pointer), bad, "device is NULL");
    assert_refused(ingot_alloc(test_device, 1, INGOT_SHARED, NULL), bad, "pointer is NULL");
    assert_refused(ingot_wrap(test_device, NULL, 1, INGOT_READ_ONLY), bad, "pointer is NULL");
    assert_refused(ingot_device_address(test_device, &pointer, NULL), bad, "address is NULL");
    assert_refused(ingot_library_open(test_device, NULL, NULL, &library), bad, "path is NULL");
    assert_refused(ingot_kernel_get(NULL, "scale", NULL, &kernel), bad, "library is NULL");
    assert_refused(ingot_queue_create(test_device, NULL), bad, "queue is NULL");
    assert_refused(ingot_commit(NULL), bad, "queue is NULL");
    assert_refused(ingot_wait(NULL), bad, "queue is NULL");
    assert_refused(ingot_fill(NULL, pointer, 0, 0), bad, "queue is NULL");
    assert_refused(ingot_dispatch(test_queue, NULL, grid, NULL, 0), bad, "kernel is NULL");
    assert_refused(ingot_timer_start(test_queue, NULL), bad, "timer is NULL");
    assert_refused(ingot_copy_to_texture(test_queue, NULL, pointer, 0), bad, "texture is NULL");

    ingot_device_close(NULL);
    ingot_library_close(NULL);
    ingot_queue_destroy(NULL);
    ingot_texture_destroy(NULL);
    ingot_timer_destroy(NULL);
    assert_ok(ingot_free(test_device, NULL));
}

static void devices_are_listed_and_opened_by_name(void **state) {
    (void)state;
    const ingot_device_info *last = NULL;
    for (int64_t index = 0; ingot_device_list(index); index++) {
        last = ingot_device_list(index);
        ingot_device *device = NULL;
        if (last->unavailable) {
            assert_int_not_equal(ingot_device_open(last->name, &device), INGOT_OK);
            assert_non_null(strstr(ingot_error_message(), last->unavailable));
            assert_null(device);
        } else {
            assert_ok(ingot_device_open(last->name, &device));
            assert_ptr_equal(ingot_device_describe(device), last);
            assert_non_null(last->description);
            ingot_device_close(device);
        }
    }
    assert_non_null(last);
    assert_null(ingot_device_list(-1));
    ingot_device *device = NULL;
    assert_refused(ingot_device_open("abacus", &device), INGOT_ERROR_NO_DEVICE, "abacus", "cpu");
}

static void options_may_be_older_or_newer(void **state) {
    (void)state;
    ingot_device *device = NULL;
    ingot_device_options older = {.size = offsetof(ingot_device_options, workspace_limit),
                                  .workspace_limit = -1};
    assert_ok(ingot_device_open_with("cpu", &older, &device));
    ingot_device_close(device);

    struct {
        ingot_device_options known;
        int64_t later;
    } newer = {.known.size = sizeof newer};
    assert_ok(ingot_device_open_with("cpu", &newer.known, &device));
    ingot_device_close(device);
    newer.later = 1;
    assert_refused(ingot_device_open_with("cpu", &newer.known, &device), INGOT_ERROR_UNSUPPORTED,
                   INGOT_VERSION);

    assert_refused(ingot_device_open_with("cpu", &(ingot_device_options){0}, &device),
                   INGOT_ERROR_ARGUMENT, "size");
    ingot_device_options negative = {.size = sizeof negative, .threads = -3};
    assert_refused(ingot_device_open_with("cpu", &negative, &device), INGOT_ERROR_ARGUMENT, "-3");
    ingot_device_options tiny = {.size = sizeof tiny, .workspace_limit = 4321};
    assert_refused(ingot_device_open_with("cpu", &tiny, &device), INGOT_ERROR_ARGUMENT, "4321");
}

static void *fail_differently(void *named_its_own) {
    void *pointer = NULL;
    bool began_empty = *ingot_error_message() == '\0';
    ingot_alloc(test_device, -222, INGOT_SHARED, &pointer);
    *(bool *)named_its_own = began_empty && strstr(ingot_error_message(), "-222");
    return NULL;
}

static void each_thread_has_its_own_message(void **state) {
    (void)state;
    void *pointer = NULL;
    assert_refused(ingot_alloc(test_device, -111, INGOT_SHARED, &pointer), INGOT_ERROR_ARGUMENT,
                   "-111");
    bool named_its_own = false;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fail_differently, &named_its_own), 0);
    pthread_join(thread, NULL);
    assert_true(named_its_own);
    assert_non_null(strstr(ingot_error_message(), "-111"));
}

static void a_refused_command_changes_nothing(void **state) {
    (void)state;
    enum { COUNT = 1000 };
    uint32_t *words = counting_words(COUNT);
    assert_ok(multiply_add(test_queue, words, COUNT, 2, 0));
    assert_refused(
        ingot_dispatch(test_queue, kernel_named("multiply_add"), ingot_threads(COUNT, 1, 1),
                       INGOT_ARGS(ingot_buffer(words), INGOT_VALUE(7U), INGOT_VALUE(1.0))),
        INGOT_ERROR_ARGUMENT, "term");
    assert_refused(ingot_fill(test_queue, words, 0, (COUNT * sizeof *words) + 1),
                   INGOT_ERROR_ARGUMENT, "4001", "4000");
    assert_ok(multiply_add(test_queue, words, COUNT, 1, 5));
    assert_ok(ingot_wait(test_queue));
    assert_words(words, COUNT, 2, 5);
}

/* Work of each kind, some of which fails. It asserts nothing, since that would print. */
static int count_failures_of_mixed_work(ingot_kernel *kernel, uint32_t *words, float *matrix) {
    static const char broken[] = "kernel void broken(device int *x) { x[0] = undeclared; }";
    ingot_library *library = NULL;
    ingot_kernel *never = NULL;
    int failures = ingot_library_open_memory(test_device, NULL, broken, sizeof broken - 1, NULL,
                                             &library) != INGOT_OK ||
                   ingot_kernel_get(library, "broken", NULL, &never) != INGOT_OK;
    ingot_library_close(library);
    failures += ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1),
                               INGOT_ARGS(ingot_buffer(words), INGOT_VALUE(1U), INGOT_VALUE(1U))) !=
                INGOT_OK;
    ingot_matrix zeros = ingot_row_major(matrix, INGOT_F32, 4, 4);
    failures += ingot_cholesky(test_queue, INGOT_LOWER, zeros, zeros, NULL, NULL) != INGOT_OK;
    failures += ingot_commit(test_queue) != INGOT_OK;
    return failures + (ingot_wait(test_queue) != INGOT_OK);
}

static void the_library_prints_nothing(void **state) {
    (void)state;
    ingot_kernel *kernel = kernel_named("multiply_add");
    uint32_t *words = counting_words(1);
    float *matrix = shared_alloc(16 * sizeof *matrix);
    int capture = open(scratch_write("printed", ""), O_WRONLY);
    int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    assert_true(capture >= 0 && saved[0] >= 0 && saved[1] >= 0);
    fflush(NULL);
    dup2(capture, STDOUT_FILENO);
    dup2(capture, STDERR_FILENO);
    int failures = count_failures_of_mixed_work(kernel, words, matrix);
    fflush(NULL);
    dup2(saved[0], STDOUT_FILENO);
    dup2(saved[1], STDERR_FILENO);
    close(capture);
    close(saved[0]);
    close(saved[1]);
    assert_int_equal(failures, 2);
    assert_file_holds("printed", "");
}

/* cmocka has handlers of its own while a test runs, and puts the earlier ones back, so main() makes
 * this check before any. */
static bool signal_actions_are_as_at_start(void) {
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        if (action.sa_handler != actions_at_start[number].sa_handler) {
            return false;
        }
    }
    return true;
}

static bool work_left_signals_alone;

static void no_signal_handler_is_installed(void **state) {
    (void)state;
    assert_true(work_left_signals_alone);
}

int main(void) {
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        sigaction(number, NULL, &actions_at_start[number]);
    }
    open_test_device();
    count_failures_of_mixed_work(kernel_named("multiply_add"), counting_words(1 << 20),
                                 shared_alloc(16 * sizeof(float)));
    work_left_signals_alone = signal_actions_are_as_at_start();

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_status_has_its_name),
        cmocka_unit_test(null_is_refused_by_name),
        cmocka_unit_test(devices_are_listed_and_opened_by_name),
        cmocka_unit_test(options_may_be_older_or_newer),
        cmocka_unit_test(each_thread_has_its_own_message),
        cmocka_unit_test(a_refused_command_changes_nothing),
        cmocka_unit_test(the_library_prints_nothing),
        cmocka_unit_test(no_signal_handler_is_installed),
    };
    return close_test_device(cmocka_run_group_tests(tests, NULL, NULL));
}
