#include "runtime/texture.h"

#include "base/integer.h"
#include "base/options.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_EXTENT = 16384, PIXEL_ALIGNMENT = 256 };

#define FORMAT_ENTRY(constant, value, name, channels, type, normalized) \
    {constant, name, channels, type, normalized},
static const ingot_pixel_format_info formats[] = {INGOT_PIXEL_FORMATS(FORMAT_ENTRY)};
#undef FORMAT_ENTRY

const ingot_pixel_format_info *ingot_pixel_format_list(int64_t index) {
    return index >= 0 && index < COUNT_OF(formats) ? &formats[index] : NULL;
}

static ingot_status find_format(ingot_pixel_format format, const ingot_pixel_format_info **info) {
    for (int i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].format == format) {
            *info = &formats[i];
            return INGOT_OK;
        }
    }
    return FAIL(INGOT_ERROR_ARGUMENT, "%d is not a pixel format", (int)format);
}

static ingot_status check_extents(int64_t width, int64_t height) {
    if (min_i64(width, height) >= 1 && max_i64(width, height) <= LARGEST_EXTENT) {
        return INGOT_OK;
    }
    return FAIL(min_i64(width, height) < 1 ? INGOT_ERROR_ARGUMENT : INGOT_ERROR_LIMIT,
                "a texture of %" PRId64 " x %" PRId64 ": each extent must be from 1 to %d", width,
                height, LARGEST_EXTENT);
}

static ingot_status allocate_pixels(ingot_texture *texture, int64_t width, int64_t height) {
    const ingot_pixel_format_info *format = texture->format;
    ingot_device *device = texture->device;
    int64_t row_bytes = width * format->channels * ingot_type_size(format->channel_type);
    allocation wanted = {.kind = ALLOCATION_PRIVATE,
                         .bytes = PIXEL_ALIGNMENT + (row_bytes * height)};
    TRY(allocation_create(device, &wanted, PIXEL_ALIGNMENT, &texture->memory));
    texture->descriptor =
        (ingot_abi_texture){.pixels = texture->memory->device_address + PIXEL_ALIGNMENT,
                            .row_bytes = (uint64_t)row_bytes,
                            .slice_bytes = (uint64_t)(row_bytes * height),
                            .width = (unsigned)width,
                            .height = (unsigned)height,
                            .depth = 1,
                            .format = format->format};
    return device->backend->initialize(device->native, texture->memory, &texture->descriptor,
                                       sizeof texture->descriptor);
}

ingot_status ingot_texture_create(ingot_device *device, const ingot_texture_options *options,
                                  ingot_texture **texture) {
    REQUIRE(texture);
    *texture = NULL;
    REQUIRE(device);
    REQUIRE(options);
    ingot_texture_options settled;
    const ingot_pixel_format_info *format = NULL;
    TRY(options_read(options, &settled, sizeof settled));
    TRY(find_format(settled.format, &format));
    TRY(check_extents(settled.width, settled.height));

    ingot_texture *created = malloc(sizeof *created);
    if (!created) {
        return FAIL_NO_MEMORY("a texture");
    }
    *created = (ingot_texture){.references = 1, .device = device_retain(device), .format = format};
    ingot_status status = allocate_pixels(created, settled.width, settled.height);
    if (status != INGOT_OK) {
        ingot_texture_destroy(created);
        return status;
    }
    *texture = created;
    return INGOT_OK;
}

void ingot_texture_destroy(ingot_texture *texture) {
    if (texture && --texture->references == 0) {
        allocation_release(texture->memory);
        ingot_device_close(texture->device);
        free(texture);
    }
}

static void release_texture(void *texture) {
    ingot_texture_destroy(texture);
}

ingot_status texture_use(recording *record, ingot_texture *texture) {
    if (!texture) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the texture is NULL");
    }
    if (texture->device != record->device) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the texture belongs to another device than the queue");
    }
    texture->references++;
    return recording_hold(record, release_texture, texture);
}

static ingot_status record_pixel_copy(recording *record, ingot_texture *texture, const void *buffer,
                                      int64_t pitch, bool to_buffer) {
    TRY(texture_use(record, texture));
    int64_t row_bytes = (int64_t)texture->descriptor.row_bytes;
    int64_t rows = texture->descriptor.height;
    pitch = pitch == 0 ? row_bytes : pitch;
    if (pitch < row_bytes || pitch > INT32_MAX) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "row_bytes is %" PRId64 "; it must be from a row's %" PRId64 " bytes to %d",
                    pitch, row_bytes, INT32_MAX);
    }
    uint64_t address = 0;
    TRY_IN(recording_use_range(record, buffer, 0, ((rows - 1) * pitch) + row_bytes, to_buffer,
                               &address),
           "the buffer of the texture's copy");
    uint64_t pixels = texture->descriptor.pixels;
    copy_command copy = {.destination = to_buffer ? address : pixels,
                         .source = to_buffer ? pixels : address,
                         .row_bytes = row_bytes,
                         .rows = rows,
                         .destination_pitch = to_buffer ? pitch : row_bytes,
                         .source_pitch = to_buffer ? row_bytes : pitch};
    return recording_add(record, &(command){.kind = COMMAND_COPY, .copy = copy});
}

ingot_status ingot_copy_to_texture(ingot_queue *queue, ingot_texture *destination,
                                   const void *source, int64_t row_bytes) {
    recording record;
    TRY(recording_begin(queue, &record));
    return recording_end(&record,
                         record_pixel_copy(&record, destination, source, row_bytes, false));
}

ingot_status ingot_copy_from_texture(ingot_queue *queue, void *destination, int64_t row_bytes,
                                     ingot_texture *source) {
    recording record;
    TRY(recording_begin(queue, &record));
    return recording_end(&record, record_pixel_copy(&record, source, destination, row_bytes, true));
}
