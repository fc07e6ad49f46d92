/* A cache that is damaged, open to others, crowded, or filled on another processor. */
#include "disk.h"
#include "playback.h"
#include "sample.h"
#include "wrap.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/processor_features.h"
#include "compiler/store/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 16, NOBODY = 65534 };

static bool is_another_processor;

WRAP(bool, processor_features, unsigned char features[PROCESSOR_FEATURE_BYTES]) {
    bool known = real_processor_features(features);
    features[0] ^= is_another_processor;
    return known;
}

static int64_t runs_for_sample(void) {
    int64_t before = playback.runs;
    assert_ok(sample_run());
    return playback.runs - before;
}

static void another_processor_gets_code_of_its_own(void **state) {
    (void)state;
    assert_ok(sample_compile_cold());
    is_another_processor = true;
    assert_true(runs_for_sample() > 0);
    assert_int_equal(runs_for_sample(), 0);
    is_another_processor = false;
    assert_int_equal(runs_for_sample(), 0);
}

typedef enum damage {
    EMPTIED,
    CUT_SHORT,
    ANOTHER_S,
    A_PIPE,
    A_LINK,
    OPEN_TO_OTHERS,
    OWNED_BY_ANOTHER,
    DAMAGE_COUNT
} damage;

static void damage_entry(void *kind, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "cache/%s", name);
    int failed = 0;
    switch (*(damage *)kind) {
    case EMPTIED:
    case CUT_SHORT:
        failed = truncate(path, *(damage *)kind == EMPTIED ? 0 : 100);
        break;
    case ANOTHER_S:
        failed = unlink(path) || link("other/00000000000000000000000000000001.entry", path);
        break;
    case A_PIPE:
        failed = unlink(path) || mkfifo(path, 0600);
        break;
    case A_LINK:
        failed = unlink(path) || symlink("../precious", path);
        break;
    case OPEN_TO_OTHERS:
        failed = chmod(path, 0666);
        break;
    default:
        failed = chown(path, NOBODY, NOBODY);
    }
    assert_int_equal(failed, 0);
}

static void an_entry_that_cannot_be_trusted_is_made_again(void **state) {
    (void)state;
    setenv("INGOT_CACHE_DIR", "other", 1);
    cache_write((digest){1, 0}, (slice){"other", 5});
    setenv("INGOT_CACHE_DIR", "cache", 1);
    write_file("precious", "mine");
    digest precious = file_digest("precious");
    folder_remove("cache");
    int64_t cold_runs = runs_for_sample();
    cache_remember();
    bool can_give_away = chown("other", NOBODY, NOBODY) == 0 && geteuid() != NOBODY;
    if (!can_give_away) {
        print_message("skipped in part: only root can give a file to another user\n");
    }
    for (damage kind = EMPTIED; kind < (can_give_away ? DAMAGE_COUNT : OWNED_BY_ANOTHER); kind++) {
        folder_list("cache", damage_entry, &kind);
        assert_int_equal(runs_for_sample(), cold_runs);
        assert_int_equal(runs_for_sample(), 0);
        assert_nothing_wrong_is_left();
    }
    digest after = file_digest("precious");
    assert_memory_equal(&after, &precious, sizeof after);
}

static void check_mode(void *context, const char *name) {
    (void)context;
    char path[PATH_MAX];
    struct stat facts;
    snprintf(path, sizeof path, "cache/%s", name);
    assert_int_equal(stat(path, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0600);
}

static void entries_are_private_in_a_folder_that_others_may_read(void **state) {
    (void)state;
    folder_remove("cache");
    mode_t mask = umask(0);
    assert_int_equal(mkdir("cache", 0755), 0);
    assert_ok(sample_run());
    umask(mask);
    assert_true(entry_count("cache") > 0);
    folder_list("cache", check_mode, NULL);
}

static void the_cache_may_be_deleted_at_any_time(void **state) {
    (void)state;
    ingot_library *library = open_file(SAMPLE_PATH, &sample_options);
    ingot_kernel *kernel = NULL;
    folder_remove("cache");
    assert_ok(sample_get(library, &kernel));
    assert_true(entry_count("cache") > 0);
    folder_remove("cache");
    sample_check(test_device, kernel);
    ingot_library_close(library);
}

/* It asserts nothing, since a child must not return to cmocka. */
static bool runs_seven(void) {
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    int32_t *out = NULL;
    bool ran = !ingot_library_open(test_device, "seven.metal", NULL, &library) &&
               !ingot_kernel_get(library, "seven", NULL, &kernel) &&
               !ingot_alloc(test_device, sizeof *out, INGOT_SHARED, (void **)&out) &&
               !ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1),
                               INGOT_ARGS(ingot_buffer(out))) &&
               !ingot_wait(test_queue);
    if (!ran) {
        fprintf(stderr, "%s\n", ingot_error_message());
    }
    ingot_library_close(library);
    return ran && *out == 7;
}

/* With the real clang, and from before there is a cache folder. */
static void sixteen_processes_compile_one_file(void **state) {
    (void)state;
    write_file("seven.metal", "kernel void seven(device int *out) { *out = 7; }");
    setenv("INGOT_CACHE_DIR", "deep/down/cache", 1);
    playback.on = false;
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            close(gate[1]);
            _exit(read(gate[0], &(char){0}, 1) == 0 && runs_seven() ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
    close(gate[0]);
    close(gate[1]);
    int successes = 0;
    for (int outcome = 0; wait(&outcome) > 0;) {
        successes += outcome == 0;
    }
    assert_int_equal(successes, PROCESSES);
    assert_int_equal(entry_count("deep/down/cache"), 2);
    assert_int_equal(entry_count(WORKSPACES), 0);
    clang_runs();
    assert_true(runs_seven());
    assert_int_equal(clang_runs(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_processor_gets_code_of_its_own),
        cmocka_unit_test(an_entry_that_cannot_be_trusted_is_made_again),
        cmocka_unit_test(entries_are_private_in_a_folder_that_others_may_read),
        cmocka_unit_test(the_cache_may_be_deleted_at_any_time),
        cmocka_unit_test(sixteen_processes_compile_one_file),
    };
    return RUN_WITH_SAMPLE(tests);
}
