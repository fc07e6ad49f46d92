/* What a VALUE of `ingot run` becomes: memory on the device, and an argument that refers to it. */
#ifndef INGOT_CLI_BINDING_H
#define INGOT_CLI_BINDING_H

#include "cli/workplace.h"

/* A zeroed binding is empty. */
typedef struct binding {
    const char *spelled; /* the VALUE */
    bool is_null;
    ingot_argument argument;
    record flattened;
    array values; /* in shared memory; without data if there is nothing to show */
    ingot_texture *texture;
    ingot_sampler_options sampler;
} binding;

/* Reads `self->spelled` as the parameter's type. */
ingot_status bind_parameter_value(const workplace *place, const ingot_parameter_info *parameter,
                                  binding *self);

/* The same for a function constant. After address:BYTES, `values` is the memory at that address. */
ingot_status bind_constant_value(const workplace *place, const ingot_layout *layout, binding *self);

/* Records whatever makes `values` show the kernel's results. */
ingot_status binding_fetch(const workplace *place, const binding *self);

void binding_free(binding *self);

/* Parts of the above. */

/* Numbers or a file, into shared memory. */
ingot_status load_values(const workplace *place, const char *spelled, record element,
                         array *values);
ingot_status bind_texture_value(const workplace *place, ingot_texture_type type, binding *self);
ingot_status bind_sampler_value(binding *self);

#endif
