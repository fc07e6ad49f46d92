/* Which kernels a lost device's error names, on a back end that runs nothing and can be lost. */
#include "runtime/device.h"
#include "runtime/queue.h"
#include "runtime/recording.h"
#include "support/test.h"

static ingot_device *device;
static ingot_queue *queue;
static backend table;
static int healthy_batches;

static void submit_nothing(void *native, command_batch *batch, bool awaited) {
    (void)native;
    (void)batch;
    (void)awaited;
}

static bool complete_or_lose(void *native, command_batch *batch, bool block) {
    (void)native;
    if (block && healthy_batches-- <= 0) {
        batch->lost = true;
        failure_keep(&batch->failed, FAIL(INGOT_ERROR_DEVICE, "lost"));
    }
    return block;
}

static int open_device(void **state) {
    (void)state;
    assert_ok(ingot_device_open("cpu", &device));
    table = *device->backend;
    table.submit = submit_nothing;
    table.complete = complete_or_lose;
    device->backend = &table;
    healthy_batches = 0;
    return ingot_queue_create(device, &queue);
}

static int close_device(void **state) {
    (void)state;
    ingot_queue_destroy(queue);
    ingot_device_close(device);
    return 0;
}

static void record_kernel(const char *name) {
    recording record;
    assert_ok(recording_begin(queue, &record));
    command work = {.kind = COMMAND_DISPATCH, .dispatch.name = name};
    assert_ok(recording_end(&record, recording_add(&record, &work)));
}

static void assert_wait_says(const char *message) {
    assert_int_equal(ingot_wait(queue), INGOT_ERROR_DEVICE);
    assert_string_equal(ingot_error_message(), message);
}

static void the_kernels_of_unfinished_commits_are_named_once(void **state) {
    (void)state;
    ingot_sequence *sequence = NULL;
    assert_ok(ingot_sequence_begin(queue));
    record_kernel("replayed");
    assert_ok(ingot_sequence_end(queue, &sequence));
    healthy_batches = 1;
    record_kernel("finished");
    assert_ok(ingot_commit(queue));
    record_kernel("first");
    assert_ok(ingot_commit(queue));
    assert_ok(ingot_replay(queue, sequence));
    record_kernel("first");
    assert_wait_says("lost; this queue was running first, replayed");
    ingot_sequence_destroy(sequence);

    record_kernel("later");
    assert_wait_says("lost");
}

static void a_kernel_behind_a_pause_is_not_named(void **state) {
    (void)state;
    ingot_event *event = NULL;
    assert_ok(ingot_event_create(&event));
    record_kernel("started");
    assert_ok(ingot_signal(queue, event, 1));
    assert_ok(ingot_await(queue, event, 1));
    record_kernel("held");
    assert_wait_says("lost; this queue was running started");
    ingot_event_destroy(event);
}

static void a_long_list_is_cut_short(void **state) {
    (void)state;
    static const char names[][2] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "a"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        record_kernel(names[i]);
    }
    assert_wait_says("lost; this queue was running a, b, c, d, e, f, g, h and others");
}

#define ON_DEVICE(test) cmocka_unit_test_setup_teardown(test, open_device, close_device)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_DEVICE(the_kernels_of_unfinished_commits_are_named_once),
        ON_DEVICE(a_kernel_behind_a_pause_is_not_named),
        ON_DEVICE(a_long_list_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
