#include "compiler/reflect/layouts.h"

#include "base/integer.h"

#include <inttypes.h>
#include <string.h>

/* A type that lies deeper is opaque. */
enum { DEEPEST_TYPE = 64 };

static const char *const scalar_names[] = {
    [INGOT_F16] = "half",  [INGOT_BF16] = "bfloat", [INGOT_F32] = "float", [INGOT_F64] = "double",
    [INGOT_I8] = "char",   [INGOT_I16] = "short",   [INGOT_I32] = "int",   [INGOT_I64] = "long",
    [INGOT_U8] = "uchar",  [INGOT_U16] = "ushort",  [INGOT_U32] = "uint",  [INGOT_U64] = "ulong",
    [INGOT_BOOL] = "bool", [INGOT_NO_TYPE] = "void"};

static const char *const access_names[] = {"sample", "read", "write", "read_write"};
static const char *const texture_names[] = {
    [INGOT_TEXTURE_1D] = "texture1d",     [INGOT_TEXTURE_1D_ARRAY] = "texture1d_array",
    [INGOT_TEXTURE_2D] = "texture2d",     [INGOT_TEXTURE_2D_ARRAY] = "texture2d_array",
    [INGOT_TEXTURE_CUBE] = "texturecube", [INGOT_TEXTURE_CUBE_ARRAY] = "texturecube_array",
    [INGOT_TEXTURE_3D] = "texture3d"};

static described_type describe(layouts *self, int32_t node, int64_t alignment, int depth);

static bool is_tagged(const metadata *debug, int32_t node, const char *tag) {
    return node_has(debug, node, "tag", tag);
}

bare_type type_strip(const metadata *debug, int32_t node) {
    bare_type bare = {.node = node, .alias = NO_NODE};
    for (;; bare.node = node_link(debug, bare.node, "baseType")) {
        if (is_tagged(debug, bare.node, "DW_TAG_typedef")) {
            bare.alias = bare.node;
        } else if (is_tagged(debug, bare.node, "DW_TAG_const_type")) {
            bare.is_const = true;
        } else if (!is_tagged(debug, bare.node, "DW_TAG_volatile_type") &&
                   !is_tagged(debug, bare.node, "DW_TAG_restrict_type")) {
            return bare;
        }
    }
}

bool type_is_library(metadata *debug, int32_t node, const char *prefix) {
    return strncmp(node_name(debug, node), prefix, strlen(prefix)) == 0 &&
           strcmp(node_name(debug, node_link(debug, node, "scope")), "metal") == 0;
}

int32_t type_template_parameter(const metadata *debug, int32_t node, int place) {
    const char *list = node_list(debug, node, "templateParams");
    int32_t found = NO_NODE;
    for (int i = 0; i <= place; i++) {
        list_take(&list, &found);
    }
    return found;
}

static const char *keep(layouts *self, text *name) {
    const char *kept = arena_copy(self->debug->memory, text_string(name), name->length);
    self->debug->out_of_memory |= !kept || name->failed;
    text_free(name);
    return kept ? kept : "";
}

static void write_record(layouts *self, described_type *type, text *fields) {
    const ingot_layout *layout = &type->layout;
    record_put_string(fields, LAYOUT_NAME, layout->name);
    record_put_number(fields, LAYOUT_KIND, layout->kind);
    record_put_number(fields, LAYOUT_SIZE, layout->size);
    record_put_number(fields, LAYOUT_ALIGNMENT, layout->alignment);
    record_put_number(fields, LAYOUT_SCALAR, layout->scalar);
    record_put_number(fields, LAYOUT_COUNT, layout->count);
    if (layout->kind == INGOT_LAYOUT_ARRAY) {
        record_put_number(fields, LAYOUT_ELEMENT, type->element);
    }
    record_put_list(self->records, TAG_LAYOUT, fields);
    type->number = (*self->count)++;
}

static ingot_layout scalar_layout(ingot_type type) {
    return (ingot_layout){.kind = type ? INGOT_LAYOUT_SCALAR : INGOT_LAYOUT_OPAQUE,
                          .name = scalar_names[type],
                          .size = ingot_type_size(type),
                          .alignment = max_i64(ingot_type_size(type), 1),
                          .scalar = type,
                          .count = 1};
}

static ingot_type scalar_of(metadata *debug, int32_t node) {
    int64_t bits = node_number(debug, node, "size");
    int width = (bits > 8) + (bits > 16) + (bits > 32);
    if (node_has(debug, node, "encoding", "DW_ATE_boolean")) {
        return INGOT_BOOL;
    }
    if (node_has(debug, node, "encoding", "DW_ATE_float")) {
        return bits == 16 ? INGOT_F16 : INGOT_F32;
    }
    if (node_has(debug, node, "encoding", "DW_ATE_signed") ||
        node_has(debug, node, "encoding", "DW_ATE_signed_char")) {
        return (ingot_type)(INGOT_I8 + width);
    }
    if (node_has(debug, node, "encoding", "DW_ATE_unsigned") ||
        node_has(debug, node, "encoding", "DW_ATE_unsigned_char")) {
        return (ingot_type)(INGOT_U8 + width);
    }
    bool is_global = node_link(debug, node, "scope") == NO_NODE;
    return is_global && strcmp(node_name(debug, node), "bfloat") == 0 ? INGOT_BF16 : INGOT_NO_TYPE;
}

static const char *name_of(metadata *debug, bare_type type) {
    const char *name = node_name(debug, type.node);
    return *name ? name : node_name(debug, type.alias);
}

static ingot_type component_of(metadata *debug, int32_t node) {
    int32_t component = node_link(debug, type_template_parameter(debug, node, 0), "type");
    return scalar_of(debug, type_strip(debug, component).node);
}

int64_t type_argument(const metadata *debug, int32_t node, int place) {
    return node_number(debug, type_template_parameter(debug, node, place), "value");
}

int64_t texture_type_of(const metadata *debug, int32_t node) {
    return type_argument(debug, node, 0) % COUNT_OF(texture_names);
}

const char *texture_access_of(const metadata *debug, int32_t node) {
    return access_names[type_argument(debug, node, 2) % COUNT_OF(access_names)];
}

void spell_texture(metadata *debug, int32_t node, text *name) {
    int32_t component = node_link(debug, type_template_parameter(debug, node, 1), "type");
    text_format(name, "%s<%s, access::%s>", texture_names[texture_type_of(debug, node)],
                scalar_names[scalar_of(debug, type_strip(debug, component).node)],
                texture_access_of(debug, node));
}

/* Such as rgba8unorm<half4>. */
static bool is_pixel_data(metadata *debug, int32_t node) {
    return type_is_library(debug, node, "r8") || type_is_library(debug, node, "r16") ||
           type_is_library(debug, node, "rg") || type_is_library(debug, node, "srgb");
}

/* Spells a type as MSL does, without describing it: a pointer may lead back to its own struct. */
static void spell_type(metadata *debug, bare_type type, text *name) {
    const char *component = scalar_names[component_of(debug, type.node)];
    if (type.node == NO_NODE || scalar_of(debug, type.node)) {
        text_add(name, scalar_names[scalar_of(debug, type.node)]);
    } else if (type_is_library(debug, type.node, "vec<")) {
        text_format(name, "%s%s%" PRId64, type_argument(debug, type.node, 2) ? "packed_" : "",
                    component, type_argument(debug, type.node, 1));
    } else if (type_is_library(debug, type.node, "matrix<")) {
        text_format(name, "%s%" PRId64 "x%" PRId64, component, type_argument(debug, type.node, 1),
                    type_argument(debug, type.node, 2));
    } else if (type_is_library(debug, type.node, "atomic<")) {
        text_format(name, "atomic_%s", component);
    } else if (type_is_library(debug, type.node, "__texture<")) {
        spell_texture(debug, type.node, name);
    } else if (type_is_library(debug, type.node, "array<")) {
        int32_t element = node_link(debug, type_template_parameter(debug, type.node, 0), "type");
        text_add(name, "array<");
        spell_type(debug, type_strip(debug, element), name);
        text_format(name, ", %" PRId64 ">", type_argument(debug, type.node, 1));
    } else if (is_pixel_data(debug, type.node)) {
        const char *full = node_name(debug, type.node);
        int32_t value = node_link(debug, type_template_parameter(debug, type.node, 0), "type");
        text_format(name, "%.*s<", (int)strcspn(full, "<"), full);
        spell_type(debug, type_strip(debug, value), name);
        text_add(name, ">");
    } else if (is_tagged(debug, type.node, "DW_TAG_pointer_type") ||
               is_tagged(debug, type.node, "DW_TAG_reference_type")) {
        spell_type(debug, type_strip(debug, node_link(debug, type.node, "baseType")), name);
        text_add(name, is_tagged(debug, type.node, "DW_TAG_pointer_type") ? " *" : " &");
    } else {
        text_add(name, name_of(debug, type));
    }
}

/* `extents` lists the dimensions that are left. All but the outermost get their records here. */
static described_type describe_array(layouts *self, int32_t node, const char *extents, int depth) {
    int32_t extent = NO_NODE;
    if (!list_take(&extents, &extent)) {
        return describe(self, node_link(self->debug, node, "baseType"), 0, depth + 1);
    }
    described_type element = describe_array(self, node, extents, depth);
    if (element.number < 0) {
        write_record(self, &element, &(text){0});
    }
    int64_t count = max_i64(node_number(self->debug, extent, "count"), 0);
    size_t stem = strcspn(element.layout.name, "[");
    text name = {0};
    text_format(&name, "%.*s[%" PRId64 "]%s", (int)stem, element.layout.name, count,
                element.layout.name + stem);
    return (described_type){.layout = {.kind = INGOT_LAYOUT_ARRAY,
                                       .name = keep(self, &name),
                                       .size = count * element.layout.size,
                                       .alignment = element.layout.alignment,
                                       .count = count},
                            .number = -1,
                            .element = element.number};
}

typedef struct members {
    text fields;
    described_type last;
    int64_t count;
    int64_t alignment;
    bool is_packed;
    bool has_bit_fields;
} members;

/* The members of a base class count as the struct's own. */
static void read_members(layouts *self, int32_t node, int64_t base, int depth, members *found) {
    metadata *debug = self->debug;
    const char *list = node_list(debug, node, "elements");
    for (int32_t member = NO_NODE; list_take(&list, &member);) {
        int64_t offset = base + (node_number(debug, member, "offset") / 8);
        int32_t type = node_link(debug, member, "baseType");
        if (is_tagged(debug, member, "DW_TAG_inheritance") && depth < DEEPEST_TYPE) {
            read_members(self, type_strip(debug, type).node, offset, depth + 1, found);
        }
        if (!is_tagged(debug, member, "DW_TAG_member") ||
            node_has(debug, member, "flags", "DIFlagStaticMember")) {
            continue;
        }
        found->last = describe(self, type, 0, depth + 1);
        int64_t alignment =
            max_i64(found->last.layout.alignment, node_number(debug, member, "align") / 8);
        found->count++;
        found->alignment = max_i64(found->alignment, alignment);
        found->is_packed |= offset % alignment != 0;
        found->has_bit_fields |= node_has(debug, member, "flags", "DIFlagBitField");
        text field = {0};
        record_put_string(&field, FIELD_NAME, node_name(debug, member));
        record_put_number(&field, FIELD_OFFSET, offset);
        record_put_number(&field, FIELD_LAYOUT, found->last.number);
        record_put_list(&found->fields, LAYOUT_FIELD, &field);
    }
}

static described_type describe_class(layouts *self, int32_t node, int depth, text *fields) {
    metadata *debug = self->debug;
    members found = {.alignment = 1};
    if (depth < DEEPEST_TYPE) {
        read_members(self, node, 0, depth, &found);
    }
    /* These are laid out as their one member is. */
    if (found.count == 1 &&
        (type_is_library(debug, node, "matrix<") || type_is_library(debug, node, "array<") ||
         type_is_library(debug, node, "atomic<"))) {
        text_free(&found.fields);
        return found.last;
    }
    int64_t size = node_number(debug, node, "size") / 8;
    bool is_packed = found.is_packed || size % found.alignment != 0;
    ingot_layout layout = {.size = size, .count = 1};
    layout.alignment =
        max_i64(is_packed ? 1 : found.alignment, node_number(debug, node, "align") / 8);
    if (found.count > 0 && !found.has_bit_fields && !is_tagged(debug, node, "DW_TAG_union_type") &&
        !type_is_library(debug, node, "")) {
        layout.kind = INGOT_LAYOUT_STRUCT;
        layout.count = found.count;
        *fields = found.fields;
    } else {
        text_free(&found.fields);
    }
    return (described_type){.layout = layout};
}

static described_type describe_bare(layouts *self, int32_t node, int depth, text *fields) {
    metadata *debug = self->debug;
    described_type type = {.layout = scalar_layout(scalar_of(debug, node))};
    if (node == NO_NODE || type.layout.scalar) {
        return type;
    }
    if (is_tagged(debug, node, "DW_TAG_enumeration_type")) {
        int32_t underlying = type_strip(debug, node_link(debug, node, "baseType")).node;
        type.layout =
            scalar_layout(underlying == NO_NODE ? INGOT_I32 : scalar_of(debug, underlying));
    } else if (is_tagged(debug, node, "DW_TAG_pointer_type") ||
               is_tagged(debug, node, "DW_TAG_reference_type")) {
        type.layout = scalar_layout(INGOT_U64);
        type.layout.kind = INGOT_LAYOUT_POINTER;
    } else if (is_tagged(debug, node, "DW_TAG_array_type")) {
        type = describe_array(self, node, node_list(debug, node, "elements"), depth);
    } else if (type_is_library(debug, node, "vec<") && node_number(debug, node, "size") > 0) {
        type.layout = scalar_layout(component_of(debug, node));
        type.layout.kind = INGOT_LAYOUT_VECTOR;
        type.layout.count = type_argument(debug, node, 1);
        type.layout.size = node_number(debug, node, "size") / 8;
        type.layout.alignment =
            type_argument(debug, node, 2) ? type.layout.alignment : type.layout.size;
    } else {
        type = describe_class(self, node, depth, fields);
    }
    return type;
}

static described_type describe(layouts *self, int32_t node, int64_t alignment, int depth) {
    bare_type bare = type_strip(self->debug, node);
    bare.node = bare.node < self->debug->node_count ? bare.node : NO_NODE;
    described_type *known = &self->described[bare.node - NO_NODE];
    if (known->layout.name && (alignment == 0 || alignment == known->layout.alignment)) {
        return *known;
    }
    text fields = {0};
    described_type type = describe_bare(self, bare.node, depth, &fields);
    if (!is_tagged(self->debug, bare.node, "DW_TAG_array_type")) {
        text name = {0};
        spell_type(self->debug, bare, &name);
        type.layout.name = keep(self, &name);
    }
    type.layout.alignment = alignment > 0 ? alignment : type.layout.alignment;
    write_record(self, &type, &fields);
    *known = type;
    return type;
}

described_type layouts_describe(layouts *self, int32_t node, int64_t alignment) {
    return describe(self, node, alignment, 0);
}
