/* MTLComputePipelineState and its descriptor. */
#include "metal.h"

#include "base/thread.h"
#include "runtime/backend.h"

#include <string.h>

enum { BINDING_INFO = 1, BUFFER_TYPE_INFO = 2, COMPILER_ERROR = 3 };

/* Left to itself, Apple's compiler gives a kernel the registers that it wants, and fewer threads.
 * Here that happens to a kernel whose threads keep this much across a barrier. */
enum { HUNGRY_SCRATCH = (256 << 10) + (MOST_THREADS * 128), HUNGRY_THREADS = 448 };

extern const backend cpu_backend;

typedef struct pipeline_descriptor {
    object base;
    function_object *function;
    word most_threads;
} pipeline_descriptor;

static void set_function(pipeline_descriptor *self, const selector *name, void *function) {
    (void)name;
    replace((void *)&self->function, expect(function, &function_class));
}

static void destroy_descriptor(void *self) {
    release(((pipeline_descriptor *)self)->function);
}

const object_class pipeline_descriptor_class = {
    .name = "MTLComputePipelineDescriptor",
    .bytes = sizeof(pipeline_descriptor),
    .methods = (const method[]){METHOD("setComputeFunction:", "v@:@", set_function),
                                SETTER("setMaxTotalThreadsPerThreadgroup:", "Q",
                                       pipeline_descriptor, most_threads),
                                {0}},
    .class_methods = (const method[]){METHOD("new", "@@:", class_new), {0}},
    .destroy = destroy_descriptor};

static ingot_status build(pipeline_object *self) {
    static const constant_value none;
    const function_object *function = self->function;
    kernel_code code = {0};
    int64_t unlimited = MOST_THREADS;
    ingot_status status = program_build(function->library->compiled, function->number, TARGET_CPU,
                                        function->values ? function->values : &none, &code);
    bool refused = status == INGOT_ERROR_LIMIT && strstr(ingot_error_message(), "threadgroup");
    if (refused || code.static_threadgroup_bytes > THREADGROUP_MEMORY) {
        status = FAIL(INGOT_ERROR_LIMIT,
                      "Threadgroup memory size exceeds the maximum threadgroup memory allowed (%d)",
                      THREADGROUP_MEMORY);
    }
    if (status == INGOT_OK) {
        self->static_bytes = (word)code.static_threadgroup_bytes;
        status = cpu_backend.load_kernel(NULL, &code, &unlimited, (void **)&self->kernel);
    }
    text_free(&code.image);
    return status;
}

cpu_kernel *pipeline_kernel(pipeline_object *self) {
    static mutex lock = PTHREAD_MUTEX_INITIALIZER;
    mutex_lock(&lock);
    RULE(self->kernel || build(self) == INGOT_OK, "%s", ingot_error_message());
    mutex_unlock(&lock);
    return self->kernel;
}

static word static_bytes(pipeline_object *self) {
    pipeline_kernel(self);
    return self->static_bytes;
}

static void destroy_pipeline(void *ended) {
    pipeline_object *self = ended;
    if (self->kernel) {
        cpu_backend.unload_kernel(NULL, self->kernel);
    }
    release(self->function);
}

const object_class pipeline_class = {
    .name = "MTLComputePipelineState",
    .bytes = sizeof(pipeline_object),
    .methods = (const method[]){GETTER("maxTotalThreadsPerThreadgroup", "Q", pipeline_object,
                                       most_threads),
                                GETTER("threadExecutionWidth", "Q", pipeline_object, width),
                                METHOD("staticThreadgroupMemoryLength", "Q@:", static_bytes),
                                {0}},
    .destroy = destroy_pipeline};

void *new_pipeline(void *device, const selector *name, void *descriptor, word options,
                   void **reflection, void **error) {
    (void)device, (void)name;
    const pipeline_descriptor *given = expect(descriptor, &pipeline_descriptor_class);
    RULE(given && given->function, "a pipeline needs a function");
    RULE(options <= (BINDING_INFO | BUFFER_TYPE_INFO), "the pipeline options %lu are not known",
         options);
    const ingot_kernel_info *info = given->function->info;
    if (!info) {
        return fail_with(error, COMPILER_ERROR, given->function->problem);
    }
    word declared = (word)info->max_threads_per_group;
    RULE(info->constant_count == 0 || given->function->values,
         "%s has function constants, and so must be specialised", info->name);
    RULE(given->most_threads <= MOST_THREADS &&
             (given->most_threads == 0 || declared == MOST_THREADS ||
              given->most_threads == declared),
         "%s cannot have %lu threads", info->name, given->most_threads);

    pipeline_object *self = class_new(&pipeline_class);
    self->function = retain(given->function);
    self->width = INGOT_ABI_SIMDGROUP_WIDTH;
    /* Such a pipeline is seldom run, and compiling takes most of the tests' time. */
    bool can_wait = options != 0 && info->constant_count > 0;
    if (!can_wait && build(self) != INGOT_OK) {
        release(self);
        return fail_with(error, COMPILER_ERROR, ingot_error_message());
    }
    bool is_hungry =
        declared == MOST_THREADS && self->kernel && self->kernel->scratch_bytes > HUNGRY_SCRATCH;
    word usual = is_hungry ? HUNGRY_THREADS : declared;
    self->most_threads = given->most_threads ? given->most_threads : usual;
    if (reflection) {
        *reflection =
            options ? autorelease(reflection_of(self->function, options & BUFFER_TYPE_INFO)) : NULL;
    }
    return self;
}
