#include "runtime/library.h"

#include "base/file.h"
#include "base/options.h"
#include "base/suggestion.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* For an archive; the compiler has a lower limit for source. */
static const size_t LARGEST_FILE = (size_t)2 << 30;

static ingot_status open_library(ingot_device *device, const char *name, bool is_file,
                                 const void *data, size_t bytes,
                                 const ingot_library_options *options, ingot_library **library) {
    ingot_library_options settled;
    const library_maker *maker = device->backend->maker ? device->backend->maker : &own_maker;
    void *made = NULL;
    TRY(options_read(options, &settled, sizeof settled));
    TRY(maker->open(device->native, name, is_file, data, bytes, &settled, &made));
    *library = malloc(sizeof **library);
    if (!*library) {
        maker->close(made);
        return FAIL_NO_MEMORY("a library");
    }
    **library = (ingot_library){.references = 1,
                                .device = device_retain(device),
                                .maker = maker,
                                .made = made,
                                .lock = MUTEX_INIT};
    return INGOT_OK;
}

ingot_status ingot_library_open(ingot_device *device, const char *path,
                                const ingot_library_options *options, ingot_library **library) {
    REQUIRE(library);
    *library = NULL;
    REQUIRE(device);
    REQUIRE(path);
    text contents = {0};
    ingot_status status = file_read(path, LARGEST_FILE, &contents);
    if (status == INGOT_OK) {
        status = open_library(device, path, true, text_string(&contents), contents.length, options,
                              library);
    }
    text_free(&contents);
    return status;
}

ingot_status ingot_library_open_memory(ingot_device *device, const char *name, const void *data,
                                       int64_t bytes, const ingot_library_options *options,
                                       ingot_library **library) {
    REQUIRE(library);
    *library = NULL;
    REQUIRE(device);
    REQUIRE(data);
    if (bytes < 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the library's size %" PRId64 " is negative", bytes);
    }
    return open_library(device, name ? name : "source", false, data, (size_t)bytes, options,
                        library);
}

void ingot_library_close(ingot_library *library) {
    if (!library || --library->references > 0) {
        return;
    }
    while (library->kernels) {
        ingot_kernel *kernel = library->kernels;
        library->kernels = kernel->next;
        kernel_destroy(kernel);
    }
    library->maker->close(library->made);
    ingot_device_close(library->device);
    free(library);
}

const char *ingot_library_kernel_name(const ingot_library *library, int64_t index) {
    return library && index >= 0 ? library->maker->kernel_name(library->made, index) : NULL;
}

static const char *kernel_name_of(const void *library, int64_t index) {
    return ingot_library_kernel_name(library, index);
}

ingot_status library_find(ingot_library *library, const char *name, int64_t *number,
                          const ingot_kernel_info **info) {
    for (*number = 0; kernel_name_of(library, *number); ++*number) {
        if (strcmp(name, kernel_name_of(library, *number)) == 0) {
            return library->maker->describe(library->made, *number, info);
        }
    }
    report_unknown_name("kernel", name, kernel_name_of, library);
    return INGOT_ERROR_NOT_FOUND;
}

ingot_status ingot_library_describe(ingot_library *library, const char *name,
                                    const ingot_kernel_info **info) {
    REQUIRE(info);
    *info = NULL;
    REQUIRE(library);
    REQUIRE(name);
    int64_t number = 0;
    return library_find(library, name, &number, info);
}
