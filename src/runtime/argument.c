#include "runtime/argument.h"

#include "base/status.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_BYTES = 4096 };

ingot_argument ingot_buffer(const void *pointer) {
    return (ingot_argument){.kind = INGOT_ARGUMENT_BUFFER, .pointer = pointer};
}

ingot_argument ingot_buffer_range(const void *pointer, int64_t bytes) {
    return (ingot_argument){.kind = INGOT_ARGUMENT_BUFFER,
                            .flags = ARGUMENT_HAS_LENGTH,
                            .pointer = pointer,
                            .bytes = bytes};
}

ingot_argument ingot_value(ingot_type type, const void *value) {
    ingot_argument argument = {.kind = INGOT_ARGUMENT_VALUE, .type = type};
    if (value) {
        argument.bytes = ingot_type_size(type);
        memcpy(&argument.bits, value, (size_t)argument.bytes);
    }
    return argument;
}

ingot_argument ingot_bytes(const void *data, int64_t bytes) {
    return (ingot_argument){.kind = INGOT_ARGUMENT_BYTES, .pointer = data, .bytes = bytes};
}

ingot_argument ingot_threadgroup_memory(int64_t bytes) {
    return (ingot_argument){.kind = INGOT_ARGUMENT_THREADGROUP, .bytes = bytes};
}

ingot_argument ingot_texture_argument(ingot_texture *texture) {
    return (ingot_argument){.kind = INGOT_ARGUMENT_TEXTURE, .pointer = texture};
}

ingot_argument ingot_sampler_argument(const ingot_sampler_options *options) {
    return (ingot_argument){.kind = INGOT_ARGUMENT_SAMPLER, .pointer = options};
}

ingot_argument ingot_uses(const void *pointer) {
    return (ingot_argument){.kind = INGOT_ARGUMENT_USES, .pointer = pointer};
}

ingot_argument ingot_uses_texture(ingot_texture *texture) {
    return (ingot_argument){.kind = INGOT_ARGUMENT_USES_TEXTURE, .pointer = texture};
}

ingot_argument ingot_named(const char *name, ingot_argument argument) {
    argument.binding = INGOT_BY_NAME;
    argument.name = name;
    return argument;
}

ingot_argument ingot_at(int64_t index, ingot_argument argument) {
    argument.binding = INGOT_BY_INDEX;
    argument.index = index;
    return argument;
}

static const char *flaw_of(const ingot_argument *argument) {
    if (argument->kind < INGOT_ARGUMENT_BUFFER || argument->kind > INGOT_ARGUMENT_USES_TEXTURE ||
        (unsigned)argument->binding > INGOT_BY_INDEX || argument->flags > ARGUMENT_HAS_LENGTH) {
        return "was not made by ingot_buffer, INGOT_VALUE or their kin";
    }
    if (argument->binding == INGOT_BY_NAME && !argument->name) {
        return "has a NULL name";
    }
    if (argument->binding == INGOT_BY_INDEX && argument->index < 0) {
        return "has a negative index";
    }
    if (argument->bytes < 0) {
        return "has a negative size";
    }
    if (argument->kind == INGOT_ARGUMENT_VALUE && argument->bytes == 0) {
        return "is a value with no type or no data";
    }
    return NULL;
}

ingot_status arguments_check(const ingot_argument *arguments, int64_t count) {
    if (count < 0 || (count > 0 && !arguments)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "there cannot be %" PRId64 " arguments at %p", count,
                    (const void *)arguments);
    }
    for (int64_t i = 0; i < count; i++) {
        const char *flaw = flaw_of(&arguments[i]);
        if (flaw) {
            return FAIL(INGOT_ERROR_ARGUMENT, "argument %" PRId64 " %s", i + 1, flaw);
        }
    }
    return INGOT_OK;
}

const char *argument_description(const ingot_argument *argument) {
    static const char *const descriptions[] = {
        [INGOT_ARGUMENT_BUFFER] = "a buffer",
        [INGOT_ARGUMENT_VALUE] = "a value",
        [INGOT_ARGUMENT_BYTES] = "raw bytes",
        [INGOT_ARGUMENT_THREADGROUP] = "threadgroup memory",
        [INGOT_ARGUMENT_TEXTURE] = "a texture",
        [INGOT_ARGUMENT_USES] = "ingot_uses",
        [INGOT_ARGUMENT_SAMPLER] = "a sampler",
        [INGOT_ARGUMENT_USES_TEXTURE] = "ingot_uses_texture",
    };
    return descriptions[argument->kind];
}

static bool is_integer(ingot_type type) {
    return type >= INGOT_I8 && type <= INGOT_U64;
}

/* In C, `true` and `a < b` are ints. */
static bool is_truth_value(const ingot_argument *value) {
    return value->type == INGOT_I32 && value->bits <= 1;
}

static ingot_status check_value(const ingot_argument *value, const ingot_layout *layout) {
    bool scalar = layout->kind == INGOT_LAYOUT_SCALAR || layout->kind == INGOT_LAYOUT_POINTER;
    if (!scalar) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it is %s, but the value is one %s; pass raw bytes",
                    layout->name, ingot_type_name(value->type));
    }
    if (value->type == layout->scalar || (layout->scalar == INGOT_BOOL && is_truth_value(value))) {
        return INGOT_OK;
    }
    if (!is_integer(value->type) || !is_integer(layout->scalar) || value->bytes != layout->size) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it is %s (%s), but the value is %s%s", layout->name,
                    ingot_type_name(layout->scalar), ingot_type_name(value->type),
                    value->type == INGOT_F64 ? " (a double)" : "");
    }
    if (value->bits >> ((8 * value->bytes) - 1)) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it is %s (%s), which cannot hold the %s 0x%" PRIx64,
                    layout->name, ingot_type_name(layout->scalar), ingot_type_name(value->type),
                    value->bits);
    }
    return INGOT_OK;
}

ingot_status argument_contents(const ingot_argument *argument, const ingot_layout *layout,
                               const void **data, int64_t *bytes) {
    if (argument->kind == INGOT_ARGUMENT_VALUE) {
        *data = &argument->bits;
        *bytes = layout->size;
        return check_value(argument, layout);
    }
    /* C has no reason to pad a vector of three to four. */
    bool three = layout->kind == INGOT_LAYOUT_VECTOR && layout->count == 3;
    int64_t needed = three ? 3 * ingot_type_size(layout->scalar) : layout->size;
    if (argument->bytes < needed) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "%" PRId64 " bytes are too small for a %s, which takes %" PRId64,
                    argument->bytes, layout->name, needed);
    }
    if (argument->bytes > LARGEST_BYTES) {
        return FAIL(INGOT_ERROR_LIMIT,
                    "%" PRId64 " raw bytes are over the limit of %d; use a buffer", argument->bytes,
                    LARGEST_BYTES);
    }
    if (!argument->pointer) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the pointer to its bytes is NULL");
    }
    *data = argument->pointer;
    *bytes = argument->bytes;
    return INGOT_OK;
}
