#include "support/device.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

typedef struct open_library {
    struct open_library *next;
    ingot_library *library;
    char *origin; /* its path or its text */
} open_library;

ingot_device *test_device;
ingot_queue *test_queue;
static open_library *libraries;

void open_test_device(void) {
    ingot_status status = ingot_device_open(NULL, &test_device);
    if (status == INGOT_OK) {
        status = ingot_queue_create(test_device, &test_queue);
    }
    if (status != INGOT_OK) {
        bool absent = status == INGOT_ERROR_NO_DEVICE;
        fprintf(stderr, "%s: %s\n", absent ? "skipped" : "failed", ingot_error_message());
        exit(absent ? EXIT_SKIPPED : EXIT_FAILURE);
    }
    cmocka_set_test_filter(getenv("INGOT_TEST_FILTER"));
}

int close_test_device(int failures) {
    while (libraries) {
        open_library *next = libraries->next;
        ingot_library_close(libraries->library);
        free(libraries->origin);
        free(libraries);
        libraries = next;
    }
    ingot_queue_destroy(test_queue);
    ingot_device_close(test_device);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool test_device_is_cpu(void) {
    return strcmp(ingot_device_describe(test_device)->name, "cpu") == 0;
}

bool test_device_is_metal(void) {
    return strcmp(ingot_device_describe(test_device)->name, "metal") == 0;
}

bool test_device_is_slow(void) {
    return test_device_is_cpu() || (test_device_is_metal() && getenv("INGOT_METAL_STAND_IN"));
}

void *shared_alloc(int64_t bytes) {
    void *pointer = NULL;
    assert_ok(ingot_alloc(test_device, bytes, INGOT_SHARED, &pointer));
    return pointer;
}

/* Leaves a copy in $INGOT_TEST_SOURCES, for scripts/check-ptx. */
static void keep_source(const char *source) {
    static int count;
    const char *folder = getenv("INGOT_TEST_SOURCES");
    if (!folder || !*folder) {
        return;
    }
#ifdef __APPLE__
    const char *program = getprogname();
#else
    const char *program = program_invocation_short_name;
#endif
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%d.metal", folder, program, count++);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(source, file);
    assert_int_equal(fclose(file), 0);
}

static ingot_library *library_of(const char *origin, bool is_path) {
    for (open_library *entry = libraries; entry; entry = entry->next) {
        if (strcmp(entry->origin, origin) == 0) {
            return entry->library;
        }
    }
    ingot_library *library = NULL;
    assert_ok(is_path ? ingot_library_open(test_device, origin, NULL, &library)
                      : ingot_library_open_memory(test_device, "test.metal", origin,
                                                  (int64_t)strlen(origin), NULL, &library));
    if (!is_path) {
        keep_source(origin);
    }
    open_library *entry = malloc(sizeof *entry);
    if (!entry) {
        abort();
    }
    *entry = (open_library){.next = libraries, .library = library, .origin = strdup(origin)};
    libraries = entry;
    return library;
}

ingot_kernel *kernel_from_source(const char *source, const char *name) {
    ingot_kernel *kernel = NULL;
    assert_ok(ingot_kernel_get(library_of(source, false), name, NULL, &kernel));
    return kernel;
}

ingot_kernel *kernel_from_file(const char *path, const char *name) {
    ingot_kernel *kernel = NULL;
    assert_ok(ingot_kernel_get(library_of(path, true), name, NULL, &kernel));
    return kernel;
}
