/* The CPU back end. All memory is the host's, and a device address is the pointer itself. */
#include "runtime/backend.h"

#include "backends/cpu/execute.h"
#include "backends/cpu/queue.h"
#include "backends/cpu/timer.h"
#include "base/processor_name.h"
#include "base/thread.h"
#include "stdlib/ingot/check/hooks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char description[192];

static void describe_processor(void) {
    char name[128];
    processor_name(name, sizeof name);
    int count = processor_count();
    snprintf(description, sizeof description, "%s, %d processor%s", name, count,
             count == 1 ? "" : "s");
}

static const device_entry *list_devices(int64_t index) {
    static const device_entry entry = {.info = {.name = "cpu", .description = description}};
    static once described = ONCE_INIT;
    once_run(&described, describe_processor);
    return index == 0 ? &entry : NULL;
}

static ingot_status open_device(int64_t index, const ingot_device_options *options, void **device) {
    (void)index;
    thread_pool *pool = NULL;
    TRY(pool_create(options->threads, &pool));
    *device = pool;
    return INGOT_OK;
}

static void close_device(void *device) {
    pool_destroy(device);
}

static ingot_status memory_figures(void *device, int64_t *total, int64_t *available) {
    (void)device;
    host_memory_figures(total, available);
    return INGOT_OK;
}

static ingot_status allocate(void *device, allocation *memory, int64_t alignment) {
    (void)device;
    if (memory->kind != ALLOCATION_WRAPPED) {
        TRY(host_block_alloc(memory->bytes, alignment, &memory->host));
        memory->pointer = memory->host.data;
    }
    memory->device_address = (uintptr_t)memory->pointer;
    return INGOT_OK;
}

static void deallocate(void *device, allocation *memory) {
    (void)device;
    host_block_free(&memory->host);
}

static ingot_status initialize(void *device, allocation *memory, const void *data, size_t bytes) {
    (void)device;
    memcpy(memory->pointer, data, bytes);
    return INGOT_OK;
}

static void unload_kernel(void *device, void *native) {
    (void)device;
    cpu_kernel *kernel = native;
    shared_object_close(kernel->object);
    text_free(&kernel->sites);
    free(kernel);
}

static ingot_status load_kernel(void *device, const kernel_code *code, int64_t *max_threads,
                                void **loaded) {
    (void)max_threads;
    cpu_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        return FAIL_NO_MEMORY("a kernel");
    }
    kernel->scratch_bytes = code->scratch_bytes;
    ingot_status status = shared_object_load(code->image.data, code->image.length, &kernel->object);
    if (status == INGOT_OK) {
        status = shared_object_function(kernel->object, INGOT_ABI_ENTRY, (void *)&kernel->entry);
    }
    if (status == INGOT_OK && code->sites.length > 0) {
        text_append(&kernel->sites, code->sites.data, code->sites.length);
        status = kernel->sites.failed ? text_status(&kernel->sites)
                                      : shared_object_function(kernel->object, INGOT_CHECK_SYMBOL,
                                                               (void *)&kernel->hooks);
    }
    if (status != INGOT_OK) {
        unload_kernel(device, kernel);
        return status;
    }
    *loaded = kernel;
    return INGOT_OK;
}

const backend cpu_backend = {
    .name = "cpu",
    .target = TARGET_CPU,
    .list = list_devices,
    .open = open_device,
    .close = close_device,
    .memory_figures = memory_figures,
    .allocate = allocate,
    .deallocate = deallocate,
    .initialize = initialize,
    .load_kernel = load_kernel,
    .unload_kernel = unload_kernel,
    .create_timer = cpu_create_timer,
    .destroy_timer = cpu_destroy_timer,
    .read_timer = cpu_read_timer,
    .place_timer = cpu_place_timer,
    .create_queue = cpu_create_queue,
    .destroy_queue = cpu_destroy_queue,
    .submit = cpu_submit,
    .complete = cpu_complete,
};
