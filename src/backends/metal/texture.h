#ifndef INGOT_BACKENDS_METAL_TEXTURE_H
#define INGOT_BACKENDS_METAL_TEXTURE_H

#include "backends/metal/encoder.h"

ingot_status metal_allocate_texture(void *native, const ingot_texture_options *options,
                                    allocation *memory);

/* A copy command that has a texture. */
ingot_status metal_copy_pixels(metal_encoder *encoder, const command *work);

/* False for an MTLTextureType that Ingot lacks. */
bool metal_texture_type_from(ns_uint type, ingot_texture_type *found);

#endif
