/* The values of texture and sampler parameters. */
#include "cli/binding.h"

#include "base/integer.h"
#include "base/text.h"

#include <string.h>

enum { CUBE_FACES = 6 };

/* The format whose name runs from `name` to a colon or the end. */
static ingot_status find_format(const char *name, const ingot_pixel_format_info **format) {
    text known = {0};
    for (int64_t i = 0; (*format = ingot_pixel_format_list(i)); i++) {
        const char *after = after_prefix(name, (*format)->name);
        if (after && (*after == '\0' || *after == ':')) {
            text_free(&known);
            return INGOT_OK;
        }
        text_format(&known, "%s%s", i ? ", " : "", (*format)->name);
    }
    message_set("there is no pixel format \"%.*s\"; there are %s", (int)strcspn(name, ":"), name,
                text_string(&known));
    text_free(&known);
    return USAGE_STATUS;
}

static ingot_status fill_texture(const workplace *place, const char *contents, binding *self) {
    const array *pixels = &self->values;
    array loaded;
    TRY(load_values(place, contents, pixels->element, &loaded));
    /* Rows of another width would shear the picture. */
    int64_t width = loaded.rank > 1 ? loaded.shape[loaded.rank - 1] : 1;
    bool other_width = width != 1 && width != pixels->shape[pixels->rank - 1];
    if (array_count(&loaded) != array_count(pixels) || other_width) {
        char shapes[2][SHAPE_TEXT_CAPACITY];
        return FAIL(INGOT_ERROR_ARGUMENT, "in pixels, rows first, the texture is %s and %s is %s",
                    array_shape_text(pixels, shapes[0]), contents,
                    array_shape_text(&loaded, shapes[1]));
    }
    return ingot_copy_to_texture(place->queue, self->texture, loaded.data, 0);
}

/* Fills in the extents, and the shape in which pixels are shown: the same backward, with a cube's
 * faces. Gives what follows the size. */
static ingot_status parse_size(binding *self, ingot_texture_options *options, const char **rest) {
    static const char *const forms[] = {
        [INGOT_TEXTURE_1D] = "W",     [INGOT_TEXTURE_1D_ARRAY] = "WxL",
        [INGOT_TEXTURE_2D] = "WxH",   [INGOT_TEXTURE_2D_ARRAY] = "WxHxL",
        [INGOT_TEXTURE_CUBE] = "WxH", [INGOT_TEXTURE_CUBE_ARRAY] = "WxHxL",
        [INGOT_TEXTURE_3D] = "WxHxD"};
    const char *form = forms[options->type];
    const char *size = after_prefix(self->spelled, "texture:");
    int64_t extent[3];
    int found = 0;
    const char *after = parse_counts(size ? size : "", 'x', 3, extent, &found);
    if (2 * found != (int)strlen(form) + 1 || *after != ':') {
        return FAIL(INGOT_ERROR_ARGUMENT, "it takes texture:%s:FORMAT, not \"%s\"", form,
                    self->spelled);
    }
    *rest = after + 1;
    bool is_cube = options->type == INGOT_TEXTURE_CUBE || options->type == INGOT_TEXTURE_CUBE_ARRAY;
    array *pixels = &self->values;
    for (int64_t i = found - 1; i >= 0; i--) {
        const char axis = form[2 * i];
        if (axis == 'H' && is_cube) {
            pixels->shape[pixels->rank++] = CUBE_FACES;
        }
        pixels->shape[pixels->rank++] = extent[i];
        options->width = axis == 'W' ? extent[i] : options->width;
        options->height = axis == 'H' ? extent[i] : options->height;
        options->depth = axis == 'D' ? extent[i] : options->depth;
        options->layers = axis == 'L' ? extent[i] : options->layers;
    }
    return INGOT_OK;
}

ingot_status bind_texture_value(const workplace *place, ingot_texture_type type, binding *self) {
    ingot_texture_options options = {.size = sizeof options, .type = type};
    const char *rest = NULL;
    const ingot_pixel_format_info *format = NULL;
    TRY(parse_size(self, &options, &rest));
    TRY(find_format(rest, &format));
    options.format = format->format;
    TRY(ingot_texture_create(place->device, &options, &self->texture));
    self->argument = ingot_texture_argument(self->texture);
    self->values.element = record_of_scalars(format->channel_type, format->channels);
    TRY(workplace_allocate(place, &self->values));
    const char *contents = strchr(rest, ':');
    return contents ? fill_texture(place, contents + 1, self) : INGOT_OK;
}

/* Where the word at `at` stands among `words`, which have a space after each; or -1. */
static int find_word(const char *at, const char *words) {
    size_t length = strcspn(at, ",");
    for (int place = 0; *words; place++) {
        size_t own = strcspn(words, " ");
        if (own == length && strncmp(at, words, length) == 0) {
            return place;
        }
        words += own + 1;
    }
    return -1;
}

/* Each list is in the order of its enum. */
#define FILTERS "nearest linear "
#define ADDRESS_MODES "clamp_to_edge clamp_to_zero clamp_to_border repeat mirrored_repeat "
#define BORDERS "transparent_black opaque_black opaque_white "
#define COORDINATES "normalized pixel "

static ingot_status take_sampler_word(const char *at, ingot_sampler_options *sampler) {
    if (find_word(at, FILTERS) >= 0) {
        sampler->min_filter = sampler->mag_filter = (ingot_filter)find_word(at, FILTERS);
    } else if (find_word(at, ADDRESS_MODES) >= 0) {
        for (int axis = 0; axis < COUNT_OF(sampler->address); axis++) {
            sampler->address[axis] = (ingot_address_mode)find_word(at, ADDRESS_MODES);
        }
    } else if (find_word(at, BORDERS) >= 0) {
        sampler->border_color = (ingot_border_color)find_word(at, BORDERS);
    } else if (find_word(at, COORDINATES) >= 0) {
        sampler->pixel_coordinates = find_word(at, COORDINATES);
    } else {
        return FAIL_USAGE("\"%.*s\" is none of " FILTERS ADDRESS_MODES BORDERS COORDINATES
                          "(joined by commas)",
                          (int)strcspn(at, ","), at);
    }
    return INGOT_OK;
}

ingot_status bind_sampler_value(binding *self) {
    self->sampler.size = sizeof self->sampler;
    self->argument = ingot_sampler_argument(&self->sampler);
    for (const char *at = self->is_null ? NULL : self->spelled; at;) {
        TRY(take_sampler_word(at, &self->sampler));
        const char *comma = strchr(at, ',');
        at = comma ? comma + 1 : NULL;
    }
    return INGOT_OK;
}
