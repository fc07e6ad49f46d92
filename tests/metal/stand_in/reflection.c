/* Metal's reflection, which tells less than Ingot's: no struct has a name or a size of its own, a
 * packed vector looks like another, a reference looks like a pointer, and an array of textures or
 * samplers is one binding. */
#include "metal.h"

#include <string.h>

enum { NO_TYPE, STRUCT_TYPE, ARRAY_TYPE, TEXTURE_TYPE = 58, POINTER_TYPE = 60 };
enum { READ_ONLY, READ_WRITE };

/* Each class here shows some of these. */
typedef struct fact {
    object base;
    string_object *name;
    word index;
    word kind;
    word access;
    word is_argument;
    word required;
    word data_type;
    word texture_type;
    word size; /* or an array's stride */
    word alignment;
    word offset;
    word length;
    void *structure;
    void *array;
    void *pointer;
    array_object *list;
} fact;

static void destroy_fact(void *ended) {
    fact *self = ended;
    release(self->name);
    release(self->structure);
    release(self->array);
    release(self->pointer);
    release(self->list);
}

#define FACT(selector, type, member) GETTER(selector, type, fact, member)
#define FACT_CLASS(variable, class_name, base_methods, ...)                       \
    const object_class variable = {.name = (class_name),                          \
                                   .bytes = sizeof(fact),                         \
                                   .methods = (const method[]){__VA_ARGS__, {0}}, \
                                   .inherited = (base_methods),                   \
                                   .destroy = destroy_fact}

static const method binding_methods[] = {FACT("name", "@", name),
                                         FACT("type", "q", kind),
                                         FACT("access", "Q", access),
                                         FACT("index", "Q", index),
                                         FACT("isArgument", "B", is_argument),
                                         {0}};

FACT_CLASS(constant_class, "MTLFunctionConstant", NULL, FACT("name", "@", name),
           FACT("type", "Q", data_type), FACT("index", "Q", index),
           FACT("required", "B", required));
FACT_CLASS(reflection_class, "MTLComputePipelineReflection", NULL, FACT("bindings", "@", list));
FACT_CLASS(binding_class, "MTLBinding", binding_methods, {0});
FACT_CLASS(buffer_binding_class, "MTLBufferBinding", binding_methods,
           FACT("bufferAlignment", "Q", alignment), FACT("bufferDataSize", "Q", size),
           FACT("bufferDataType", "Q", data_type), FACT("bufferStructType", "@", structure),
           FACT("bufferPointerType", "@", pointer));
FACT_CLASS(threadgroup_binding_class, "MTLThreadgroupBinding", binding_methods,
           FACT("threadgroupMemoryAlignment", "Q", alignment),
           FACT("threadgroupMemoryDataSize", "Q", size));
FACT_CLASS(texture_binding_class, "MTLTextureBinding", binding_methods,
           FACT("textureType", "Q", texture_type), FACT("textureDataType", "Q", data_type),
           FACT("arrayLength", "Q", length));
FACT_CLASS(pointer_type_class, "MTLPointerType", NULL, FACT("elementArrayType", "@", array));
FACT_CLASS(struct_type_class, "MTLStructType", NULL, FACT("members", "@", list));
FACT_CLASS(member_class, "MTLStructMember", NULL, FACT("name", "@", name),
           FACT("offset", "Q", offset), FACT("dataType", "Q", data_type),
           FACT("structType", "@", structure), FACT("arrayType", "@", array));
FACT_CLASS(array_type_class, "MTLArrayType", NULL, FACT("arrayLength", "Q", length),
           FACT("stride", "Q", size), FACT("elementType", "Q", data_type),
           FACT("elementStructType", "@", structure), FACT("elementArrayType", "@", array));

static bool is_named(const ingot_layout *layout, const char *start) {
    return strncmp(layout->name, start, strlen(start)) == 0;
}

word data_type_of(const ingot_layout *layout) {
    static const word scalars[16] = {
        [INGOT_F32] = 3,   [INGOT_F16] = 16, [INGOT_I32] = 29, [INGOT_U32] = 33,
        [INGOT_I16] = 37,  [INGOT_U16] = 41, [INGOT_I8] = 45,  [INGOT_U8] = 49,
        [INGOT_BOOL] = 53, [INGOT_I64] = 81, [INGOT_U64] = 85, [INGOT_BF16] = 121};
    const ingot_layout *column = layout->element;
    switch (layout->kind) {
    case INGOT_LAYOUT_SCALAR:
    case INGOT_LAYOUT_VECTOR:
        return scalars[layout->scalar] ? scalars[layout->scalar] + (word)layout->count - 1
                                       : NO_TYPE;
    case INGOT_LAYOUT_ARRAY:
        if (column->kind != INGOT_LAYOUT_VECTOR || strpbrk(layout->name, "[<")) {
            return ARRAY_TYPE;
        }
        return scalars[column->scalar] + (word)(4 + (3 * (layout->count - 2)) + column->count - 2);
    case INGOT_LAYOUT_STRUCT:
        return STRUCT_TYPE;
    case INGOT_LAYOUT_POINTER:
        return is_named(layout, "texture") ? TEXTURE_TYPE : POINTER_TYPE;
    default:
        return NO_TYPE;
    }
}

static void describe_type(fact *self, const ingot_layout *layout);

static void add_member(fact *structure, const ingot_field *field) {
    fact *member = class_new(&member_class);
    member->name = string_new(field->name);
    member->offset = (word)field->offset;
    describe_type(member, field->layout);
    array_take(structure->list, member);
}

static void describe_type(fact *self, const ingot_layout *layout) {
    bool is_atomic = is_named(layout, "atomic");
    self->data_type = is_atomic ? STRUCT_TYPE : data_type_of(layout);
    if (self->data_type == STRUCT_TYPE) {
        fact *structure = self->structure = class_new(&struct_type_class);
        structure->list = array_new();
        if (is_atomic && layout->kind == INGOT_LAYOUT_SCALAR) {
            ingot_layout plain = *layout;
            plain.name = "";
            add_member(structure, &(ingot_field){"__s", 0, &plain});
        }
        for (int64_t i = 0; layout->kind == INGOT_LAYOUT_STRUCT && i < layout->count; i++) {
            add_member(structure, layout->fields[i]);
        }
    } else if (self->data_type == ARRAY_TYPE) {
        fact *array = self->array = class_new(&array_type_class);
        array->length = (word)layout->count;
        array->size = (word)layout->element->size;
        describe_type(array, layout->element);
    }
}

void *constant_of(const ingot_constant_info *constant, bool required) {
    fact *self = class_new(&constant_class);
    self->name = string_new(constant->name);
    self->index = (word)constant->index;
    self->data_type = data_type_of(constant->layout);
    self->required = required;
    return self;
}

static fact *binding_of(const ingot_parameter_info *parameter, bool with_types) {
    /* In the order of MTLBindingType. */
    static const object_class *const kinds[] = {&buffer_binding_class, &threadgroup_binding_class,
                                                &texture_binding_class, &binding_class};
    fact *self = class_new(kinds[parameter->kind]);
    self->kind = parameter->kind;
    self->name = string_new(parameter->name);
    self->name->bytes[strcspn(parameter->name, "[")] = '\0';
    self->index = (word)parameter->index;
    self->access = parameter->writable ? READ_WRITE : READ_ONLY;
    self->is_argument = true;
    self->length = 1;
    if (parameter->kind == INGOT_PARAMETER_SAMPLER) {
        return self;
    }
    self->size = (word)parameter->layout->size;
    self->alignment = (word)parameter->layout->alignment;
    self->texture_type = texture_type_number(parameter->texture_type);
    self->data_type = data_type_of(parameter->layout);
    if (with_types && parameter->kind == INGOT_PARAMETER_BUFFER) {
        describe_type(self, parameter->layout);
        fact *pointer = self->pointer = class_new(&pointer_type_class);
        pointer->array = retain(self->array);
    }
    return self;
}

void *reflection_of(const function_object *function, bool with_types) {
    fact *self = class_new(&reflection_class);
    self->list = array_new();
    for (int64_t i = 0; i < function->info->parameter_count; i++) {
        const ingot_parameter_info *parameter = function->info->parameters[i];
        if (!function_has_parameter(function, parameter)) {
            continue;
        }
        if (strchr(parameter->name, '[') && !strstr(parameter->name, "[0]")) {
            ((fact *)self->list->items[self->list->count - 1])->length++;
        } else {
            array_take(self->list, binding_of(parameter, with_types));
        }
    }
    return self;
}
