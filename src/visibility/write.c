/* Writing fragments, from a program's own kernel or from an array. */
#include "visibility/buffer.h"

#include "base/integer.h"
#include "runtime/argument.h"

enum {
    GROUP_THREADS = 256,
    GROUP_FRAGMENTS = 2048, /* as in kernels.metal */
    DISPATCH_FRAGMENTS = 1 << 30,
    /* Half of an H100's L2 cache, since each half of the chip keeps its own copy of a line. */
    BAND_BYTES = 24 << 20,
    MOST_BANDS = 4,
    BANDED_DEPTH = 3 /* fragments for each pixel; with fewer, most misses are first touches */
};

static const char placeholder;

/* No parameter takes 0 bytes. */
ingot_argument ingot_visibility_argument(void) {
    return ingot_bytes(&placeholder, 0);
}

static ingot_status record_passes(recording *record, ingot_queue *queue,
                                  const ingot_visibility *buffer, ingot_kernel *kernel,
                                  ingot_grid grid, const ingot_argument *arguments, int64_t count) {
    TRY(arguments_check(arguments, count));
    const void *const reached[] = {buffer->pixels, buffer->locks, buffer->counters};
    const int64_t total = count + COUNT_OF(reached);
    ingot_argument *all = recording_alloc(record, (size_t)total * sizeof *all);
    if (!all) {
        return FAIL_NO_MEMORY("commands");
    }
    kernel_view view = buffer->view;
    bool bound = false;
    for (int64_t i = 0; i < total; i++) {
        all[i] = i < count ? arguments[i] : ingot_uses(reached[i - count]);
        if (all[i].pointer == &placeholder) {
            all[i].pointer = &view;
            all[i].bytes = sizeof view;
            bound = true;
        }
    }
    if (!bound) {
        return FAIL(INGOT_ERROR_ARGUMENT, "none of the arguments is ingot_visibility_argument()");
    }
    TRY(ingot_dispatch(queue, kernel, grid, all, total));
    if (view.method != METHOD_DEPTH_PASS) {
        return INGOT_OK;
    }
    view.method = METHOD_PAYLOAD_PASS;
    return ingot_dispatch(queue, kernel, grid, all, total);
}

ingot_status ingot_visibility_dispatch(ingot_queue *queue, ingot_visibility *buffer,
                                       ingot_kernel *kernel, ingot_grid grid,
                                       const ingot_argument *arguments, int64_t argument_count) {
    recording record;
    TRY(visibility_begin(queue, buffer, &record));
    return recording_end(
        &record, record_passes(&record, queue, buffer, kernel, grid, arguments, argument_count));
}

/* Scattered writes to an image larger than an H100's cache cost more than reading the fragments
 * again, so they are made a band of rows at a time. The other strategies wait for each step,
 * which costs a SIMD-group as much for a few lanes as for all. */
static int64_t count_bands(const ingot_visibility *buffer, int64_t fragments) {
    int64_t bands = divide_up(buffer->pixel_bytes, BAND_BYTES);
    bool pays = buffer->strategy == INGOT_VISIBILITY_NATIVE &&
                buffer->device->backend->target == TARGET_PTX && bands <= MOST_BANDS &&
                fragments / BANDED_DEPTH >= (int64_t)buffer->view.width * buffer->view.height;
    return pays ? bands : 1;
}

static ingot_status record_write(recording *record, ingot_queue *queue,
                                 const ingot_visibility *buffer, const ingot_fragment *fragments,
                                 int64_t count) {
    if (count == 0) {
        return INGOT_OK;
    }
    TRY_IN(visibility_use_array(record, fragments, count, sizeof *fragments, false), "fragments");
    ingot_kernel *kernel = NULL;
    TRY(ingot_kernel_get(buffer->library, "write_fragments", NULL, &kernel));
    const int64_t bands = count_bands(buffer, count);
    const uint32_t band_rows = (uint32_t)divide_up(buffer->view.height, bands);
    for (int64_t done = 0; done < count; done += DISPATCH_FRAGMENTS) {
        uint32_t part = (uint32_t)min_i64(count - done, DISPATCH_FRAGMENTS);
        ingot_grid grid = ingot_groups(divide_up(part, GROUP_FRAGMENTS), bands, 1);
        TRY(record_passes(
            record, queue, buffer, kernel, ingot_group_size(grid, GROUP_THREADS, 1, 1),
            INGOT_ARGS(ingot_visibility_argument(), ingot_buffer(buffer->pixels),
                       ingot_buffer(fragments + done), INGOT_VALUE(part), INGOT_VALUE(band_rows))));
    }
    return INGOT_OK;
}

ingot_status ingot_visibility_write(ingot_queue *queue, ingot_visibility *buffer,
                                    const ingot_fragment *fragments, int64_t count) {
    recording record;
    TRY(visibility_begin(queue, buffer, &record));
    return recording_end(&record, record_write(&record, queue, buffer, fragments, count));
}
