/* Every allocation fails in turn, in the compiler. A failure that went unnoticed would show in what
 * clang is given, in the cache, or in the archive. */
#include "disk.h"
#include "playback.h"
#include "sample.h"
#include "shortage.h"

#include "base/folder.h"
#include "compiler/clang.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*current)(void);
static ingot_library *library;

static void run_and_compare(void) {
    current();
    if (!playback.is_complete) {
        cache_remember();
        playback.is_complete = true;
    }
    assert_nothing_wrong_is_left();
}

static void fail_each_of(void (*scenario)(void)) {
    current = scenario;
    playback.is_complete = false;
    fail_each_allocation(run_and_compare);
}

static void open_cold(void) {
    folder_remove("cache");
    PERSIST(ingot_library_open(test_device, SAMPLE_PATH, &sample_options, &library));
    assert_string_equal(ingot_library_kernel_name(library, 0), SAMPLE_KERNEL);
    ingot_library_close(library);
}

static void opening_source_survives(void **state) {
    (void)state;
    fail_each_of(open_cold);
}

static void open_and_run(void) {
    ingot_kernel *kernel = NULL;
    PERSIST(ingot_library_open(test_device, SAMPLE_PATH, &sample_options, &library));
    PERSIST(sample_get(library, &kernel));
    sample_check(test_device, kernel);
    ingot_library_close(library);
}

static void a_cached_library_survives(void **state) {
    (void)state;
    fail_each_of(open_and_run);
}

static void get_cold(ingot_device *device, ingot_kernel **kernel) {
    shortage_pause();
    assert_ok(ingot_library_open(device, SAMPLE_PATH, &sample_options, &library));
    shortage_resume();
    folder_remove("cache");
    PERSIST(sample_get(library, kernel));
}

static void compile_kernel(void) {
    ingot_kernel *kernel = NULL;
    get_cold(test_device, &kernel);
    sample_check(test_device, kernel);
    ingot_library_close(library);
}

static void compiling_a_kernel_survives(void **state) {
    (void)state;
    fail_each_of(compile_kernel);
}

static void write_archive(void) {
    static digest expected;
    ingot_compile_options options = {
        .size = sizeof options, .library = &sample_options, .targets = INGOT_TARGET_CUDA};
    folder_remove("cache");
    while (ran_short(ingot_compile(&(const char *){SAMPLE_PATH}, 1, &options, "out/a.ingot"))) {
        assert_int_equal(entry_count("out"), 0);
    }
    digest written = file_digest("out/a.ingot");
    expected = playback.is_complete ? expected : written;
    assert_memory_equal(&written, &expected, sizeof written);
    file_remove("out/a.ingot");
}

static void writing_an_archive_survives(void **state) {
    (void)state;
    assert_ok(folder_create("out"));
    fail_each_of(write_archive);
}

/* Each thread writes one word, and the buffer has room for one. */
static void check_overrun(void) {
    ingot_device *device = NULL;
    ingot_queue *queue = NULL;
    ingot_kernel *kernel = NULL;
    void *word = NULL;
    char *report = NULL;
    ingot_check_options check = {
        .size = sizeof check, .suppressions = &(const char *){"other"}, .suppression_count = 1};
    ingot_device_options options = {.size = sizeof options, .check = &check};
    folder_remove("cache");
    PERSIST(ingot_device_open_with("cpu", &options, &device));
    PERSIST(ingot_queue_create(device, &queue));
    PERSIST(ingot_library_open(device, "overrun.metal", NULL, &library));
    PERSIST(ingot_kernel_get(library, "overrun", NULL, &kernel));
    PERSIST(ingot_alloc(device, sizeof(int32_t), INGOT_SHARED, &word));
    ingot_status status = INGOT_OK;
    do {
        PERSIST(
            ingot_dispatch(queue, kernel, ingot_threads(2, 1, 1), INGOT_ARGS(ingot_buffer(word))));
        status = ingot_wait(queue);
    } while (status != INGOT_ERROR_CHECK && ran_short(status));
    assert_int_equal(status, INGOT_ERROR_CHECK);
    PERSIST(ingot_check_report(device, INGOT_REPORT_JSON, &report));
    assert_non_null(strstr(report, "\"kind\": \"out of bounds\""));
    assert_non_null(strstr(report, "\"file\": \"overrun.metal\", \"text\": \"out[id] = 1;\""));
    free(report);
    ingot_library_close(library);
    ingot_queue_destroy(queue);
    ingot_device_close(device);
}

static void a_checked_run_survives(void **state) {
    (void)state;
    write_file("overrun.metal",
               "kernel void overrun(device int *out, uint id [[thread_position_in_grid]]) {\n"
               "out[id] = 1;\n}\n");
    fail_each_of(check_overrun);
}

static void explain_error(void) {
    ingot_status status = INGOT_OK;
    do {
        status = open_text("kernel void k(device int *x) { x[0] = nowhere; }", &library);
    } while (status != INGOT_ERROR_COMPILE && ran_short(status));
    assert_refused(status, INGOT_ERROR_COMPILE, "nowhere");
}

static void an_error_in_the_source_is_still_told(void **state) {
    (void)state;
    fail_each_of(explain_error);
}

static void find_newest(void) {
    text path = {0};
    while (ran_short(clang_find(&path))) {
        text_free(&path);
    }
    assert_non_null(strstr(text_string(&path), "/newer/clang-20"));
    text_free(&path);
}

static void the_same_clang_is_found(void **state) {
    (void)state;
    assert_ok(folder_create("newer"));
    assert_int_equal(symlink("../tools/clang-19", "newer/clang-20"), 0);
    assert_int_equal(symlink("clang-19", "tools/clang"), 0);
    unsetenv("INGOT_CLANG");
    setenv("PATH", "tools:newer", 1);
    fail_each_allocation(find_newest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHORTAGE_TEST(opening_source_survives),
        SHORTAGE_TEST(a_cached_library_survives),
        SHORTAGE_TEST(compiling_a_kernel_survives),
        SHORTAGE_TEST(writing_an_archive_survives),
        SHORTAGE_TEST(a_checked_run_survives),
        SHORTAGE_TEST(an_error_in_the_source_is_still_told),
        SHORTAGE_TEST(the_same_clang_is_found),
    };
    return RUN_WITH_SAMPLE(tests);
}
