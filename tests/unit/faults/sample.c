#include "sample.h"

#include "disk.h"
#include "playback.h"
#include "shortage.h"

#include "base/file.h"
#include "base/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 32, THREADS = 4 };

const ingot_library_options sample_options = {.size = sizeof sample_options,
                                              .include_directories =
                                                  (const char *const[]){"absent", "headers"},
                                              .include_directory_count = 2,
                                              .defines = (const char *const[]){"SCALE=10"},
                                              .define_count = 1};

static digest entries[MOST_ENTRIES];
static int entries_known;

void sample_set_up(void) {
    text source = {0};
    assert_ok(file_read(fixture_path("../faults/" SAMPLE_PATH), SIZE_MAX / 2, &source));
    write_file(SAMPLE_PATH, text_string(&source));
    text_free(&source);
    write_file("headers/step.h", "#pragma once\n#if __has_include(\"extra.h\")\n"
                                 "struct Step { int start; short2 strides; };\n#endif\n");
    write_file("headers/extra.h", "// Only its presence counts.\n");
    assert_ok(folder_create(WORKSPACES));
    setenv("TMPDIR", WORKSPACES, 1);
    setenv("INGOT_THREADS", "1", 1);
    playback.on = true;
}

ingot_status sample_get(ingot_library *library, ingot_kernel **kernel) {
    ingot_argument offset = ingot_named("offset", INGOT_VALUE(1000));
    ingot_constants constants = {.size = sizeof constants, .values = &offset, .count = 1};
    return ingot_kernel_get(library, SAMPLE_KERNEL, &constants, kernel);
}

void sample_check(ingot_device *device, ingot_kernel *kernel) {
    ingot_queue *queue = NULL;
    ingot_texture *image = NULL;
    int32_t *out = NULL;
    ingot_texture_options options = {
        .size = sizeof options, .format = INGOT_R32_UINT, .width = THREADS, .height = 1};
    struct {
        int32_t start;
        int16_t strides[2];
    } step = {100, {0, 2}};
    PERSIST(ingot_queue_create(device, &queue));
    PERSIST(ingot_texture_create(device, &options, &image));
    PERSIST(ingot_alloc(device, THREADS * sizeof *out, INGOT_SHARED, (void **)&out));
    do {
        PERSIST(ingot_dispatch(
            queue, kernel, ingot_threads(THREADS, 1, 1),
            INGOT_ARGS(ingot_buffer(out), INGOT_BYTES(step), ingot_texture_argument(image))));
    } while (ran_short(ingot_wait(queue)));
    assert_ints(out, 1246, 1245, 1242, 1241);
    assert_ok(ingot_free(device, out));
    ingot_texture_destroy(image);
    ingot_queue_destroy(queue);
}

ingot_status sample_run(void) {
    ingot_library *library = NULL;
    ingot_kernel *kernel = NULL;
    ingot_status status = ingot_library_open(test_device, SAMPLE_PATH, &sample_options, &library);
    status = status == INGOT_OK ? sample_get(library, &kernel) : status;
    if (status == INGOT_OK) {
        sample_check(test_device, kernel);
    }
    ingot_library_close(library);
    return status;
}

ingot_status sample_compile_cold(void) {
    folder_remove("cache");
    return sample_run();
}

digest file_digest(const char *path) {
    text contents = {0};
    shortage_pause();
    assert_ok(file_read(path, SIZE_MAX / 2, &contents));
    shortage_resume();
    digest found = digest_of(contents.data, contents.length);
    text_free(&contents);
    return found;
}

static void visit_entry(void *remembers, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "cache/%s", name);
    digest found = file_digest(path);
    for (int i = 0; i < entries_known; i++) {
        if (memcmp(&entries[i], &found, sizeof found) == 0) {
            return;
        }
    }
    if (!*(bool *)remembers) {
        fail_msg("%s is not what an undisturbed run writes", path);
    }
    assert_true(entries_known < MOST_ENTRIES);
    entries[entries_known++] = found;
}

void cache_remember(void) {
    folder_list("cache", visit_entry, &(bool){true});
}

void assert_nothing_wrong_is_left(void) {
    folder_list("cache", visit_entry, &(bool){false});
    assert_int_equal(entry_count(WORKSPACES), 0);
}
