/* The disk fills up, or the process is killed, at each step of writing in turn. */
#include "disk.h"
#include "playback.h"
#include "sample.h"

#include "base/file.h"
#include "base/folder.h"
#include "compiler/store/cache.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NO_SPACE "No space left on device"

enum { HOUR = 60 * 60, MONTH = 30 * 24 * HOUR };

static void limit_disk(int64_t steps, int error, const char *part) {
    disk = (disk_state){.part = part,
                        .is_limited = true,
                        .limit = steps,
                        .error = error,
                        .has_no_unnamed_files = disk.has_no_unnamed_files};
}

/* Gives whether any step was refused. */
static bool lift_limit(void) {
    disk.is_limited = false;
    return disk.steps > disk.limit;
}

static bool holds(const char *path, const char *expected) {
    text contents = {0};
    assert_ok(file_read(path, SIZE_MAX / 2, &contents));
    bool same = strcmp(text_string(&contents), expected) == 0;
    text_free(&contents);
    return same;
}

static ingot_status write_matrix(void) {
    array values = {record_of_scalars(INGOT_F64, 1), 2, {1, 3}, (double[]){1, 2, 3}, NULL};
    return array_write(&(array_output){"out/file.csv", &values}, 1);
}

static ingot_status write_archive(void) {
    ingot_compile_options options = {
        .size = sizeof options, .library = &sample_options, .targets = INGOT_TARGET_CUDA};
    return ingot_compile(&(const char *){SAMPLE_PATH}, 1, &options, "out/file.csv");
}

static void fill_disk_under(ingot_status (*write_output)(void)) {
    for (int named = 0; named <= 1; named++) {
        disk.has_no_unnamed_files = named;
        write_file("out/file.csv", "old");
        int64_t steps = 0;
        for (ingot_status status = INGOT_ERROR_IO; status != INGOT_OK; steps++) {
            assert_true(holds("out/file.csv", "old"));
            limit_disk(steps, ENOSPC, "out/");
            status = write_output();
            lift_limit();
            if (status != INGOT_OK) {
                assert_refused(status, INGOT_ERROR_IO, "out/file.csv", NO_SPACE);
            }
            assert_int_equal(entry_count("out"), 1);
        }
        assert_true(steps > 3 && !holds("out/file.csv", "old"));
    }
    disk.has_no_unnamed_files = false;
}

static void a_full_disk_leaves_an_output_as_it_was(void **state) {
    (void)state;
    fill_disk_under(write_matrix);
    assert_true(holds("out/file.csv", "1,2,3\n"));
    fill_disk_under(write_archive);
}

static void compile_undisturbed(void) {
    playback.is_complete = false;
    assert_ok(sample_compile_cold());
    cache_remember();
    playback.is_complete = true;
}

static void a_full_temporary_folder_is_an_error_that_says_so(void **state) {
    (void)state;
    compile_undisturbed();
    int64_t steps = 0;
    for (ingot_status status = INGOT_ERROR_IO; status != INGOT_OK; steps++) {
        limit_disk(steps, ENOSPC, WORKSPACES);
        status = sample_compile_cold();
        lift_limit();
        if (status != INGOT_OK) {
            assert_refused(status, INGOT_ERROR_IO, WORKSPACES, NO_SPACE);
        }
        assert_nothing_wrong_is_left();
    }
    assert_true(steps > 20);
}

/* Root may write anywhere, so permissions alone would show nothing. */
static void a_full_or_read_only_cache_costs_only_time(void **state) {
    (void)state;
    compile_undisturbed();
    static const int errors[] = {ENOSPC, EROFS};
    for (int i = 0; i < COUNT_OF(errors); i++) {
        disk.has_no_unnamed_files = i;
        int64_t steps = 0;
        do {
            limit_disk(steps++, errors[i], "/cache");
            assert_ok(sample_compile_cold());
            assert_nothing_wrong_is_left();
        } while (lift_limit());
        assert_true(steps > 6);
    }
    disk.has_no_unnamed_files = false;
}

/* Gives whether the child was killed before its work ended. */
static bool kill_after(int64_t steps, const char *part, ingot_status (*work)(void)) {
    pid_t child = fork();
    if (child == 0) {
        playback.on = false;
        playback.is_complete = false;
        limit_disk(steps, 0, part);
        _exit(work());
    }
    int outcome = 0;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(outcome == 0 || (WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL));
    return outcome != 0;
}

static void set_age(const char *path, time_t seconds) {
    struct timespec then = {.tv_sec = time(NULL) - seconds};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static void age_entry(void *folder, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", (const char *)folder, name);
    set_age(path, HOUR);
}

static bool can_hold_unnamed_files(const char *folder) {
    int descriptor = open(folder, O_TMPFILE | O_WRONLY, 0600);
    return descriptor >= 0 && close(descriptor) == 0;
}

static void a_killed_writer_leaves_an_output_as_it_was(void **state) {
    (void)state;
    write_file("out/file.csv", "old");
    for (int64_t steps = 0; steps < 3 && can_hold_unnamed_files("out"); steps++) {
        assert_true(kill_after(steps, "out/", write_matrix));
        assert_true(holds("out/file.csv", "old"));
        assert_int_equal(entry_count("out"), 1);
    }
    disk.has_no_unnamed_files = true;
    int64_t kills = 0;
    while (kill_after(kills, "out/", write_matrix)) {
        assert_true(holds("out/file.csv", "old"));
        assert_int_equal(entry_count("out"), 1 + ++kills);
    }
    assert_true(kills > 0 && holds("out/file.csv", "1,2,3\n"));
    folder_list("out", age_entry, "out");
    assert_ok(write_matrix());
    assert_int_equal(entry_count("out"), 1);
    disk.has_no_unnamed_files = false;
}

static ingot_status write_entry(void) {
    cache_write((digest){1, 1}, (slice){"new", 3});
    return INGOT_OK;
}

static void a_killed_writer_leaves_the_cache_whole(void **state) {
    (void)state;
    folder_remove("cache");
    for (int named = 0; named <= 1; named++) {
        disk.has_no_unnamed_files = named;
        cache_write((digest){1, 1}, (slice){"old", 3});
        bool killed = true;
        for (int64_t steps = 0; killed; steps++) {
            text found = {0};
            killed = kill_after(steps, "/cache", write_entry);
            assert_true(cache_read((digest){1, 1}, &found));
            assert_string_equal(found.data, killed ? "old" : "new");
            text_free(&found);
        }
    }
    assert_true(entry_count("cache") > 1);
    folder_list("cache", age_entry, "cache");
    cache_trim(INT64_MAX);
    assert_int_equal(entry_count("cache"), 1);
    disk.has_no_unnamed_files = false;
}

static void a_killed_compiler_s_workspace_is_cleared_by_a_later_one(void **state) {
    (void)state;
    compile_undisturbed();
    assert_true(kill_after(20, WORKSPACES, sample_compile_cold));
    assert_ok(sample_compile_cold());
    assert_int_equal(entry_count(WORKSPACES), 1);

    char running[PATH_MAX];
    snprintf(running, sizeof running, WORKSPACES "/" TEMPORARY_PREFIX "%ld-abcdef", (long)getpid());
    assert_ok(folder_create(running));
    assert_ok(folder_create(WORKSPACES "/" TEMPORARY_PREFIX "notes"));
    folder_list(WORKSPACES, age_entry, WORKSPACES);
    assert_ok(sample_compile_cold());
    assert_true(entry_count(WORKSPACES) == 2 && file_look(running, &(file_facts){0}));

    /* By now its number has surely gone to another process. */
    set_age(running, MONTH);
    set_age(WORKSPACES "/" TEMPORARY_PREFIX "notes", MONTH);
    assert_ok(sample_compile_cold());
    assert_int_equal(rmdir(WORKSPACES "/" TEMPORARY_PREFIX "notes"), 0);
    assert_int_equal(entry_count(WORKSPACES), 0);
}

static void an_output_may_have_the_longest_name(void **state) {
    (void)state;
    char name[NAME_MAX + 1] = "";
    memset(name, 'n', NAME_MAX);
    write_file(name, "whole");
    assert_true(holds(name, "whole"));
}

/* It comes last, since a trace stays on. */
static void a_full_disk_leaves_a_trace_well_formed(void **state) {
    (void)state;
    ingot_device *device = NULL;
    setenv("INGOT_TRACE", "trace.json", 1);
    limit_disk(1, ENOSPC, "trace.json");
    assert_refused(ingot_device_open("cpu", &device), INGOT_ERROR_IO, "trace.json", NO_SPACE);
    limit_disk(5, ENOSPC, "trace.json");
    assert_ok(ingot_device_open("cpu", &device));
    ingot_device_close(device);
    char *byte = shared_alloc(1);
    for (uint8_t value = 1; value <= 3; value++) {
        assert_ok(ingot_fill(test_queue, byte, value, 1));
        assert_ok(ingot_wait(test_queue));
    }
    assert_true(lift_limit() && *byte == 3);
    text trace = {0};
    assert_ok(file_read("trace.json", SIZE_MAX / 2, &trace));
    assert_string_equal(strstr(text_string(&trace), "\"name\":\"fill\""),
                        "\"name\":\"fill\",\"args\":{\"detail\":\"1 bytes\"}}]\n");
    text_free(&trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_disk_leaves_an_output_as_it_was),
        cmocka_unit_test(a_full_temporary_folder_is_an_error_that_says_so),
        cmocka_unit_test(a_full_or_read_only_cache_costs_only_time),
        cmocka_unit_test(a_killed_writer_leaves_an_output_as_it_was),
        cmocka_unit_test(a_killed_writer_leaves_the_cache_whole),
        cmocka_unit_test(a_killed_compiler_s_workspace_is_cleared_by_a_later_one),
        cmocka_unit_test(an_output_may_have_the_longest_name),
        cmocka_unit_test(a_full_disk_leaves_a_trace_well_formed),
    };
    return RUN_WITH_SAMPLE(tests);
}
