#include "backends/metal/library.h"

#include "backends/metal/reflection.h"
#include "backends/metal/source.h"
#include "base/integer.h"
#include "compiler/build.h"
#include "compiler/store/sources.h"

#include <stdlib.h>
#include <string.h>

typedef struct metal_function {
    const char *name;
    mutex lock; /* for what follows */
    bool described;
    layout_store store;
    ingot_kernel_info info;
    int64_t wanted_threads;
    objc_id pipeline; /* which was made for the reflection, if it has no constants */
} metal_function;

typedef struct metal_library {
    metal_device *device;
    layout_store store;
    metal_source *sources;
    int64_t source_count;

    /* An archive has a reflection of its own, and each source is compiled when it is needed. */
    program *archive;
    mutex lock;

    metal_function *functions; /* otherwise, by name */
    int64_t function_count;
} metal_library;

static void close_library(void *native) {
    metal_library *self = native;
    void *pool = apple.pool_push();
    for (int64_t i = 0; i < self->function_count; i++) {
        ns_release(self->functions[i].pipeline);
        arena_free(&self->functions[i].store.memory);
    }
    for (int64_t i = 0; i < self->source_count; i++) {
        metal_source_free(&self->sources[i]);
    }
    apple.pool_pop(pool);
    program_close(self->archive);
    arena_free(&self->store.memory);
    free(self);
}

static int compare_functions(const void *left, const void *right) {
    return strcmp(((const metal_function *)left)->name, ((const metal_function *)right)->name);
}

/* Metal lists them in no order, with the vertex and fragment functions among them. */
static ingot_status list_kernels(metal_library *self) {
    objc_id library = self->sources->library;
    objc_id names = mtl_function_names(library);
    self->functions = layout_alloc(&self->store, ns_count(names) * sizeof *self->functions);
    for (ns_uint i = 0; self->functions && i < ns_count(names); i++) {
        objc_id name = ns_array_at(names, i);
        objc_id function = mtl_new_function(library, name);
        if (mtl_function_type(function) == MTL_FUNCTION_KERNEL) {
            self->functions[self->function_count++] = (metal_function){
                .name = name_keep(&self->store, string_bytes(name)), .lock = MUTEX_INIT};
        }
        ns_release(function);
    }
    if (!self->functions || self->store.failed) {
        return FAIL_NO_MEMORY("a library");
    }
    qsort(self->functions, (size_t)self->function_count, sizeof *self->functions,
          compare_functions);
    return INGOT_OK;
}

static ingot_status read_library(metal_library *self, const char *name, bool is_file,
                                 const void *data, size_t bytes,
                                 const ingot_library_options *options) {
    if (is_archive(data, bytes)) {
        TRY(program_open(name, is_file, data, bytes, options, &self->archive));
    }
    int64_t count = self->archive ? stored_source_count(self->archive) : 1;
    self->sources = layout_alloc(&self->store, (size_t)count * sizeof *self->sources);
    if (!self->sources) {
        return FAIL_NO_MEMORY("a library");
    }
    self->source_count = count;
    if (self->archive) {
        return INGOT_OK;
    }
    if (bytes >= 4 && memcmp(data, "MTLB", 4) == 0) {
        TRY(metal_load_compiled(self->device, name, data, bytes, &self->sources->library));
    } else {
        TRY(metal_source_from_text(self->device, name, is_file, data, bytes, options,
                                   self->sources));
    }
    return list_kernels(self);
}

static ingot_status open_library(void *device, const char *name, bool is_file, const void *data,
                                 size_t bytes, const ingot_library_options *options,
                                 void **library) {
    metal_library *self = malloc(sizeof *self);
    if (!self) {
        return FAIL_NO_MEMORY("a library");
    }
    *self = (metal_library){.device = device, .lock = MUTEX_INIT};
    void *pool = apple.pool_push();
    ingot_status status = read_library(self, name, is_file, data, bytes, options);
    apple.pool_pop(pool);
    if (status != INGOT_OK) {
        close_library(self);
        return status;
    }
    *library = self;
    return INGOT_OK;
}

static const char *kernel_name(const void *library, int64_t kernel) {
    const metal_library *self = library;
    if (self->archive) {
        return program_kernel_name(self->archive, kernel);
    }
    return kernel < self->function_count ? self->functions[kernel].name : NULL;
}

/* Metal knows only the constants that some function uses, so a .metallib may have had any. */
static bool has_constant(const void *library, const char *name) {
    const metal_library *self = library;
    if (self->archive) {
        return program_has_constant(self->archive, name, 0);
    }
    const text *contents = &self->sources->contents;
    return contents->length == 0 || source_mentions(contents->data, name);
}

static ingot_status reflect(const metal_library *self, metal_function *function) {
    const metal_source *source = self->sources;
    signature declared = signature_find(text_string(&source->contents), function->name);
    /* Metal refuses a count that differs from the kernel's own. */
    bool is_free = source->contents.length > 0 && !declared.may_limit_threads;
    function->wanted_threads = is_free ? INGOT_ABI_MAX_THREADS : 0;
    pipeline_request request = {source->library, function->name, NULL, function->wanted_threads};
    void *pool = apple.pool_push();
    ns_release(function->pipeline);
    function->pipeline = NULL;
    arena_free(&function->store.memory);
    function->store.failed = false;
    ingot_status status = metal_reflect(self->device, request, &declared, &function->store,
                                        &function->info, &function->pipeline);
    apple.pool_pop(pool);
    return status;
}

static ingot_status describe(void *library, int64_t kernel, const ingot_kernel_info **info) {
    metal_library *self = library;
    if (self->archive) {
        return program_describe(self->archive, kernel, info);
    }
    metal_function *function = &self->functions[kernel];
    mutex_lock(&function->lock);
    ingot_status status = function->described ? INGOT_OK : reflect(self, function);
    function->described = status == INGOT_OK;
    mutex_unlock(&function->lock);
    *info = status == INGOT_OK ? &function->info : NULL;
    return status;
}

static ingot_status compiled_source(metal_library *self, int64_t kernel, objc_id *library) {
    int64_t index = self->archive ? stored_source_of_kernel(self->archive, kernel) : 0;
    metal_source *source = &self->sources[index];
    mutex_lock(&self->lock);
    ingot_status status =
        source->library ? INGOT_OK
                        : metal_source_from_archive(self->device, self->archive, index, source);
    *library = source->library;
    mutex_unlock(&self->lock);
    return status;
}

/* `wanted` are Metal's constants, and `given` has a value for each of the reflection's. */
static ingot_status set_constants(objc_id values, objc_id wanted, const ingot_kernel_info *info,
                                  const constant_value *given) {
    for (int64_t place = 0; place < info->constant_count; place++) {
        for (ns_uint i = 0; i < ns_count(wanted); i++) {
            objc_id constant = ns_array_at(wanted, i);
            if ((int64_t)mtl_index(constant) != info->constants[place]->index) {
                continue;
            }
            if (given[place].defined) {
                _Alignas(CONSTANT_CAPACITY) char bytes[CONSTANT_CAPACITY];
                memcpy(bytes, given[place].bytes, sizeof bytes);
                mtl_set_constant(values, bytes, mtl_constant_type(constant), mtl_index(constant));
            } else if (mtl_required(constant)) {
                report_missing_constant(info, place);
                return INGOT_ERROR_ARGUMENT;
            }
        }
    }
    return INGOT_OK;
}

static ingot_status specialise(metal_library *self, int64_t number, const constant_value *constants,
                               metal_kernel *kernel) {
    const ingot_kernel_info *info = kernel->info;
    if (!self->archive && self->functions[number].pipeline) {
        kernel->pipeline = ns_retain(self->functions[number].pipeline);
        return INGOT_OK;
    }
    pipeline_request request = {.name = info->name,
                                .wanted_threads = self->archive
                                                      ? info->max_threads_per_group
                                                      : self->functions[number].wanted_threads};
    objc_id wanted = NULL;
    TRY(compiled_source(self, number, &request.library));
    TRY(metal_constants_of(request.library, info->name, &wanted));
    request.constants = ns_count(wanted) > 0 ? new_object("MTLFunctionConstantValues") : NULL;
    ingot_status status = set_constants(request.constants, wanted, info, constants);
    if (status == INGOT_OK) {
        status = metal_make_pipeline(self->device, &request, &kernel->pipeline, NULL);
    }
    ns_release(request.constants);
    return status;
}

void metal_unload_kernel(void *device, void *native) {
    (void)device;
    metal_kernel *kernel = native;
    void *pool = apple.pool_push();
    ns_release(kernel->pipeline);
    apple.pool_pop(pool);
    free(kernel);
}

static ingot_status load(ingot_device *device, void *library, int64_t number,
                         const constant_value *constants, ingot_kernel_limits *limits,
                         void **loaded) {
    (void)device;
    const ingot_kernel_info *info = NULL;
    TRY(describe(library, number, &info));
    metal_kernel *kernel = malloc(sizeof *kernel);
    if (!kernel) {
        return FAIL_NO_MEMORY("a kernel");
    }
    *kernel = (metal_kernel){.info = info};
    void *pool = apple.pool_push();
    ingot_status status = specialise(library, number, constants, kernel);
    limits->max_threads_per_group =
        min_i64((int64_t)mtl_max_threads(kernel->pipeline), INGOT_ABI_MAX_THREADS);
    limits->simdgroup_width = (int64_t)mtl_execution_width(kernel->pipeline);
    limits->static_threadgroup_bytes =
        round_up((int64_t)mtl_static_threadgroup_length(kernel->pipeline), THREADGROUP_STEP);
    apple.pool_pop(pool);
    if (status != INGOT_OK) {
        metal_unload_kernel(NULL, kernel);
        return status;
    }
    *loaded = kernel;
    return INGOT_OK;
}

const library_maker metal_maker = {.open = open_library,
                                   .close = close_library,
                                   .kernel_name = kernel_name,
                                   .has_constant = has_constant,
                                   .describe = describe,
                                   .load = load};
