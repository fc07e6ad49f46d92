#include "runtime/texture.h"

#include "base/integer.h"
#include "base/options.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_SIDE = 16384, MOST_SLICES = 2048, PIXEL_ALIGNMENT = 256 };

/* A type's largest extents. */
typedef struct texture_shape {
    const char *name;
    int64_t width;
    int64_t height;
    int64_t depth;
    int64_t layers;
    int64_t faces;
} texture_shape;

static const texture_shape shapes[] = {
    [INGOT_TEXTURE_1D] = {"texture1d", LONGEST_SIDE, 1, 1, 1, 1},
    [INGOT_TEXTURE_2D] = {"texture2d", LONGEST_SIDE, LONGEST_SIDE, 1, 1, 1},
    [INGOT_TEXTURE_3D] = {"texture3d", MOST_SLICES, MOST_SLICES, MOST_SLICES, 1, 1},
    [INGOT_TEXTURE_1D_ARRAY] = {"texture1d_array", LONGEST_SIDE, 1, 1, MOST_SLICES, 1},
    [INGOT_TEXTURE_2D_ARRAY] = {"texture2d_array", LONGEST_SIDE, LONGEST_SIDE, 1, MOST_SLICES, 1},
    [INGOT_TEXTURE_CUBE] = {"texturecube", LONGEST_SIDE, LONGEST_SIDE, 1, 1, 6},
    [INGOT_TEXTURE_CUBE_ARRAY] = {"texturecube_array", LONGEST_SIDE, LONGEST_SIDE, 1, MOST_SLICES,
                                  6},
};

const char *texture_type_name(ingot_texture_type type) {
    return shapes[type].name;
}

static ingot_status find_format(ingot_pixel_format format, const ingot_pixel_format_info **info) {
    for (int64_t i = 0; (*info = ingot_pixel_format_list(i)); i++) {
        if ((*info)->format == format) {
            return INGOT_OK;
        }
    }
    return FAIL(INGOT_ERROR_ARGUMENT, "%d is not a pixel format", (int)format);
}

/* An extent that the type lacks has a limit of 1, and may be left at 0. */
static ingot_status settle_extent(const texture_shape *shape, const char *name, int64_t limit,
                                  int64_t *extent) {
    *extent += limit == 1 && *extent == 0;
    if (*extent >= 1 && *extent <= limit) {
        return INGOT_OK;
    }
    if (limit == 1) {
        return FAIL(INGOT_ERROR_ARGUMENT, "a %s has no %s, but was given %" PRId64, shape->name,
                    name, *extent);
    }
    return FAIL(*extent < 1 ? INGOT_ERROR_ARGUMENT : INGOT_ERROR_LIMIT,
                "the %s of a %s must be from 1 to %" PRId64 ", not %" PRId64, name, shape->name,
                limit, *extent);
}

static ingot_status settle_shape(ingot_texture_options *options) {
    if ((unsigned)options->type >= COUNT_OF(shapes)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%d is not a type of texture", (int)options->type);
    }
    const texture_shape *shape = &shapes[options->type];
    TRY(settle_extent(shape, "width", shape->width, &options->width));
    TRY(settle_extent(shape, "height", shape->height, &options->height));
    TRY(settle_extent(shape, "depth", shape->depth, &options->depth));
    TRY(settle_extent(shape, "layer count", shape->layers, &options->layers));
    if (shape->faces > 1 && options->width != options->height) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "the faces of a %s are square, not %" PRId64 " x %" PRId64, shape->name,
                    options->width, options->height);
    }
    return INGOT_OK;
}

static ingot_status allocate_opaque(ingot_texture *texture, const ingot_texture_options *options) {
    ingot_device *device = texture->device;
    allocation *memory = malloc(sizeof *memory);
    if (!memory) {
        return FAIL_NO_MEMORY("a texture");
    }
    *memory = (allocation){.references = 1, .device = device, .kind = ALLOCATION_PRIVATE};
    ingot_status status = device->backend->allocate_texture(device->native, options, memory);
    if (status != INGOT_OK) {
        free(memory);
        return status;
    }
    texture->memory = memory;
    return INGOT_OK;
}

static ingot_status allocate_pixels(ingot_texture *texture, const ingot_texture_options *options) {
    const ingot_pixel_format_info *format = texture->format;
    ingot_device *device = texture->device;
    int64_t row_bytes = options->width * format->channels * ingot_type_size(format->channel_type);
    int64_t slice_bytes = row_bytes * options->height;
    int64_t slices = options->depth * options->layers * shapes[options->type].faces;
    texture->descriptor = (ingot_abi_texture){.row_bytes = (uint64_t)row_bytes,
                                              .slice_bytes = (uint64_t)slice_bytes,
                                              .width = (unsigned)options->width,
                                              .height = (unsigned)options->height,
                                              .depth = (unsigned)slices,
                                              .format = format->format};
    if (texture_is_opaque(texture)) {
        return allocate_opaque(texture, options);
    }
    allocation wanted = {.kind = ALLOCATION_PRIVATE,
                         .bytes = PIXEL_ALIGNMENT + (slice_bytes * slices)};
    TRY(allocation_create(device, &wanted, PIXEL_ALIGNMENT, &texture->memory));
    texture->descriptor.pixels = texture->memory->device_address + PIXEL_ALIGNMENT;
    return device->backend->initialize(device->native, texture->memory, &texture->descriptor,
                                       sizeof texture->descriptor);
}

static void free_texture(ingot_texture *texture) {
    allocation_release(texture->memory);
    ingot_device_close(texture->device);
    free(texture);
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
    TRY(settle_shape(&settled));

    ingot_texture *created = malloc(sizeof *created);
    if (!created) {
        return FAIL_NO_MEMORY("a texture");
    }
    *created = (ingot_texture){
        .references = 1, .device = device_retain(device), .format = format, .type = settled.type};
    ingot_status status = allocate_pixels(created, &settled);
    if (status != INGOT_OK) {
        free_texture(created);
        return status;
    }
    *texture = created;
    return INGOT_OK;
}

void ingot_texture_destroy(ingot_texture *texture) {
    if (texture && --texture->references == 0) {
        free_texture(texture);
    }
}

ingot_status ingot_texture_id(const ingot_texture *texture, uint64_t *id) {
    REQUIRE(texture);
    REQUIRE(id);
    *id = texture->memory->device_address;
    return INGOT_OK;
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

ingot_status texture_use_memory(recording *record, const ingot_texture *texture) {
    allocation *memory = texture->memory;
    return recording_use_again(
        record, &(memory_use){.memory = memory, .end = memory->bytes, .written = true});
}

static ingot_status record_pixel_copy(recording *record, ingot_texture *texture, const void *buffer,
                                      int64_t pitch, bool to_buffer) {
    TRY(texture_use(record, texture));
    int64_t row_bytes = (int64_t)texture->descriptor.row_bytes;
    int64_t rows = (int64_t)texture->descriptor.height * texture->descriptor.depth;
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
                         .source_pitch = to_buffer ? row_bytes : pitch,
                         .texture = texture_is_opaque(texture) ? texture->memory : NULL};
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

ingot_status sampler_pack(const ingot_sampler_options *options, uint64_t *slot) {
    ingot_sampler_options given;
    TRY(options_read(options, &given, sizeof given));
    /* One byte each, from the least significant. */
    const struct {
        const char *name;
        unsigned value;
        unsigned highest;
    } fields[] = {{"pixel_coordinates", given.pixel_coordinates, true},
                  {"mag_filter", given.mag_filter, INGOT_FILTER_LINEAR},
                  {"min_filter", given.min_filter, INGOT_FILTER_LINEAR},
                  {"address[0]", given.address[0], INGOT_ADDRESS_MIRRORED_REPEAT},
                  {"address[1]", given.address[1], INGOT_ADDRESS_MIRRORED_REPEAT},
                  {"address[2]", given.address[2], INGOT_ADDRESS_MIRRORED_REPEAT},
                  {"border_color", given.border_color, INGOT_BORDER_OPAQUE_WHITE}};
    *slot = 0;
    for (int i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].value > fields[i].highest) {
            return FAIL(INGOT_ERROR_ARGUMENT, "the sampler's %s cannot be %d", fields[i].name,
                        (int)fields[i].value);
        }
        *slot |= (uint64_t)fields[i].value << (8 * i);
    }
    return INGOT_OK;
}
