#include "cli/binding.h"

#include "cli/progress.h"
#include "io/files.h"

#include <inttypes.h>
#include <string.h>

static bool parse_one_count(const char *word, int64_t *count) {
    int found = 0;
    return *parse_counts(word, ',', 1, count, &found) == '\0' && found == 1;
}

ingot_status load_values(const workplace *place, const char *spelled, record element,
                         array *values) {
    array loaded;
    if (array_is_list(spelled)) {
        TRY(array_parse_list(spelled, element, &loaded));
    } else {
        progress_show("reading", spelled);
        TRY(array_read(spelled, &element, &loaded));
    }
    ingot_status status = workplace_copy(place, &loaded, INGOT_NO_TYPE, values);
    array_free(&loaded);
    return status;
}

static ingot_status make_zeros(const workplace *place, const char *shape, binding *self) {
    array *values = &self->values;
    values->element = self->flattened;
    /* A vector's components take one more dimension in a file. */
    const char *after = parse_counts(shape, 'x', ARRAY_MAX_RANK - 1, values->shape, &values->rank);
    if (*after || values->rank == 0) {
        return FAIL_USAGE("zeros: takes a count such as 100 or 10x10, not \"%s\"", shape);
    }
    return workplace_allocate(place, values);
}

static ingot_status refuse_count(const binding *self, const array *values) {
    int64_t wanted = self->flattened.count;
    return FAIL(INGOT_ERROR_ARGUMENT, "it takes %" PRId64 " value%s, not %" PRId64, wanted,
                wanted == 1 ? "" : "s", array_count(values) * wanted);
}

static ingot_status bind_buffer(const workplace *place, const ingot_parameter_info *parameter,
                                binding *self) {
    if (after_prefix(self->spelled, "texture:")) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it takes numbers, a file or zeros:COUNT, not a texture");
    }
    TRY(record_from_layout(parameter->layout, &self->flattened));
    const char *shape = after_prefix(self->spelled, "zeros:");
    TRY(shape ? make_zeros(place, shape, self)
              : load_values(place, self->spelled, self->flattened, &self->values));
    /* Generated code ends a struct with an array of one element, and reads past it. */
    bool may_run_on =
        parameter->layout->kind == INGOT_LAYOUT_STRUCT && !array_is_list(self->spelled);
    if (parameter->reference && array_count(&self->values) != 1 && !may_run_on) {
        return refuse_count(self, &self->values);
    }
    self->argument = ingot_buffer(self->values.data);
    return INGOT_OK;
}

static ingot_status bind_threadgroup(binding *self) {
    int64_t bytes = 0;
    if (!self->is_null && !parse_one_count(self->spelled, &bytes)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it takes a count of bytes, not \"%s\"", self->spelled);
    }
    self->argument = ingot_threadgroup_memory(bytes);
    return INGOT_OK;
}

ingot_status bind_parameter_value(const workplace *place, const ingot_parameter_info *parameter,
                                  binding *self) {
    self->is_null = strcmp(self->spelled, "null") == 0;
    if (parameter->kind == INGOT_PARAMETER_THREADGROUP) {
        return bind_threadgroup(self);
    }
    if (parameter->kind == INGOT_PARAMETER_SAMPLER) {
        return bind_sampler_value(self);
    }
    bool is_texture = parameter->kind == INGOT_PARAMETER_TEXTURE;
    if (self->is_null) {
        self->argument = is_texture ? ingot_texture_argument(NULL) : ingot_buffer(NULL);
        return INGOT_OK;
    }
    return is_texture ? bind_texture_value(place, parameter->texture_type, self)
                      : bind_buffer(place, parameter, self);
}

static ingot_status bind_address(const workplace *place, const char *size, binding *self) {
    int64_t bytes = 0;
    if (!parse_one_count(size, &bytes) || bytes == 0) {
        return FAIL_USAGE("address: takes a count of bytes, not \"%s\"", size);
    }
    ingot_type type = self->flattened.slots->type;
    if (self->flattened.count != 1 || ingot_type_size(type) != sizeof(uint64_t)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "an address needs one integer of 64 bits");
    }
    int64_t alignment = 1;
    while (alignment < bytes && alignment < INT64_MAX / 2) {
        alignment *= 2;
    }
    uint64_t address = 0;
    TRY(ingot_alloc_aligned(place->device, bytes, alignment, INGOT_PRIVATE, &self->values.data));
    TRY(ingot_device_address(place->device, self->values.data, &address));
    self->argument = ingot_value(type, &address);
    return INGOT_OK;
}

ingot_status bind_constant_value(const workplace *place, const ingot_layout *layout,
                                 binding *self) {
    TRY(record_from_layout(layout, &self->flattened));
    const char *size = after_prefix(self->spelled, "address:");
    if (size) {
        return bind_address(place, size, self);
    }
    TRY(array_parse_list(self->spelled, self->flattened, &self->values));
    if (array_count(&self->values) != 1) {
        return refuse_count(self, &self->values);
    }
    self->argument = ingot_bytes(self->values.data, layout->size);
    return INGOT_OK;
}

ingot_status binding_fetch(const workplace *place, const binding *self) {
    return self->texture
               ? ingot_copy_from_texture(place->queue, self->values.data, 0, self->texture)
               : INGOT_OK;
}

void binding_free(binding *self) {
    ingot_texture_destroy(self->texture);
    array_free(&self->values);
    record_free(&self->flattened);
}
