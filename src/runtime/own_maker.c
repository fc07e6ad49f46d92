/* Kernels from Ingot's compiler, whose code the back end loads. */
#include "base/integer.h"
#include "compiler/compiler.h"
#include "runtime/library.h"

#include <inttypes.h>

static ingot_status open_program(void *device, const char *name, bool is_file, const void *data,
                                 size_t bytes, const ingot_library_options *options,
                                 void **library) {
    (void)device;
    program *opened = NULL;
    TRY(program_open(name, is_file, data, bytes, options, &opened));
    *library = opened;
    return INGOT_OK;
}

static void close_program(void *library) {
    program_close(library);
}

static const char *kernel_name(const void *library, int64_t kernel) {
    return program_kernel_name(library, kernel);
}

static bool has_constant(const void *library, const char *name) {
    return program_has_constant(library, name, 0);
}

static ingot_status describe(void *library, int64_t kernel, const ingot_kernel_info **info) {
    return program_describe(library, kernel, info);
}

static ingot_status load_code(ingot_device *device, const char *name, const kernel_code *code,
                              ingot_kernel_limits *limits, void **loaded) {
    limits->static_threadgroup_bytes = code->static_threadgroup_bytes;
    limits->max_threadgroup_bytes =
        max_i64(code->static_threadgroup_bytes, limits->max_threadgroup_bytes);
    if (code->static_threadgroup_bytes > INGOT_ABI_MOST_VARIABLE_BYTES) {
        return FAIL(INGOT_ERROR_LIMIT,
                    "kernel %s declares %" PRId64 " bytes of threadgroup memory; the limit is %d",
                    name, code->static_threadgroup_bytes, INGOT_ABI_MOST_VARIABLE_BYTES);
    }
    TRY_IN(
        device->backend->load_kernel(device->native, code, &limits->max_threads_per_group, loaded),
        "kernel %s", name);
    return INGOT_OK;
}

static ingot_status load(ingot_device *device, void *library, int64_t kernel,
                         const constant_value *constants, ingot_kernel_limits *limits,
                         void **loaded) {
    kernel_code code = {0};
    ingot_status status =
        device->checker ? program_build_checked(library, kernel, constants, &code)
                        : program_build(library, kernel, device->backend->target, constants, &code);
    if (status == INGOT_OK) {
        status = load_code(device, program_kernel_name(library, kernel), &code, limits, loaded);
    }
    text_free(&code.image);
    text_free(&code.sites);
    return status;
}

const library_maker own_maker = {.open = open_program,
                                 .close = close_program,
                                 .kernel_name = kernel_name,
                                 .has_constant = has_constant,
                                 .describe = describe,
                                 .load = load};
