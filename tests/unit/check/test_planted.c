/* Kernels with one planted bug each, and their corrected twins: see planted.metal. */
#include "base/file.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 128, GROUP = 64, MOST_MARKS = 4 };

typedef struct expectation {
    char kernel[64];
    char kind[64];
    int64_t lines[MOST_MARKS];
    int line_count;
} expectation;

static ingot_device *device;
static ingot_queue *queue;
static int64_t findings_seen;

static void *new_buffer(int64_t bytes) {
    void *buffer = NULL;
    assert_ok(ingot_alloc(device, bytes, INGOT_SHARED, &buffer));
    return buffer;
}

static ingot_status run(ingot_library *library, const char *name, bool bug) {
    ingot_kernel *kernel = NULL;
    ingot_texture *image = NULL;
    ingot_texture_options shape = {
        .size = sizeof shape, .format = INGOT_R32_FLOAT, .width = 16, .height = 8};
    assert_ok(ingot_kernel_get(library, name, NULL, &kernel));
    assert_ok(ingot_texture_create(device, &shape, &image));
    assert_ok(ingot_dispatch(queue, kernel,
                             ingot_group_size(ingot_threads(THREADS, 1, 1), GROUP, 1, 1),
                             INGOT_ARGS(ingot_buffer(new_buffer(THREADS * sizeof(float))),
                                        ingot_buffer(new_buffer(THREADS * sizeof(float))),
                                        ingot_buffer(new_buffer(4 * sizeof(uint32_t))),
                                        ingot_threadgroup_memory(GROUP * sizeof(float)),
                                        ingot_texture_argument(image), INGOT_VALUE(bug))));
    ingot_texture_destroy(image);
    return ingot_wait(queue);
}

static void fail_with_report(const expectation *expected, const char *complaint) {
    char *report = NULL;
    assert_ok(ingot_check_report(device, INGOT_REPORT_TEXT, &report));
    const char *own = strstr(report, expected->kernel);
    fail_msg("%s: %s\n%s", expected->kernel, complaint, own ? own : "");
}

/* Each finding is of the kind and on marked lines alone, and each marked line is named. */
static void check_findings(const expectation *expected, bool is_warning) {
    unsigned named = 0;
    for (const ingot_finding *found; (found = ingot_check_finding(device, findings_seen));
         findings_seen++) {
        if (strncmp(found->kind, expected->kind, strlen(found->kind)) != 0 ||
            found->is_error == is_warning) {
            fail_with_report(expected, "a finding is of the wrong kind");
        }
        for (int64_t i = 0; i < found->step_count; i++) {
            unsigned marks = 0;
            for (int j = 0; j < expected->line_count; j++) {
                marks |= (unsigned)(expected->lines[j] == found->steps[i]->line) << j;
            }
            if (!marks || !strstr(found->steps[i]->text, "// finds: ")) {
                fail_with_report(expected, "a finding is at the wrong line");
            }
            named |= marks;
        }
    }
    if (named != (1U << expected->line_count) - 1) {
        fail_with_report(expected, "a marked line was not named");
    }
}

static void check_kernel(ingot_library *library, const expectation *expected) {
    assert_true(expected->line_count > 0);
    if (run(library, expected->kernel, false) != INGOT_OK ||
        ingot_check_finding(device, findings_seen)) {
        fail_with_report(expected, ingot_error_message());
    }
    bool is_warning = strstr(expected->kind, "warning") || strstr(expected->kind, "lockstep");
    ingot_status status = run(library, expected->kernel, true);
    check_findings(expected, is_warning);
    assert_int_equal(status, is_warning ? INGOT_OK : INGOT_ERROR_CHECK);
}

/* A kernel's marks are those since the end of the kernel before it, so that helpers' count. */
static void check_file(const char *path, int kernel_count) {
    text source = {0};
    ingot_library *library = NULL;
    while (ingot_check_finding(device, findings_seen)) {
        findings_seen++;
    }
    assert_ok(file_read(path, 1 << 20, &source));
    assert_ok(ingot_library_open(device, path, NULL, &library));
    expectation expected = {0};
    char *rest = source.data;
    for (int64_t number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        const char *mark = strstr(line, "// finds: ");
        if (mark && expected.line_count < MOST_MARKS) {
            snprintf(expected.kind, sizeof expected.kind, "%s", mark + strlen("// finds: "));
            expected.lines[expected.line_count++] = number;
        }
        if (sscanf(line, "PLANTED(%63[^)]", expected.kernel) != 1 && *expected.kernel &&
            strcmp(line, "}") == 0) {
            check_kernel(library, &expected);
            expected = (expectation){0};
            kernel_count--;
        }
    }
    assert_int_equal(kernel_count, 0);
    ingot_library_close(library);
    text_free(&source);
}

static void overruns(void **state) {
    (void)state;
    check_file("tests/unit/check/bounds.metal", 19);
}

static void races(void **state) {
    (void)state;
    check_file("tests/unit/check/races.metal", 17);
}

static void barriers_uninitialised_reads_and_timeouts(void **state) {
    (void)state;
    check_file("tests/unit/check/flow.metal", 14);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overruns),
        cmocka_unit_test(races),
        cmocka_unit_test(barriers_uninitialised_reads_and_timeouts),
    };
    ingot_check_options check = {.size = sizeof check, .time_limit = 1};
    ingot_device_options options = {.size = sizeof options, .check = &check};
    assert_ok(ingot_device_open_with(NULL, &options, &device));
    assert_ok(ingot_queue_create(device, &queue));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ingot_queue_destroy(queue);
    ingot_device_close(device);
    return failures;
}
