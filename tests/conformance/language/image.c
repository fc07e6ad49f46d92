#include "image.h"

#include <string.h>

static const ingot_pixel_format_info *describe(ingot_pixel_format format) {
    int index = 0;
    while (ingot_pixel_format_list(index)->format != format) {
        index++;
    }
    return ingot_pixel_format_list(index);
}

static int at_least_one(int64_t extent) {
    return extent > 0 ? (int)extent : 1;
}

image image_create(ingot_texture_options options, bool tame) {
    bool cube = options.type == INGOT_TEXTURE_CUBE || options.type == INGOT_TEXTURE_CUBE_ARRAY;
    image self = {.format = describe(options.format),
                  .extent = {(int)options.width, at_least_one(options.height),
                             at_least_one(options.depth + options.layers) * (cube ? 6 : 1)}};
    options.size = sizeof options;
    assert_ok(ingot_texture_create(test_device, &options, &self.texture));
    ingot_type type = self.format->channel_type;
    int64_t size = ingot_type_size(type);
    self.bytes = size * self.format->channels * self.extent[0] * self.extent[1] * self.extent[2];
    self.pixels = shared_alloc(self.bytes);
    random_state random = {options.format};
    for (int64_t offset = 0; offset < self.bytes; offset += size) {
        uint32_t bits = (uint32_t)random_bits(&random);
        float value = (float)random_uniform(&random, -1, 1);
        if (tame && type == INGOT_F32) {
            memcpy(&bits, &value, sizeof bits);
        } else if (tame && type == INGOT_F16) {
            bits = ingot_f16_from_double(value);
        }
        memcpy(self.pixels + offset, &bits, (size_t)size);
    }
    assert_ok(ingot_copy_to_texture(test_queue, self.texture, self.pixels, 0));
    return self;
}

void image_destroy(image *self) {
    ingot_texture_destroy(self->texture);
    assert_ok(ingot_free(test_device, self->pixels));
}

void image_download(image *self) {
    assert_ok(ingot_copy_from_texture(test_queue, self->pixels, 0, self->texture));
    assert_ok(ingot_wait(test_queue));
}

channel image_channel(const image *self, int component) {
    static const struct {
        const char *word;
        channel_coding coding;
    } codings[] = {{"unorm", UNORM}, {"snorm", SNORM}, {"uint", UNSIGNED}, {"sint", SIGNED}};
    channel result = {REAL, 8 * (int)ingot_type_size(self->format->channel_type)};
    for (size_t i = 0; i < sizeof codings / sizeof *codings; i++) {
        result.coding =
            strstr(self->format->name, codings[i].word) ? codings[i].coding : result.coding;
    }
    result.coding = strstr(self->format->name, "srgb") && component < 3 ? SRGB : result.coding;
    return result;
}

uint32_t image_field(const image *self, int x, int y, int slice, int component) {
    int place = self->format->name[0] == 'b' && component < 3 ? 2 - component : component;
    int64_t pixel = x + (self->extent[0] * (y + ((int64_t)self->extent[1] * slice)));
    int64_t size = ingot_type_size(self->format->channel_type);
    uint32_t field = 0;
    memcpy(&field, self->pixels + (((pixel * self->format->channels) + place) * size),
           (size_t)size);
    return field;
}

double image_value(const image *self, int x, int y, int slice, int component) {
    if (component >= self->format->channels) {
        return component == 3;
    }
    return channel_decode(image_channel(self, component),
                          image_field(self, x, y, slice, component));
}
