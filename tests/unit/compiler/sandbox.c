#include "sandbox.h"

#include "base/file.h"
#include "base/folder.h"
#include "compiler/clang.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static text fixtures;
static text folder;

static void set_path(const char *variable, const char *name) {
    text path = {0};
    text_format(&path, "%s/%s", text_string(&folder), name);
    setenv(variable, text_string(&path), 1);
    text_free(&path);
}

void sandbox_enter(void) {
    text clang = {0};
    if (clang_find(&clang) != INGOT_OK || path_absolute("tests/unit/compiler", &fixtures) ||
        folder_create_temporary(&folder) != INGOT_OK || chdir(text_string(&folder)) != 0) {
        fprintf(stderr, "cannot set up: %s\n", ingot_error_message());
        exit(1);
    }
    setenv("REAL_CLANG", text_string(&clang), 1);
    set_path("CLANG_RUNS", "runs");
    set_path("INGOT_CACHE_DIR", "cache");
    setenv("INGOT_DEVICE", "cpu", 1);
    write_file("tools/clang-19",
               "#!/bin/sh\necho >>\"$CLANG_RUNS\"\nexec \"$REAL_CLANG\" \"$@\"\n");
    chmod("tools/clang-19", 0700);
    set_clang_present(true);
    text_free(&clang);
}

int sandbox_leave(int status) {
    folder_remove(text_string(&folder));
    text_free(&folder);
    text_free(&fixtures);
    return status;
}

const char *fixture_path(const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", text_string(&fixtures), name);
    return path;
}

void write_file(const char *path, const char *contents) {
    const char *slash = strrchr(path, '/');
    text parent = {0};
    text_append(&parent, path, slash ? (size_t)(slash - path) : 0);
    assert_ok(folder_create(text_string(&parent)));
    assert_ok(file_replace(path, contents, strlen(contents)));
    text_free(&parent);
}

int64_t clang_runs(void) {
    file_facts facts = {0};
    file_look("runs", &facts);
    file_remove("runs");
    return facts.bytes;
}

void set_clang_present(bool present) {
    set_path("INGOT_CLANG", present ? "tools/clang-19" : "tools/absent");
}

ingot_library *open_file(const char *path, const ingot_library_options *options) {
    ingot_library *library = NULL;
    assert_ok(ingot_library_open(test_device, path, options, &library));
    return library;
}

ingot_status open_text(const char *source, ingot_library **library) {
    return ingot_library_open_memory(test_device, "text.metal", source, (int64_t)strlen(source),
                                     NULL, library);
}

const char *first_kernel_of(const char *path, const ingot_library_options *options) {
    static char name[256];
    ingot_library *library = open_file(path, options);
    assert_non_null(ingot_library_kernel_name(library, 0));
    snprintf(name, sizeof name, "%s", ingot_library_kernel_name(library, 0));
    ingot_library_close(library);
    return name;
}

const int32_t *run_thread(ingot_library *library, const char *name,
                          const ingot_constants *constants) {
    ingot_kernel *kernel = NULL;
    int32_t *out = shared_alloc(1024);
    assert_ok(ingot_kernel_get(library, name, constants, &kernel));
    assert_ok(
        ingot_dispatch(test_queue, kernel, ingot_threads(1, 1, 1), INGOT_ARGS(ingot_buffer(out))));
    assert_ok(ingot_wait(test_queue));
    return out;
}

void check_ints(const int32_t *values, const int32_t *expected, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (values[i] != expected[i]) {
            fail_msg("value %d is %d, not %d", (int)i, values[i], expected[i]);
        }
    }
}
