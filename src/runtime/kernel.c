/* A library's kernels: one for each name and set of function constants that was asked for. */
#include "base/options.h"
#include "base/suggestion.h"
#include "runtime/argument.h"
#include "runtime/library.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *constant_name_of(const void *owner, int64_t index) {
    const ingot_kernel_info *info = owner;
    return index < info->constant_count ? info->constants[index]->name : NULL;
}

static bool names_constant(const ingot_argument *argument, const ingot_constant_info *constant) {
    return argument->binding == INGOT_BY_NAME ? strcmp(argument->name, constant->name) == 0
                                              : argument->index == constant->index;
}

static ingot_status fill_constant(const ingot_argument *argument, const ingot_layout *layout,
                                  constant_value *value) {
    if (argument->kind != INGOT_ARGUMENT_VALUE && argument->kind != INGOT_ARGUMENT_BYTES) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it takes a value, not %s",
                    argument_description(argument));
    }
    const void *data = NULL;
    int64_t bytes = 0;
    TRY(argument_contents(argument, layout, &data, &bytes));
    if (bytes > layout->size) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "%" PRId64 " bytes are too many for a %s, which takes %" PRId64, bytes,
                    layout->name, layout->size);
    }
    *value = (constant_value){.defined = true};
    memcpy(value->bytes, data, (size_t)(layout->count * ingot_type_size(layout->scalar)));
    return INGOT_OK;
}

static ingot_status set_constant(ingot_kernel *kernel, const ingot_argument *argument) {
    const ingot_kernel_info *info = kernel->info;
    if (argument->binding == INGOT_BY_POSITION) {
        return FAIL(INGOT_ERROR_ARGUMENT, "a function constant needs ingot_named or ingot_at");
    }
    for (int64_t i = 0; i < info->constant_count; i++) {
        const ingot_constant_info *constant = info->constants[i];
        if (names_constant(argument, constant)) {
            TRY_IN(fill_constant(argument, constant->layout, &kernel->constants[i]),
                   "function constant %s", constant->name);
        }
    }
    if (argument->binding == INGOT_BY_NAME &&
        !kernel->library->maker->has_constant(kernel->library->made, argument->name)) {
        report_unknown_name("function constant", argument->name, constant_name_of, info);
        return INGOT_ERROR_NOT_FOUND;
    }
    return INGOT_OK;
}

static ingot_status set_constants(ingot_kernel *kernel, const ingot_constants *given) {
    ingot_constants constants;
    TRY(options_read(given, &constants, sizeof constants));
    TRY(arguments_check(constants.values, constants.count));
    for (int64_t i = 0; i < constants.count; i++) {
        TRY_IN(set_constant(kernel, &constants.values[i]), "kernel %s", kernel->info->name);
    }
    return INGOT_OK;
}

static ingot_status load_kernel(ingot_kernel *kernel, int64_t number) {
    const ingot_library *library = kernel->library;
    kernel->limits = (ingot_kernel_limits){
        .max_threads_per_group = kernel->info->max_threads_per_group,
        .simdgroup_width = INGOT_ABI_SIMDGROUP_WIDTH,
        .max_threadgroup_bytes = INGOT_ABI_THREADGROUP_BYTES,
    };
    return library->maker->load(library->device, library->made, number, kernel->constants,
                                &kernel->limits, &kernel->native);
}

void kernel_destroy(ingot_kernel *kernel) {
    if (kernel && kernel->native) {
        ingot_device *device = kernel->library->device;
        device->backend->unload_kernel(device->native, kernel->native);
    }
    free(kernel);
}

/* The library's kernel with the same name and constants. If it has none, it takes `wanted` when
 * that is loaded, and otherwise the result is NULL. */
static ingot_kernel *find_or_adopt(ingot_kernel *wanted) {
    ingot_library *library = wanted->library;
    size_t bytes = (size_t)wanted->info->constant_count * sizeof(constant_value);
    mutex_lock(&library->lock);
    ingot_kernel *kernel = library->kernels;
    while (kernel && (kernel->info != wanted->info ||
                      memcmp(kernel->constants, wanted->constants, bytes) != 0)) {
        kernel = kernel->next;
    }
    if (!kernel && wanted->native) {
        wanted->next = library->kernels;
        library->kernels = wanted;
        kernel = wanted;
    }
    mutex_unlock(&library->lock);
    return kernel;
}

ingot_status ingot_kernel_get(ingot_library *library, const char *name,
                              const ingot_constants *constants, ingot_kernel **kernel) {
    REQUIRE(kernel);
    *kernel = NULL;
    REQUIRE(library);
    REQUIRE(name);
    int64_t number = 0;
    const ingot_kernel_info *info = NULL;
    TRY(library_find(library, name, &number, &info));
    ingot_kernel *wanted =
        calloc(1, sizeof *wanted + ((size_t)info->constant_count * sizeof(constant_value)));
    if (!wanted) {
        return FAIL_NO_MEMORY("a kernel");
    }
    wanted->library = library;
    wanted->info = info;

    /* No lock is held while compiling, so threads that ask for different kernels run together. */
    ingot_status status = set_constants(wanted, constants);
    if (status == INGOT_OK && !find_or_adopt(wanted)) {
        status = load_kernel(wanted, number);
    }
    if (status == INGOT_OK) {
        *kernel = find_or_adopt(wanted);
    }
    if (*kernel != wanted) {
        kernel_destroy(wanted);
    }
    return status;
}

const ingot_kernel_info *ingot_kernel_describe(const ingot_kernel *kernel) {
    return kernel ? kernel->info : NULL;
}

const ingot_kernel_limits *ingot_kernel_get_limits(const ingot_kernel *kernel) {
    return kernel ? &kernel->limits : NULL;
}
