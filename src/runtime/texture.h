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
    allocation *memory; /* private: the descriptor, then the pixels */
};

/* Checks that the texture is the recording's device's, and keeps it alive. */
ingot_status texture_use(recording *record, ingot_texture *texture);

/* As MSL spells it: "texture2d". */
const char *texture_type_name(ingot_texture_type type);

/* Checks a sampler's options, which may be NULL, and makes its slot of the launch. */
ingot_status sampler_pack(const ingot_sampler_options *options, uint64_t *slot);

#endif
