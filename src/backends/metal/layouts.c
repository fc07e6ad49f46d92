#include "backends/metal/layouts.h"

#include "base/integer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { NAME_CAPACITY = 128, VECTOR_SIZES = 4, MATRIX_SIZES = 3, ADDRESS_BYTES = 8 };

static const struct {
    ns_uint data_type;
    ingot_type scalar;
    const char *name;
} scalars[] = {{MTL_TYPE_FLOAT, INGOT_F32, "float"},    {MTL_TYPE_HALF, INGOT_F16, "half"},
               {MTL_TYPE_BFLOAT, INGOT_BF16, "bfloat"}, {MTL_TYPE_BOOL, INGOT_BOOL, "bool"},
               {MTL_TYPE_CHAR, INGOT_I8, "char"},       {MTL_TYPE_UCHAR, INGOT_U8, "uchar"},
               {MTL_TYPE_SHORT, INGOT_I16, "short"},    {MTL_TYPE_USHORT, INGOT_U16, "ushort"},
               {MTL_TYPE_INT, INGOT_I32, "int"},        {MTL_TYPE_UINT, INGOT_U32, "uint"},
               {MTL_TYPE_LONG, INGOT_I64, "long"},      {MTL_TYPE_ULONG, INGOT_U64, "ulong"}};

static const ingot_layout unknown = {.name = "void", .alignment = 1, .count = 1};

void *layout_alloc(layout_store *store, size_t bytes) {
    void *memory = arena_alloc(&store->memory, bytes);
    store->failed |= !memory;
    return memory;
}

const ingot_layout *layout_keep(layout_store *store, ingot_layout layout) {
    ingot_layout *kept = layout_alloc(store, sizeof *kept);
    if (!kept) {
        return &unknown;
    }
    *kept = layout;
    return kept;
}

const char *name_keep(layout_store *store, const char *name) {
    const char *kept = arena_copy(&store->memory, name, strlen(name));
    store->failed |= !kept;
    return kept ? kept : "";
}

static ingot_layout numbers(layout_store *store, int family, int count, bool packed) {
    int64_t bytes = ingot_type_size(scalars[family].scalar);
    int64_t size = bytes * (count == 3 && !packed ? 4 : count);
    char name[NAME_CAPACITY];
    snprintf(name, sizeof name, "%s%s%d", packed ? "packed_" : "", scalars[family].name, count);
    return (ingot_layout){.kind = count == 1 ? INGOT_LAYOUT_SCALAR : INGOT_LAYOUT_VECTOR,
                          .name = count == 1 ? scalars[family].name : name_keep(store, name),
                          .size = size,
                          .alignment = packed ? bytes : size,
                          .scalar = scalars[family].scalar,
                          .count = count};
}

static ingot_layout array_of(layout_store *store, const char *name, ingot_layout element,
                             int64_t count) {
    return (ingot_layout){.kind = INGOT_LAYOUT_ARRAY,
                          .name = name_keep(store, name),
                          .size = element.size * count,
                          .alignment = element.alignment,
                          .count = count,
                          .element = layout_keep(store, element)};
}

static ingot_layout plain_layout(layout_store *store, ns_uint data_type, int64_t room) {
    for (int family = 0; family < COUNT_OF(scalars); family++) {
        ns_uint step = data_type - scalars[family].data_type;
        if (step < VECTOR_SIZES) {
            ingot_layout padded = numbers(store, family, (int)step + 1, false);
            return padded.size <= room ? padded : numbers(store, family, (int)step + 1, true);
        }
        bool has_matrices =
            scalars[family].scalar == INGOT_F32 || scalars[family].scalar == INGOT_F16;
        if (has_matrices && step < VECTOR_SIZES + (MATRIX_SIZES * MATRIX_SIZES)) {
            int columns = 2 + ((int)(step - VECTOR_SIZES) / MATRIX_SIZES);
            int rows = 2 + ((int)(step - VECTOR_SIZES) % MATRIX_SIZES);
            char name[NAME_CAPACITY];
            snprintf(name, sizeof name, "%s%dx%d", scalars[family].name, columns, rows);
            return array_of(store, name, numbers(store, family, rows, false), columns);
        }
    }
    if (data_type < MTL_TYPE_TEXTURE || data_type > MTL_TYPE_POINTER) {
        return unknown;
    }
    static const char *const names[] = {"texture", "sampler", "pointer"};
    return (ingot_layout){.kind = INGOT_LAYOUT_POINTER,
                          .name = names[data_type - MTL_TYPE_TEXTURE],
                          .size = ADDRESS_BYTES,
                          .alignment = ADDRESS_BYTES,
                          .scalar = INGOT_U64,
                          .count = 1};
}

static ingot_layout array_layout(layout_store *store, objc_id array) {
    int64_t stride = (int64_t)mtl_stride(array);
    int64_t count = (int64_t)mtl_array_length(array);
    metal_type type = {mtl_element_type(array), mtl_element_struct_type(array),
                       mtl_element_array_type(array)};
    ingot_layout element = layout_of(store, type, stride);
    element.size = stride;
    char name[NAME_CAPACITY];
    snprintf(name, sizeof name, "%s[%" PRId64 "]", element.name, count);
    return array_of(store, name, element, count);
}

static ingot_field field_of(layout_store *store, objc_id member, int64_t end) {
    int64_t offset = (int64_t)mtl_offset(member);
    metal_type type = {mtl_data_type(member), mtl_struct_type(member), mtl_array_type(member)};
    ingot_layout layout = layout_of(store, type, end - offset);
    while (offset % layout.alignment != 0) {
        layout.alignment /= 2;
    }
    return (ingot_field){name_keep(store, string_bytes(mtl_name(member))), offset,
                         layout_keep(store, layout)};
}

static ingot_layout struct_layout(layout_store *store, objc_id structure, int64_t room) {
    objc_id members = mtl_members(structure);
    ns_uint count = ns_count(members);
    ingot_field *fields = layout_alloc(store, count * sizeof *fields);
    const ingot_field **list = layout_alloc(store, count * sizeof *list);
    if (!fields || !list || count == 0) {
        return unknown;
    }
    ingot_layout layout = {.kind = INGOT_LAYOUT_STRUCT,
                           .name = "struct",
                           .alignment = 1,
                           .count = (int64_t)count,
                           .fields = list};
    for (ns_uint i = 0; i < count; i++) {
        int64_t end = i + 1 < count ? (int64_t)mtl_offset(ns_array_at(members, i + 1)) : room;
        fields[i] = field_of(store, ns_array_at(members, i), end);
        list[i] = &fields[i];
        if (fields[i].offset < layout.size) {
            layout.kind = INGOT_LAYOUT_OPAQUE; /* a union */
        }
        layout.size = max_i64(layout.size, fields[i].offset + fields[i].layout->size);
        layout.alignment = max_i64(layout.alignment, fields[i].layout->alignment);
    }
    layout.size = min_i64(round_up(layout.size, layout.alignment), room);
    /* The standard library's atomics and arrays are structs of one such member. */
    return count == 1 && strncmp(fields[0].name, "__", 2) == 0 ? *fields[0].layout : layout;
}

ingot_layout layout_of(layout_store *store, metal_type type, int64_t room) {
    if (type.data_type == MTL_TYPE_STRUCT) {
        return struct_layout(store, type.structure, room);
    }
    if (type.data_type == MTL_TYPE_ARRAY) {
        return array_layout(store, type.array);
    }
    return plain_layout(store, type.data_type, room);
}
