/* Copying a visibility buffer's pixels to arrays or to a texture. */
#include "visibility/buffer.h"

#include "runtime/texture.h"

#include <inttypes.h>

static ingot_status dispatch_over_pixels(ingot_queue *queue, const ingot_visibility *buffer,
                                         const char *name, ingot_argument first,
                                         ingot_argument second) {
    ingot_kernel *kernel = NULL;
    TRY(ingot_kernel_get(buffer->library, name, NULL, &kernel));
    return ingot_dispatch(queue, kernel, ingot_threads(buffer->view.width, buffer->view.height, 1),
                          INGOT_ARGS(ingot_at(0, INGOT_BYTES(buffer->view)), ingot_at(1, first),
                                     ingot_at(2, second), ingot_uses(buffer->pixels)));
}

static ingot_status record_resolve(recording *record, ingot_queue *queue,
                                   const ingot_visibility *buffer, float *depths,
                                   uint32_t *payloads) {
    const int64_t count = (int64_t)buffer->view.width * buffer->view.height;
    if (depths) {
        TRY_IN(visibility_use_array(record, depths, count, sizeof *depths, true), "depths");
    }
    if (payloads) {
        TRY_IN(visibility_use_array(record, payloads, count, sizeof *payloads, true), "payloads");
    }
    if (depths && payloads && (uintptr_t)depths < (uintptr_t)(payloads + count) &&
        (uintptr_t)payloads < (uintptr_t)(depths + count)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the depths at %p and the payloads at %p overlap",
                    (void *)depths, (void *)payloads);
    }
    return dispatch_over_pixels(queue, buffer, "resolve_to_arrays", ingot_buffer(depths),
                                ingot_buffer(payloads));
}

ingot_status ingot_visibility_resolve(ingot_queue *queue, ingot_visibility *buffer, float *depths,
                                      uint32_t *payloads) {
    recording record;
    TRY(visibility_begin(queue, buffer, &record));
    return recording_end(&record, record_resolve(&record, queue, buffer, depths, payloads));
}

static ingot_status check_texture(const kernel_view *view, const ingot_texture *texture) {
    ingot_pixel_format format = texture->format->format;
    if (format != INGOT_RG32_UINT && format != INGOT_RGBA32_UINT) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "a visibility buffer resolves to rg32uint or rgba32uint, not to %s",
                    texture->format->name);
    }
    const ingot_abi_texture *shape = &texture->descriptor;
    if (shape->width != view->width || shape->height != view->height) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the texture is %u x %u and the visibility buffer is %" PRIu32 " x %" PRIu32,
                    shape->width, shape->height, view->width, view->height);
    }
    return INGOT_OK;
}

ingot_status ingot_visibility_resolve_texture(ingot_queue *queue, ingot_visibility *buffer,
                                              ingot_texture *texture) {
    REQUIRE(texture);
    recording record;
    TRY(visibility_begin(queue, buffer, &record));
    TRY(check_texture(&buffer->view, texture));
    return recording_end(&record,
                         dispatch_over_pixels(queue, buffer, "resolve_to_texture",
                                              ingot_texture_argument(texture), ingot_buffer(NULL)));
}
