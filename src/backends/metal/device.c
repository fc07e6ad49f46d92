#include "backends/metal/device.h"

#include "backends/metal/compile.h"
#include "backends/metal/sampler.h"
#include "base/embedded.h"
#include "base/integer.h"

#include <stdio.h>
#include <stdlib.h>

extern const embedded_file embedded_metal_kernels[];

static char words[256];
static device_entry entry = {.info = {.name = "metal"}};

/* Inf and NaN under fast math, and fences, came with Metal 3.2. */
static bool has_metal_3_2(void) {
    objc_id options = new_object("MTLCompileOptions");
    bool has = ns_responds_to(options, apple.selector_named("setMathMode:"));
    ns_release(options);
    return has;
}

/* Apple's own GPUs, from the M1 on, share the host's memory and have SIMD-groups of 32 lanes. The
 * default device is not asked for, since a program with no window has one only if it links to Core
 * Graphics. The caller releases the GPU. */
static ingot_status find_gpu(objc_id *gpu) {
    objc_id all = apple.copy_all_devices();
    ingot_status status = FAIL(INGOT_ERROR_NO_DEVICE, "Metal lists no GPU");
    for (ns_uint i = 0; i < ns_count(all) && status != INGOT_OK; i++) {
        objc_id candidate = ns_array_at(all, i);
        if (!mtl_supports_family(candidate, MTL_FAMILY_APPLE7) || !apple.mps_supports(candidate)) {
            message_set("%s is not of the M1's family or a later one",
                        string_bytes(mtl_name(candidate)));
        } else if (!has_metal_3_2()) {
            message_set("it needs macOS 15 or newer");
        } else {
            *gpu = ns_retain(candidate);
            status = INGOT_OK;
        }
    }
    ns_release(all);
    return status;
}

static void describe_gpu(void) {
    /* Listing the devices is no failure, so it leaves the thread's message as it was. */
    failure earlier = {0};
    failure_keep(&earlier, INGOT_ERROR_DEVICE);
    entry.status = apple_open();
    if (entry.status == INGOT_OK) {
        void *pool = apple.pool_push();
        objc_id gpu = NULL;
        entry.status = find_gpu(&gpu);
        snprintf(words, sizeof words, "%s", string_bytes(mtl_name(gpu)));
        ns_release(gpu);
        apple.pool_pop(pool);
    }
    if (entry.status == INGOT_OK) {
        entry.info.description = words;
    } else {
        snprintf(words, sizeof words, "%s", ingot_error_message());
        entry.info.unavailable = words;
    }
    failure_raise(&earlier);
}

const device_entry *metal_list(int64_t index) {
    static once described = ONCE_INIT;
    once_run(&described, describe_gpu);
    return index == 0 ? &entry : NULL;
}

ingot_status metal_open(int64_t index, const ingot_device_options *options, void **opened) {
    (void)index;
    metal_device *device = malloc(sizeof *device);
    if (!device) {
        return FAIL_NO_MEMORY("a device");
    }
    *device = (metal_device){.options = *options, .lock = MUTEX_INIT};
    void *pool = apple.pool_push();
    ingot_status status = find_gpu(&device->gpu);
    if (status == INGOT_OK) {
        device->has_wide_maximum = mtl_supports_family(device->gpu, MTL_FAMILY_APPLE8);
        device->chores = mtl_new_queue(device->gpu);
        status = device->chores ? INGOT_OK : FAIL(INGOT_ERROR_DEVICE, "Metal made no queue");
    }
    apple.pool_pop(pool);
    if (status != INGOT_OK) {
        metal_close(device);
        return status;
    }
    *opened = device;
    return INGOT_OK;
}

void metal_close(void *native) {
    metal_device *device = native;
    void *pool = apple.pool_push();
    metal_release_samplers(device);
    for (int i = 0; i < BUILTIN_COUNT; i++) {
        ns_release(device->builtins[i]);
    }
    ns_release(device->builtin_library);
    ns_release(device->chores);
    ns_release(device->gpu);
    apple.pool_pop(pool);
    pool_destroy(device->pool);
    free(device);
}

ingot_status metal_memory_figures(void *native, int64_t *total, int64_t *available) {
    const metal_device *device = native;
    int64_t host_total = 0;
    int64_t host_available = 0;
    host_memory_figures(&host_total, &host_available);
    void *pool = apple.pool_push();
    int64_t working_set = (int64_t)mtl_working_set_size(device->gpu);
    int64_t left = working_set - (int64_t)mtl_allocated_size(device->gpu);
    apple.pool_pop(pool);
    *total = working_set;
    *available = max_i64(min_i64(left, host_available), 0);
    return INGOT_OK;
}

bool metal_has_wide_maximum(void *native) {
    return ((const metal_device *)native)->has_wide_maximum;
}

static ingot_status compile_builtins(metal_device *device) {
    text source = {0};
    for (const embedded_file *file = embedded_metal_kernels; file->name; file++) {
        text_add(&source, file->begin);
    }
    ingot_status status = source.failed ? text_status(&source)
                                        : metal_compile(device, "Ingot's own kernels", source.data,
                                                        true, &device->builtin_library);
    text_free(&source);
    return status;
}

static ingot_status make_builtin(metal_device *device, metal_builtin which) {
#define BUILTIN_NAME(name) #name,
    static const char *const names[] = {METAL_BUILTINS(BUILTIN_NAME)};
#undef BUILTIN_NAME
    TRY(device->builtin_library ? INGOT_OK : compile_builtins(device));
    pipeline_request request = {.library = device->builtin_library, .name = names[which]};
    return metal_make_pipeline(device, &request, &device->builtins[which], NULL);
}

ingot_status metal_builtin_pipeline(metal_device *device, metal_builtin which, objc_id *pipeline) {
    mutex_lock(&device->lock);
    ingot_status status = device->builtins[which] ? INGOT_OK : make_builtin(device, which);
    *pipeline = device->builtins[which];
    mutex_unlock(&device->lock);
    return status;
}

ingot_status metal_host_threads(metal_device *device, thread_pool **pool) {
    mutex_lock(&device->lock);
    ingot_status status =
        device->pool ? INGOT_OK : pool_create(device->options.threads, &device->pool);
    *pool = device->pool;
    mutex_unlock(&device->lock);
    return status;
}
