#ifndef INGOT_RUNTIME_TEXTURE_H
#define INGOT_RUNTIME_TEXTURE_H

#include "runtime/recording.h"

#include <ingot/texture.h>

struct ingot_texture {
    atomic_long references; /* the program's, and one for each use by a command */
    ingot_device *device;
    const ingot_pixel_format_info *format;
    ingot_texture_type type;
    ingot_abi_texture descriptor;
    allocation *memory; /* private: the descriptor and then the pixels, unless it is opaque */
};

/* Whether the back end lays the pixels out in a way of its own. */
static inline bool texture_is_opaque(const ingot_texture *texture) {
    return texture->device->backend->allocate_texture != NULL;
}

/* Checks that the texture is the recording's device's, and keeps it alive. */
ingot_status texture_use(recording *record, ingot_texture *texture);

/* Declares the use of all its memory, which is then the batch's first use. */
ingot_status texture_use_memory(recording *record, const ingot_texture *texture);

/* As MSL spells it: "texture2d". */
const char *texture_type_name(ingot_texture_type type);

/* Checks a sampler's options, which may be NULL, and makes its slot of the launch. */
ingot_status sampler_pack(const ingot_sampler_options *options, uint64_t *slot);

#endif
