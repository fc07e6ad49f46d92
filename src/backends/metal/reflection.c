#include "backends/metal/reflection.h"

#include "backends/metal/texture.h"
#include "base/integer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Twice Metal's 31 buffers, 31 blocks of threadgroup memory, 128 textures and 16 samplers. */
enum { MOST_PARAMETERS = 412 };

typedef struct reflector {
    const signature *declared;
    layout_store *store;
    ingot_parameter_info *parameters[MOST_PARAMETERS];
    int probes_with[MOST_PARAMETERS]; /* how many of the pipelines had each */
    int count;
} reflector;

static int compare_constants(const void *left, const void *right) {
    const ingot_constant_info *const *a = left;
    const ingot_constant_info *const *b = right;
    return ((*a)->index > (*b)->index) - ((*a)->index < (*b)->index);
}

static void read_constants(layout_store *store, objc_id constants, ingot_kernel_info *info) {
    ns_uint count = ns_count(constants);
    ingot_constant_info *all = layout_alloc(store, count * sizeof *all);
    const ingot_constant_info **list = layout_alloc(store, count * sizeof *list);
    if (!all || !list) {
        return;
    }
    for (ns_uint i = 0; i < count; i++) {
        objc_id constant = ns_array_at(constants, i);
        metal_type type = {.data_type = mtl_constant_type(constant)};
        all[i] = (ingot_constant_info){
            .name = name_keep(store, string_bytes(mtl_name(constant))),
            .index = (int64_t)mtl_index(constant),
            .layout = layout_keep(store, layout_of(store, type, CONSTANT_CAPACITY))};
        list[i] = &all[i];
    }
    qsort((void *)list, count, sizeof *list, compare_constants);
    info->constants = list;
    info->constant_count = (int64_t)count;
}

static ingot_layout buffer_layout(layout_store *store, objc_id binding) {
    metal_type type = {.data_type = mtl_buffer_data_type(binding)};
    if (type.data_type == MTL_TYPE_STRUCT) {
        type.structure = mtl_buffer_struct_type(binding);
    } else if (type.data_type == MTL_TYPE_ARRAY) {
        type.array = mtl_element_array_type(mtl_buffer_pointer_type(binding));
    }
    int64_t size = (int64_t)mtl_buffer_data_size(binding);
    ingot_layout layout = layout_of(store, type, size);
    layout.size = size;
    layout.alignment = max_i64((int64_t)mtl_buffer_alignment(binding), 1);
    return layout;
}

/* Fills in all but the spelling. False for a kind of argument that Ingot cannot bind. */
static bool read_binding(layout_store *store, objc_id binding, ingot_parameter_info *parameter,
                         ingot_layout *layout) {
    *parameter = (ingot_parameter_info){.index = (int64_t)mtl_index(binding),
                                        .writable = mtl_access(binding) != MTL_ACCESS_READ_ONLY};
    *layout = layout_of(store, (metal_type){0}, 0);
    switch (mtl_binding_type(binding)) {
    case MTL_BINDING_BUFFER:
        *layout = buffer_layout(store, binding);
        return true;
    case MTL_BINDING_THREADGROUP:
        parameter->kind = INGOT_PARAMETER_THREADGROUP;
        layout->name = "element";
        layout->size = (int64_t)mtl_threadgroup_data_size(binding);
        layout->alignment = max_i64((int64_t)mtl_threadgroup_alignment(binding), 1);
        return true;
    case MTL_BINDING_TEXTURE:
        parameter->kind = INGOT_PARAMETER_TEXTURE;
        *layout = layout_of(store, (metal_type){.data_type = mtl_texture_data_type(binding)},
                            CONSTANT_CAPACITY);
        return metal_texture_type_from(mtl_texture_type(binding), &parameter->texture_type);
    case MTL_BINDING_SAMPLER:
        parameter->kind = INGOT_PARAMETER_SAMPLER;
        parameter->writable = false;
        return true;
    default:
        return false;
    }
}

/* With no source, a buffer is taken for a pointer, in an address space that is not known. */
static void guess_declaration(const ingot_parameter_info *parameter, const ingot_layout *layout,
                              text *declaration) {
    if (parameter->kind == INGOT_PARAMETER_BUFFER) {
        text_format(declaration, "%s %s *", parameter->writable ? "device" : "const", layout->name);
    } else if (parameter->kind == INGOT_PARAMETER_TEXTURE) {
        text_format(declaration, "texture<%s>", layout->name);
    } else {
        text_add(declaration,
                 parameter->kind == INGOT_PARAMETER_SAMPLER ? "sampler" : "threadgroup memory");
    }
}

static void spell_parameter(reflector *self, const char *name, ingot_parameter_info *parameter,
                            ingot_layout layout) {
    declared_parameter declared;
    if (!signature_parameter(self->declared, name, &declared)) {
        guess_declaration(parameter, &layout, &declared.declaration);
    } else if (layout.kind == INGOT_LAYOUT_STRUCT || layout.kind == INGOT_LAYOUT_OPAQUE) {
        layout.name = name_keep(self->store, text_string(&declared.type_name));
    }
    parameter->declaration = name_keep(self->store, text_string(&declared.declaration));
    parameter->layout = layout_keep(self->store, layout);
    parameter->reference = declared.reference;
    parameter->optional = declared.optional;
    self->store->failed |= declared.declaration.failed || declared.type_name.failed;
    declared_parameter_free(&declared);
}

static int place_among_known(const reflector *self, const ingot_parameter_info *parameter) {
    for (int i = 0; i < self->count; i++) {
        const ingot_parameter_info *known = self->parameters[i];
        if (known->kind == parameter->kind && known->index == parameter->index &&
            strcmp(known->name, parameter->name) == 0) {
            return i;
        }
    }
    return -1;
}

static void insert(reflector *self, int place, ingot_parameter_info *parameter) {
    for (int i = self->count++; i > place; i--) {
        self->parameters[i] = self->parameters[i - 1];
        self->probes_with[i] = self->probes_with[i - 1];
    }
    self->parameters[place] = parameter;
    self->probes_with[place] = 0;
}

/* Of an array of textures or samplers; otherwise 0. Metal tells it only for textures, so the source
 * must spell a number for samplers. */
static ingot_status count_elements(const reflector *self, objc_id binding, int64_t *count) {
    long type = mtl_binding_type(binding);
    bool is_texture = type == MTL_BINDING_TEXTURE;
    const char *name = string_bytes(mtl_name(binding));
    declared_parameter declared = {0};
    bool is_array = (is_texture || type == MTL_BINDING_SAMPLER) &&
                    signature_parameter(self->declared, name, &declared) &&
                    strcmp(text_string(&declared.type_name), "array") == 0;
    const char *comma = strrchr(text_string(&declared.declaration), ',');
    char *end = NULL;
    int64_t spelt = is_array && comma ? strtol(comma + 1, &end, 0) : 0;
    spelt = end && *end == '>' ? spelt : 0;
    declared_parameter_free(&declared);
    int64_t length = is_texture ? (int64_t)mtl_texture_count(binding) : spelt;
    if (is_array && length < 1) {
        return FAIL(INGOT_ERROR_UNSUPPORTED, "the length of %s must be written as a number", name);
    }
    *count = is_array || length > 1 ? length : 0;
    return INGOT_OK;
}

/* Bindings come in the order of their declaration, so a new one follows the one at `*place`. An
 * array's elements are parameters of their own; `element` is -1 for any other. */
static ingot_status merge_parameter(reflector *self, objc_id binding, int64_t element, int *place) {
    const char *name = string_bytes(mtl_name(binding));
    ingot_parameter_info *parameter = layout_alloc(self->store, sizeof *parameter);
    ingot_layout layout;
    if (!parameter) {
        return FAIL_NO_MEMORY("a kernel's reflection");
    }
    if (!read_binding(self->store, binding, parameter, &layout)) {
        return FAIL(INGOT_ERROR_UNSUPPORTED, "parameter %s is of a kind that cannot be bound",
                    name);
    }
    text own_name = {0};
    text_add(&own_name, name);
    if (element >= 0) {
        text_format(&own_name, "[%" PRId64 "]", element);
        parameter->index += element;
    }
    parameter->name = name_keep(self->store, text_string(&own_name));
    self->store->failed |= own_name.failed;
    text_free(&own_name);
    int known = place_among_known(self, parameter);
    *place = known >= 0 ? known : *place + 1;
    if (known < 0) {
        spell_parameter(self, name, parameter, layout);
        insert(self, *place, parameter);
    }
    self->probes_with[*place]++;
    return INGOT_OK;
}

static ingot_status merge_bindings(reflector *self, objc_id bindings) {
    int place = -1;
    for (ns_uint i = 0; i < ns_count(bindings); i++) {
        objc_id binding = ns_array_at(bindings, i);
        if (!mtl_is_argument(binding)) {
            continue;
        }
        int64_t elements = 0;
        TRY(count_elements(self, binding, &elements));
        for (int64_t n = 0; n < max_i64(elements, 1) && self->count < MOST_PARAMETERS; n++) {
            TRY(merge_parameter(self, binding, elements > 0 ? n : -1, &place));
        }
    }
    return INGOT_OK;
}

/* Each component of each constant is 0, or each is 1. The caller releases them. */
static objc_id uniform_values(objc_id constants, const ingot_kernel_info *info, bool ones) {
    objc_id values = new_object("MTLFunctionConstantValues");
    for (ns_uint i = 0; i < ns_count(constants); i++) {
        objc_id constant = ns_array_at(constants, i);
        const ingot_constant_info *const *known = info->constants;
        while ((*known)->index != (int64_t)mtl_index(constant)) {
            known++;
        }
        const ingot_layout *layout = (*known)->layout;
        uint64_t one = layout->scalar == INGOT_F32    ? 0x3F800000
                       : layout->scalar == INGOT_BF16 ? 0x3F80
                       : layout->scalar == INGOT_F16  ? 0x3C00
                                                      : 1;
        size_t step = (size_t)ingot_type_size(layout->scalar);
        _Alignas(CONSTANT_CAPACITY) char bytes[CONSTANT_CAPACITY] = {0};
        for (int64_t component = 0; ones && component < layout->count; component++) {
            memcpy(bytes + ((size_t)component * step), &one, step);
        }
        mtl_set_constant(values, bytes, mtl_constant_type(constant), mtl_index(constant));
    }
    return values;
}

static ingot_status probe(const metal_device *device, const pipeline_request *request,
                          reflector *self, ingot_kernel_info *info, objc_id *pipeline) {
    objc_id bindings = NULL;
    TRY(metal_make_pipeline(device, request, pipeline, &bindings));
    info->max_threads_per_group =
        max_i64(info->max_threads_per_group, (int64_t)mtl_max_threads(*pipeline));
    TRY_IN(merge_bindings(self, bindings), "kernel %s", request->name);
    return INGOT_OK;
}

static void list_parameters(const reflector *self, int probes, ingot_kernel_info *info) {
    const ingot_parameter_info **list = layout_alloc(self->store, self->count * sizeof *list);
    for (int i = 0; list && i < self->count; i++) {
        self->parameters[i]->optional |= self->probes_with[i] < probes;
        list[i] = self->parameters[i];
    }
    info->parameters = list;
    info->parameter_count = self->count;
}

/* A parameter that a function constant takes away is missing from that pipeline's reflection. So
 * where there may be one, the function is tried with its constants all set, and all clear. */
ingot_status metal_reflect(const metal_device *device, pipeline_request request,
                           const signature *declared, layout_store *store, ingot_kernel_info *info,
                           objc_id *pipeline) {
    objc_id constants = NULL;
    TRY(metal_constants_of(request.library, request.name, &constants));
    *info = (ingot_kernel_info){.name = request.name};
    read_constants(store, constants, info);
    bool is_special = info->constant_count > 0;
    int probes = is_special && (declared->has_optional || declared->count == 0) ? 2 : 1;
    reflector self = {.declared = declared, .store = store};
    ingot_status status = INGOT_OK;
    for (int i = 0; i < probes && status == INGOT_OK && !store->failed; i++) {
        request.constants = is_special ? uniform_values(constants, info, i == 0) : NULL;
        status = probe(device, &request, &self, info, pipeline);
        ns_release(request.constants);
        if (is_special || status != INGOT_OK) {
            ns_release(*pipeline);
            *pipeline = NULL;
        }
    }
    TRY(status);
    list_parameters(&self, probes, info);
    return store->failed ? FAIL_NO_MEMORY("a kernel's reflection") : INGOT_OK;
}
