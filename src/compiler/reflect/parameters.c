#include "compiler/reflect/parameters.h"

#include "base/integer.h"
#include "base/status.h"
#include "compiler/generate/generate.h"
#include "compiler/kernel_abi.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const kind_names[] = {"buffer", "threadgroup", "texture", "sampler"};

enum { LONGEST_ARRAY = 128 };

typedef struct parameter {
    const parameter_syntax *syntax;
    const token *at;
    ingot_parameter_kind kind;
    int64_t index;
    int64_t elements; /* of an array of textures or samplers, which take an index each; else 0 */
    described_type type;
    text declaration;
    int64_t texture_type;
    bool reference;
    bool writable;
} parameter;

static void read_texture(layouts *types, int32_t node, parameter *self) {
    metadata *debug = types->debug;
    self->kind = INGOT_PARAMETER_TEXTURE;
    self->texture_type = texture_type_of(debug, node);
    self->type = layouts_describe(
        types, node_link(debug, type_template_parameter(debug, node, 1), "type"), 0);
    self->writable = strstr(texture_access_of(debug, node), "write") != NULL;
    spell_texture(debug, node, &self->declaration);
}

static void read_pointer(layouts *types, int32_t node, int64_t alignment, parameter *self) {
    int32_t pointee = node_link(types->debug, node, "baseType");
    bool is_const = type_strip(types->debug, pointee).is_const;
    const token *space = self->syntax->address_space;
    bool is_constant = space && is(space, "constant");
    bool is_shared = space && is(space, "threadgroup");
    self->kind = is_shared ? INGOT_PARAMETER_THREADGROUP : INGOT_PARAMETER_BUFFER;
    self->type = layouts_describe(types, pointee, alignment);
    self->writable = !is_const && !is_constant;
    text_format(&self->declaration, "%s %s%s %c",
                is_constant ? "constant" : (is_shared ? "threadgroup" : "device"),
                is_const && !is_constant ? "const " : "", self->type.layout.name,
                self->reference ? '&' : '*');
}

/* The type of the elements, for an array of textures or samplers; otherwise the node itself. */
static int32_t read_array(metadata *debug, int32_t node, parameter *self) {
    if (!type_is_library(debug, node, "array<")) {
        return node;
    }
    int32_t element =
        type_strip(debug, node_link(debug, type_template_parameter(debug, node, 0), "type")).node;
    if (!type_is_library(debug, element, "__texture<") &&
        !type_is_library(debug, element, "sampler")) {
        return node;
    }
    self->elements = type_argument(debug, node, 1);
    return self->elements >= 1 && self->elements <= LONGEST_ARRAY ? element : node;
}

static ingot_status read_type(layouts *types, const unit *parsed, int32_t type, int64_t alignment,
                              parameter *self) {
    metadata *debug = types->debug;
    int32_t node = read_array(debug, type_strip(debug, type).node, self);
    const token *space = self->syntax->address_space;
    const token *binding = self->syntax->binding;
    self->reference = node_has(debug, node, "tag", "DW_TAG_reference_type");
    if (self->reference || node_has(debug, node, "tag", "DW_TAG_pointer_type")) {
        if (space && is(space, "thread")) {
            return FAIL_AT(parsed, space, "a kernel's parameter cannot point to thread memory");
        }
        read_pointer(types, node, alignment, self);
    } else if (type_is_library(debug, node, "__texture<")) {
        read_texture(types, node, self);
    } else if (type_is_library(debug, node, "sampler")) {
        self->kind = INGOT_PARAMETER_SAMPLER;
        self->type = layouts_describe(types, NO_NODE, 0);
        text_add(&self->declaration, "sampler");
    } else if (type_is_library(debug, node, "array<")) {
        unit_complain(parsed, self->at,
                      "an array that is passed by value holds 1 to %d textures or samplers",
                      LONGEST_ARRAY);
        return INGOT_ERROR_UNSUPPORTED;
    } else if (node_has(debug, node, "tag", "DW_TAG_structure_type") && !binding &&
               !type_is_library(debug, node, "")) {
        unit_complain(parsed, self->at,
                      "Ingot does not support structs passed by value; pass their "
                      "members, or a reference in the constant address space");
        return INGOT_ERROR_UNSUPPORTED;
    } else {
        return FAIL_AT(
            parsed, self->at,
            "a kernel's parameter is a pointer or a reference in the device, constant or "
            "threadgroup address space, a texture, a sampler, or has an attribute such as "
            "[[thread_position_in_grid]]");
    }
    if (binding && !is(binding, kind_names[self->kind])) {
        return FAIL_AT(parsed, binding, "a parameter of type '%s' takes [[%s(index)]]",
                       text_string(&self->declaration), kind_names[self->kind]);
    }
    return self->index < 0 && self->index != NO_INDEX
               ? FAIL_AT(parsed, self->at, "the index %" PRId64 " is negative", self->index)
               : INGOT_OK;
}

/* One that has an index which `self` would take, if it started from `index`. */
static const parameter *holder_of(const parameter *all, int64_t count, const parameter *self,
                                  int64_t index) {
    for (int64_t i = 0; i < count; i++) {
        if (all[i].kind == self->kind && all[i].index - max_i64(self->elements - 1, 0) <= index &&
            index - max_i64(all[i].elements - 1, 0) <= all[i].index) {
            return &all[i];
        }
    }
    return NULL;
}

/* Parameters that function constants switch on and off may share an index. One without an index
 * takes the lowest that is free. */
static ingot_status assign_indices(const unit *parsed, parameter *all, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        parameter *self = &all[i];
        const parameter *other = holder_of(all, i, self, self->index);
        if (other && !(self->syntax->optional && other->syntax->optional)) {
            return FAIL_AT(parsed, self->at, "'%.*s' already has %s index %" PRId64,
                           other->at->length, other->at->start, kind_names[self->kind],
                           max_i64(self->index, other->index));
        }
        for (int64_t index = 0; self->index == NO_INDEX; index++) {
            self->index = holder_of(all, count, self, index) ? NO_INDEX : index;
        }
    }
    return INGOT_OK;
}

static void write_parameter(const parameter *self, int64_t element, text *out) {
    text fields = {0};
    text name = {0};
    if (self->syntax->name) {
        text_append(&name, self->syntax->name->start, (size_t)self->syntax->name->length);
    }
    if (self->elements > 0) {
        text_format(&name, "[%" PRId64 "]", element);
    }
    record_put_string(&fields, PARAMETER_NAME, text_string(&name));
    record_put_number(&fields, PARAMETER_KIND, self->kind);
    record_put_string(&fields, PARAMETER_DECLARATION, text_string(&self->declaration));
    record_put_number(&fields, PARAMETER_INDEX, self->index + element);
    record_put_number(&fields, PARAMETER_LAYOUT, self->type.number);
    record_put_number(&fields, PARAMETER_REFERENCE, self->reference);
    record_put_number(&fields, PARAMETER_WRITABLE, self->writable);
    record_put_number(&fields, PARAMETER_OPTIONAL, self->syntax->optional);
    record_put_number(&fields, PARAMETER_TEXTURE_TYPE, self->texture_type);
    fields.failed |= name.failed || self->declaration.failed;
    record_put_list(out, KERNEL_PARAMETER, &fields);
    text_free(&name);
}

static ingot_status read_all(layouts *types, const unit *parsed, const kernel_syntax *kernel,
                             const char *numbers, parameter *all, int64_t *count) {
    const metadata *debug = types->debug;
    int32_t pointer = type_strip(debug, debug->types[kernel->site->number]).node;
    int32_t function = type_strip(debug, node_link(debug, pointer, "baseType")).node;
    const char *list = node_list(debug, function, "types");
    int32_t type = NO_NODE;
    list_take(&list, &type); /* the result */
    for (int64_t i = 0; i < kernel->parameter_count; i++) {
        const parameter_syntax *syntax = &kernel->parameters[i];
        list_take(&list, &type);
        if (!syntax->built_in) {
            parameter *self = &all[(*count)++];
            *self = (parameter){.syntax = syntax,
                                .at = syntax->name ? syntax->name : syntax->tokens.first,
                                .index = metadata_take_number(&numbers)};
            TRY(read_type(types, parsed, type, metadata_take_number(&numbers), self));
        }
    }
    return assign_indices(parsed, all, *count);
}

ingot_status reflect_parameters(layouts *types, const unit *parsed, const kernel_syntax *kernel,
                                text *fields) {
    const char *numbers = types->debug->numbers[kernel->site->number];
    int64_t limit = metadata_take_number(&numbers);
    if (limit < 1) {
        return FAIL_AT(parsed, kernel->thread_limit ? kernel->thread_limit : kernel->site->name,
                       "a threadgroup needs at least one thread, and this allows %" PRId64, limit);
    }
    record_put_number(fields, KERNEL_MAX_THREADS, min_i64(limit, INGOT_ABI_MAX_THREADS));
    parameter *all = calloc((size_t)kernel->parameter_count + 1, sizeof *all);
    int64_t count = 0;
    ingot_status status = all ? read_all(types, parsed, kernel, numbers, all, &count)
                              : FAIL_NO_MEMORY("a kernel's parameters");
    for (int64_t i = 0; i < count; i++) {
        for (int64_t n = 0; status == INGOT_OK && n < max_i64(all[i].elements, 1); n++) {
            write_parameter(&all[i], n, fields);
        }
        text_free(&all[i].declaration);
    }
    free(all);
    return status;
}
