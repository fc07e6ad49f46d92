#include "backends/metal/texture.h"

#include "backends/metal/transfer.h"
#include "base/integer.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CUBE_FACES = 6, LONGEST_SIDE = 16384, LONGEST_SIDE_IN_3D = 2048, ZERO_BYTES = 4 << 20 };

static const ns_uint texture_types[] = {
    [INGOT_TEXTURE_1D] = MTL_TEXTURE_1D,     [INGOT_TEXTURE_1D_ARRAY] = MTL_TEXTURE_1D_ARRAY,
    [INGOT_TEXTURE_2D] = MTL_TEXTURE_2D,     [INGOT_TEXTURE_2D_ARRAY] = MTL_TEXTURE_2D_ARRAY,
    [INGOT_TEXTURE_CUBE] = MTL_TEXTURE_CUBE, [INGOT_TEXTURE_CUBE_ARRAY] = MTL_TEXTURE_CUBE_ARRAY,
    [INGOT_TEXTURE_3D] = MTL_TEXTURE_3D};

/* Rows of one image: a layer, a face or a plane of a 3D texture. */
typedef struct band {
    int64_t image;
    int64_t first_row;
    int64_t rows;
} band;

bool metal_texture_type_from(ns_uint type, ingot_texture_type *found) {
    for (int i = 0; i < COUNT_OF(texture_types); i++) {
        if (texture_types[i] == type) {
            *found = (ingot_texture_type)i;
            return true;
        }
    }
    return false;
}

static int64_t pixel_bytes(const ingot_texture_options *shape) {
    const ingot_pixel_format_info *format = ingot_pixel_format_list(0);
    for (int64_t i = 1; format->format != shape->format; i++) {
        format = ingot_pixel_format_list(i);
    }
    return format->channels * ingot_type_size(format->channel_type);
}

static int64_t image_count(const ingot_texture_options *shape) {
    bool is_cube = shape->type == INGOT_TEXTURE_CUBE || shape->type == INGOT_TEXTURE_CUBE_ARRAY;
    return shape->depth * shape->layers * (is_cube ? CUBE_FACES : 1);
}

static void copy_band(objc_id blit, const metal_resource *resource, band rows, metal_place place,
                      int64_t pitch, bool to_texture) {
    bool is_3d = resource->shape.type == INGOT_TEXTURE_3D;
    ns_uint slice = is_3d ? 0 : (ns_uint)rows.image;
    mtl_triple origin = {0, (ns_uint)rows.first_row, is_3d ? (ns_uint)rows.image : 0};
    mtl_triple size = {(ns_uint)resource->shape.width, (ns_uint)rows.rows, 1};
    if (to_texture) {
        mtl_copy_to_texture(blit, place.buffer, (ns_uint)place.offset, (ns_uint)pitch, 0, size,
                            resource->texture, slice, 0, origin);
    } else {
        mtl_copy_from_texture(blit, resource->texture, slice, 0, origin, size, place.buffer,
                              (ns_uint)place.offset, (ns_uint)pitch, 0);
    }
}

/* Metal promises zeros in a new buffer, but not in a new texture. Any queue may use it next, so
 * this waits. */
static ingot_status clear(const metal_device *device, const metal_resource *resource) {
    const ingot_texture_options *shape = &resource->shape;
    int64_t pitch = shape->width * pixel_bytes(shape);
    int64_t step = min_i64(ZERO_BYTES / pitch, shape->height);
    metal_place zeros;
    TRY(metal_new_place(device, step * pitch, true, &zeros));
    objc_id commands = mtl_command_buffer(device->chores);
    objc_id blit = mtl_blit_encoder(commands);
    for (int64_t image = 0; image < image_count(shape); image++) {
        for (int64_t row = 0; row < shape->height; row += step) {
            band rows = {image, row, min_i64(step, shape->height - row)};
            copy_band(blit, resource, rows, zeros, pitch, true);
        }
    }
    mtl_end_encoding(blit);
    mtl_commit(commands);
    mtl_wait(commands);
    ns_release(zeros.buffer);
    return blit ? metal_outcome(commands) : FAIL(INGOT_ERROR_DEVICE, "Metal made no encoder");
}

static ingot_status make_texture(const metal_device *device, metal_resource *resource) {
    const ingot_texture_options *shape = &resource->shape;
    objc_id descriptor = new_object("MTLTextureDescriptor");
    mtl_set_texture_type(descriptor, texture_types[shape->type]);
    mtl_set_pixel_format(descriptor, shape->format);
    mtl_set_width(descriptor, (ns_uint)shape->width);
    mtl_set_height(descriptor, (ns_uint)shape->height);
    mtl_set_depth(descriptor, (ns_uint)shape->depth);
    mtl_set_array_length(descriptor, (ns_uint)shape->layers);
    mtl_set_storage_mode(descriptor, MTL_STORAGE_PRIVATE);
    mtl_set_usage(descriptor, MTL_USAGE_READ | MTL_USAGE_WRITE);
    resource->texture = mtl_new_texture(device->gpu, descriptor);
    ns_release(descriptor);
    if (!resource->texture) {
        return FAIL(INGOT_ERROR_OUT_OF_MEMORY,
                    "out of device memory: cannot allocate a texture of %" PRId64 " bytes",
                    shape->width * shape->height * image_count(shape) * pixel_bytes(shape));
    }
    return clear(device, resource);
}

ingot_status metal_allocate_texture(void *native, const ingot_texture_options *options,
                                    allocation *memory) {
    metal_resource *resource = malloc(sizeof *resource);
    if (!resource) {
        return FAIL_NO_MEMORY("a texture");
    }
    *resource = (metal_resource){.shape = *options};
    memory->native = resource;
    void *pool = apple.pool_push();
    ingot_status status = make_texture(native, resource);
    if (status == INGOT_OK) {
        memory->device_address = mtl_gpu_resource_id(resource->texture).bits;
    } else {
        metal_deallocate(native, memory);
    }
    apple.pool_pop(pool);
    return status;
}

static ingot_status blit_pixels(metal_encoder *encoder, const metal_resource *resource,
                                byte_rows buffer, bool to_texture) {
    int64_t height = resource->shape.height;
    objc_id blit = NULL;
    TRY(metal_blit(encoder, &blit));
    for (int64_t image = 0; image < image_count(&resource->shape); image++) {
        copy_band(blit, resource, (band){image, 0, height},
                  place_after(buffer.place, image * height * buffer.pitch), buffer.pitch,
                  to_texture);
    }
    return INGOT_OK;
}

/* A blit counts in pixels, and may want the last row's gap to lie in the buffer. */
static bool can_blit(const ingot_texture_options *shape, byte_rows buffer, int64_t rows) {
    int64_t pixel = pixel_bytes(shape);
    int64_t longest = shape->type == INGOT_TEXTURE_3D ? LONGEST_SIDE_IN_3D : LONGEST_SIDE;
    return buffer.place.offset % pixel == 0 && buffer.pitch % pixel == 0 &&
           buffer.pitch <= longest * pixel &&
           buffer.place.offset + (rows * buffer.pitch) <= buffer.place.length;
}

ingot_status metal_copy_pixels(metal_encoder *encoder, const command *work) {
    const copy_command *copy = &work->copy;
    const metal_resource *resource = copy->texture->native;
    bool to_texture = copy->destination == 0;
    byte_rows buffer = {metal_place_of(work, to_texture ? copy->source : copy->destination),
                        to_texture ? copy->source_pitch : copy->destination_pitch};
    if (can_blit(&resource->shape, buffer, copy->rows)) {
        return blit_pixels(encoder, resource, buffer, to_texture);
    }
    byte_rows packed = {.pitch = copy->row_bytes};
    TRY(metal_new_place(encoder->device, copy->rows * copy->row_bytes, false, &packed.place));
    ingot_status status =
        to_texture ? metal_copy_rows(encoder, packed, buffer, copy->row_bytes, copy->rows)
                   : INGOT_OK;
    if (status == INGOT_OK) {
        status = blit_pixels(encoder, resource, packed, to_texture);
    }
    if (status == INGOT_OK && !to_texture) {
        status = metal_copy_rows(encoder, buffer, packed, copy->row_bytes, copy->rows);
    }
    ns_release(packed.place.buffer);
    return status;
}
