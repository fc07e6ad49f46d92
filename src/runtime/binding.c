#include "runtime/binding.h"

#include "base/integer.h"
#include "runtime/argument.h"
#include "runtime/grid.h"
#include "runtime/texture.h"

#include <inttypes.h>
#include <string.h>

enum { THREADGROUP_ALIGNMENT = 16, LARGEST_STAND_IN = 1 << 16 };

ingot_parameter_kind binding_kind(const ingot_argument *argument) {
    switch (argument->kind) {
    case INGOT_ARGUMENT_THREADGROUP:
        return INGOT_PARAMETER_THREADGROUP;
    case INGOT_ARGUMENT_TEXTURE:
        return INGOT_PARAMETER_TEXTURE;
    case INGOT_ARGUMENT_SAMPLER:
        return INGOT_PARAMETER_SAMPLER;
    default:
        return INGOT_PARAMETER_BUFFER;
    }
}

static ingot_status refuse_small(int64_t bytes, const ingot_layout *layout) {
    return FAIL(INGOT_ERROR_ARGUMENT,
                "%" PRId64 " bytes are too small for one %s, which takes %" PRId64, bytes,
                layout->name, layout->size);
}

static ingot_status bind_buffer(recording *record, const ingot_parameter_info *parameter,
                                const ingot_argument *argument, bool runs, uint64_t *slot) {
    const void *pointer = argument->pointer;
    const ingot_layout *layout = parameter->layout;
    memory_use *use = NULL;
    TRY(recording_use(record, pointer, parameter->writable, &use));
    if (layout->alignment > 1 && (uintptr_t)pointer % (uintptr_t)layout->alignment != 0) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "pointer %p is misaligned: a %s needs a multiple of %" PRId64 " bytes", pointer,
                    layout->name, layout->alignment);
    }
    int64_t offset = (const char *)pointer - use->memory->pointer;
    int64_t left = use->memory->bytes - offset;
    if (argument->flags & ARGUMENT_HAS_LENGTH && argument->bytes > left) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "its length is %" PRId64 " bytes, but its allocation has %" PRId64 " left",
                    argument->bytes, left);
    }
    bool empty_array = !parameter->reference && left == 0 && (offset == 0 || !runs);
    if (left < layout->size && !empty_array) {
        return refuse_small(left, layout);
    }
    *slot = use->memory->device_address + (uint64_t)offset;
    return INGOT_OK;
}

/* Copies `bytes` into a zeroed value that holds at least one element. */
static ingot_status add_value(recording *record, const ingot_parameter_info *parameter,
                              const void *data, int64_t bytes, dispatch_command *dispatch,
                              uint64_t *slot) {
    int64_t padded = round_up(max_i64(max_i64(bytes, parameter->layout->size), 1), VALUE_ALIGNMENT);
    inline_value *value = recording_alloc(record, sizeof *value + (size_t)padded + VALUE_ALIGNMENT);
    if (!value) {
        return FAIL_NO_MEMORY("commands");
    }
    char *copy = (char *)(value + 1);
    copy += -(uintptr_t)copy % VALUE_ALIGNMENT;
    memcpy(copy, data, (size_t)bytes);
    *value = (inline_value){.next = dispatch->values,
                            .slot = slot,
                            .data = copy,
                            .bytes = padded,
                            .writable = parameter->writable};
    dispatch->values = value;
    *slot = (uintptr_t)copy;
    return INGOT_OK;
}

static ingot_status bind_value(recording *record, const ingot_parameter_info *parameter,
                               const ingot_argument *argument, dispatch_command *dispatch,
                               uint64_t *slot) {
    if (argument->kind == INGOT_ARGUMENT_VALUE && parameter->writable && !parameter->reference) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "it is an array to write, so it takes a buffer, not a value");
    }
    const void *data = NULL;
    int64_t bytes = 0;
    TRY(argument_contents(argument, parameter->layout, &data, &bytes));
    return add_value(record, parameter, data, bytes, dispatch, slot);
}

static ingot_status bind_threadgroup(const ingot_layout *layout, int64_t bytes,
                                     dispatch_command *dispatch, uint64_t *slot) {
    if (bytes < layout->size) {
        return refuse_small(bytes, layout);
    }
    if (bytes > INGOT_ABI_THREADGROUP_BYTES) {
        return FAIL(INGOT_ERROR_LIMIT,
                    "%" PRId64 " bytes of threadgroup memory are over the limit of %d", bytes,
                    INGOT_ABI_THREADGROUP_BYTES);
    }
    int64_t offset =
        round_up(dispatch->threadgroup_bytes, max_i64(THREADGROUP_ALIGNMENT, layout->alignment));
    *slot = (uint64_t)offset;
    dispatch->threadgroup_bytes = offset + bytes;
    return INGOT_OK;
}

static const char *number_family(ingot_type type) {
    if (type >= INGOT_U8 && type <= INGOT_U64) {
        return "unsigned integers";
    }
    return type >= INGOT_I8 && type <= INGOT_I64 ? "signed integers" : "floats";
}

static ingot_status bind_texture(recording *record, const ingot_parameter_info *parameter,
                                 ingot_texture *texture, uint64_t *slot) {
    TRY(texture_use(record, texture));
    if (texture->type != parameter->texture_type) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it cannot take a %s", texture_type_name(texture->type));
    }
    const ingot_pixel_format_info *format = texture->format;
    const char *held = number_family(format->normalized ? INGOT_F32 : format->channel_type);
    const char *wanted = number_family(parameter->layout->scalar);
    if (strcmp(held, wanted) != 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it works with %s, but a texture of format %s holds %s",
                    wanted, format->name, held);
    }
    *slot = texture->memory->device_address;
    return texture_is_opaque(texture) ? texture_use_memory(record, texture) : INGOT_OK;
}

ingot_status bind_parameter(recording *record, const ingot_parameter_info *parameter,
                            const ingot_argument *argument, dispatch_command *dispatch,
                            uint64_t *slot) {
    const ingot_layout *layout = parameter->layout;
    if (!argument) {
        /* A pointer stays null, which kernels test for. A reference gets zeros, because the
         * compiler may load through it ahead of the branch that guards its use. */
        bool stand_in = parameter->kind == INGOT_PARAMETER_BUFFER && parameter->reference &&
                        layout->size <= LARGEST_STAND_IN;
        return stand_in ? add_value(record, parameter, "", 0, dispatch, slot) : INGOT_OK;
    }
    if (binding_kind(argument) != parameter->kind) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it cannot take %s", argument_description(argument));
    }
    switch (argument->kind) {
    case INGOT_ARGUMENT_BUFFER:
        return bind_buffer(record, parameter, argument,
                           grid_group_count(&dispatch->launch->grid) > 0, slot);
    case INGOT_ARGUMENT_THREADGROUP:
        return bind_threadgroup(layout, argument->bytes, dispatch, slot);
    case INGOT_ARGUMENT_TEXTURE:
        return bind_texture(record, parameter, (ingot_texture *)argument->pointer, slot);
    case INGOT_ARGUMENT_SAMPLER:
        return sampler_pack(argument->pointer, slot);
    default:
        return bind_value(record, parameter, argument, dispatch, slot);
    }
}
