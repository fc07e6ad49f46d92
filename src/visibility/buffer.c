/* A visibility buffer's memory: making it, clearing it and reading its counters. */
#include "visibility/buffer.h"

#include "base/embedded.h"
#include "base/options.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_EXTENT = 16384, PIXEL_BYTES = 8, ONE_PASS_PIXEL_BYTES = 20 };

static const int64_t COUNTER_BYTES = sizeof(int64_t) * COUNTER_LINES * COUNTERS_IN_LINE;

/* An archive, or the source if the build had no clang. */
extern const embedded_file embedded_visibility_kernels;

static ingot_status read_options(const ingot_visibility_options *given,
                                 ingot_visibility_options *options) {
    TRY(options_read(given, options, sizeof *options));
    bool empty = options->width < 1 || options->height < 1;
    if (empty || options->width > LARGEST_EXTENT || options->height > LARGEST_EXTENT) {
        return FAIL(empty ? INGOT_ERROR_ARGUMENT : INGOT_ERROR_LIMIT,
                    "a visibility buffer cannot be %" PRId64 " x %" PRId64
                    ": each extent runs from 1 to %d",
                    options->width, options->height, LARGEST_EXTENT);
    }
    if ((unsigned)options->strategy > INGOT_VISIBILITY_ONE_PASS) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%d is not a visibility strategy", options->strategy);
    }
    return INGOT_OK;
}

/* Of the exact ways with no wide maximum, only the locks run a program's kernel once. */
static ingot_visibility_strategy best_strategy(const ingot_device *device) {
    const backend *table = device->backend;
    bool native = !table->has_wide_maximum || table->has_wide_maximum(device->native);
    return native ? INGOT_VISIBILITY_NATIVE : INGOT_VISIBILITY_LOCKS;
}

static ingot_status allocate(ingot_device *device, int64_t bytes, ingot_storage storage,
                             void **pointer, uint64_t *address) {
    TRY(ingot_alloc(device, bytes, storage, pointer));
    return ingot_device_address(device, *pointer, address);
}

static ingot_status set_up(ingot_visibility *self, const ingot_visibility_options *options) {
    static const write_method first_methods[] = {[INGOT_VISIBILITY_NATIVE] = METHOD_NATIVE,
                                                 [INGOT_VISIBILITY_LOCKS] = METHOD_LOCKS,
                                                 [INGOT_VISIBILITY_TWO_PASSES] = METHOD_DEPTH_PASS,
                                                 [INGOT_VISIBILITY_ONE_PASS] = METHOD_ONE_PASS};
    self->strategy = options->strategy;
    self->view = (kernel_view){.width = (uint32_t)options->width,
                               .height = (uint32_t)options->height,
                               .method = first_methods[options->strategy],
                               .counts_contention = options->count_contention};
    bool one_pass = options->strategy == INGOT_VISIBILITY_ONE_PASS;
    self->pixel_bytes =
        options->width * options->height * (one_pass ? ONE_PASS_PIXEL_BYTES : PIXEL_BYTES);
    TRY(allocate(self->device, self->pixel_bytes, INGOT_PRIVATE, &self->pixels,
                 &self->view.pixels));
    TRY(allocate(self->device, LOCK_TABLE_BYTES, INGOT_PRIVATE, &self->locks, &self->view.locks));
    void *counters = NULL;
    ingot_status status =
        allocate(self->device, COUNTER_BYTES, INGOT_SHARED, &counters, &self->view.counters);
    self->counters = counters;
    TRY(status);
    const embedded_file *kernels = &embedded_visibility_kernels;
    return ingot_library_open_memory(self->device, kernels->name, kernels->begin,
                                     kernels->end - kernels->begin, NULL, &self->library);
}

ingot_status ingot_visibility_create(ingot_device *device, const ingot_visibility_options *options,
                                     ingot_visibility **buffer) {
    REQUIRE(buffer);
    *buffer = NULL;
    REQUIRE(device);
    ingot_visibility_options settled;
    TRY(read_options(options, &settled));
    if (settled.strategy == INGOT_VISIBILITY_BEST) {
        settled.strategy = best_strategy(device);
    }
    ingot_visibility *created = calloc(1, sizeof *created);
    if (!created) {
        return FAIL_NO_MEMORY("a visibility buffer");
    }
    created->device = device_retain(device);
    ingot_status status = set_up(created, &settled);
    if (status != INGOT_OK) {
        ingot_visibility_destroy(created);
        return FAIL_IN(status, "visibility buffer");
    }
    *buffer = created;
    return INGOT_OK;
}

void ingot_visibility_destroy(ingot_visibility *buffer) {
    if (buffer) {
        ingot_library_close(buffer->library);
        ingot_free(buffer->device, buffer->pixels);
        ingot_free(buffer->device, buffer->locks);
        ingot_free(buffer->device, buffer->counters);
        ingot_device_close(buffer->device);
        free(buffer);
    }
}

ingot_visibility_strategy ingot_visibility_get_strategy(const ingot_visibility *buffer) {
    return buffer ? buffer->strategy : INGOT_VISIBILITY_BEST;
}

ingot_status visibility_begin(ingot_queue *queue, const ingot_visibility *buffer,
                              recording *record) {
    if (!buffer) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the visibility buffer is NULL");
    }
    TRY(recording_begin(queue, record));
    if (record->device != buffer->device) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the visibility buffer belongs to another device than the queue");
    }
    return INGOT_OK;
}

ingot_status visibility_use_array(recording *record, const void *pointer, int64_t count,
                                  int64_t element_bytes, bool written) {
    if (count < 0 || count > INT64_MAX / 2 / element_bytes) {
        return FAIL(INGOT_ERROR_ARGUMENT, "there cannot be %" PRId64 " of them", count);
    }
    uint64_t address = 0;
    return recording_use_range(record, pointer, 0, count * element_bytes, written, &address);
}

ingot_status ingot_visibility_clear(ingot_queue *queue, ingot_visibility *buffer) {
    recording record;
    TRY(visibility_begin(queue, buffer, &record));
    ingot_status status = ingot_fill(queue, buffer->pixels, 0, buffer->pixel_bytes);
    if (status == INGOT_OK) {
        status = ingot_fill(queue, buffer->counters, 0, COUNTER_BYTES);
    }
    return recording_end(&record, status);
}

ingot_status ingot_visibility_count(const ingot_visibility *buffer,
                                    ingot_visibility_counter counter, int64_t *count) {
    REQUIRE(buffer);
    REQUIRE(count);
    if ((unsigned)counter > INGOT_ONE_PASS_EXHAUSTED) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%d is not a visibility counter", counter);
    }
    *count = 0;
    for (int line = 0; line < COUNTER_LINES; line++) {
        *count += buffer->counters[line][counter];
    }
    return INGOT_OK;
}
