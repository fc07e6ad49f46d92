/* A clang that crashes, writes nothing or hangs. */
#include "playback.h"
#include "sample.h"

#include "base/file.h"
#include "base/folder.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CRASH "ulimit -c 0; kill -SEGV $$"

static void impersonate(int64_t run, const char *script) {
    static char path[PATH_MAX];
    text contents = {0};
    text_format(&contents, "#!/bin/sh\n%s\n", script);
    write_file("tools/impostor", text_string(&contents));
    text_free(&contents);
    assert_true(realpath("tools/impostor", path) && chmod(path, 0700) == 0);
    playback.impostor = path;
    playback.impostor_run = playback.runs + run;
}

static void spoil_each_run(const char *script, const char *phrase) {
    int64_t first = playback.runs;
    assert_ok(sample_compile_cold());
    cache_remember();
    /* The last is the linker's, for which there is another. */
    for (int64_t run = playback.runs - first - 2; run >= 0; run--) {
        impersonate(run, script);
        assert_refused(sample_compile_cold(), INGOT_ERROR_COMPILE, "clang-19", phrase);
        assert_nothing_wrong_is_left();
        assert_ok(sample_run());
    }
}

static void a_crash_of_any_run_is_an_error_and_is_not_remembered(void **state) {
    (void)state;
    spoil_each_run(CRASH, "crashed with signal 11");
    spoil_each_run("echo 'No space left on device'; exit 74", "No space left on device");
    spoil_each_run("exit 0", "wrote no");
}

static ingot_status compile_pair(void) {
    ingot_compile_options options = {.size = sizeof options, .targets = INGOT_TARGET_CUDA};
    folder_remove("cache");
    return ingot_compile(&(const char *){"pair.metal"}, 1, &options, "pair.ingot");
}

/* With SIGCHLD ignored no exit code is seen, and the workspace holds the first kernel's files. */
static void an_unseen_crash_never_gives_a_kernel_another_s_code(void **state) {
    (void)state;
    write_file("pair.metal", "kernel void one(device int *out) { *out = 1; }\n"
                             "kernel void two(device int *out) { *out = 2; }\n");
    assert_ok(compile_pair());
    digest expected = file_digest("pair.ingot");
    int64_t first = playback.runs;
    assert_ok(compile_pair());
    int64_t runs = playback.runs - first;
    signal(SIGCHLD, SIG_IGN);
    for (int64_t run = runs - 2; run < runs; run++) {
        impersonate(run, CRASH);
        assert_ok(compile_pair());
        digest written = file_digest("pair.ingot");
        assert_memory_equal(&written, &expected, sizeof written);
    }
    signal(SIGCHLD, SIG_DFL);
}

/* The script's child holds a pipe open for as long as it lives. */
static void a_hung_clang_is_stopped_with_its_children(void **state) {
    (void)state;
    assert_ok(sample_compile_cold());
    assert_int_equal(mkfifo("alive", 0600), 0);
    struct pollfd alive = {.fd = open("alive", O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    setenv("INGOT_COMPILE_SECONDS", "2", 1);
    impersonate(0, "sleep 600 >alive & wait");
    assert_refused(sample_compile_cold(), INGOT_ERROR_LIMIT, "did not finish within 2 seconds",
                   "INGOT_COMPILE_SECONDS");
    unsetenv("INGOT_COMPILE_SECONDS");
    assert_true(poll(&alive, 1, 60000) == 1 && (alive.revents & POLLHUP));
    close(alive.fd);
    assert_nothing_wrong_is_left();
    assert_ok(sample_run());
}

static void the_system_would_stop_a_clang_that_outlived_its_program(void **state) {
    (void)state;
    setenv("INGOT_COMPILE_SECONDS", "70", 1);
    impersonate(0, "for turn in $(seq 300); do [ $(ulimit -t) = 71 ] && break; sleep 0.1; done\n"
                   "echo \"$(ulimit -t) seconds to compute\"; exit 1");
    assert_refused(sample_compile_cold(), INGOT_ERROR_COMPILE, "71 seconds to compute");
    unsetenv("INGOT_COMPILE_SECONDS");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_of_any_run_is_an_error_and_is_not_remembered),
        cmocka_unit_test(an_unseen_crash_never_gives_a_kernel_another_s_code),
        cmocka_unit_test(a_hung_clang_is_stopped_with_its_children),
        cmocka_unit_test(the_system_would_stop_a_clang_that_outlived_its_program),
    };
    return RUN_WITH_SAMPLE(tests);
}
