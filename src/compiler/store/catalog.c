#include "compiler/store/catalog.h"

#include "base/status.h"
#include "compiler/compiler.h"
#include "compiler/kernel_abi.h"

/* More than any type's size or alignment, and little enough that their sums do not overflow. */
#define LARGEST_TYPE (INT64_C(1) << 60)

typedef struct reader {
    catalog *read;
    arena *memory;
    int64_t source_count;
    bool out_of_memory;
} reader;

static void *allocate(reader *self, int64_t count, size_t size) {
    void *memory = arena_alloc(self->memory, ((size_t)count + 1) * size);
    self->out_of_memory |= !memory;
    return memory;
}

/* A layout may name only earlier ones, so there are no cycles. NULL if it names another. */
static const ingot_layout *layout_in(const reader *self, slice record, unsigned tag) {
    int64_t number = record_number(record, tag);
    return number < self->read->layout_count ? &self->read->layouts[number] : NULL;
}

static bool read_fields(reader *self, slice record, ingot_layout *layout) {
    layout->count = record_count(record, LAYOUT_FIELD);
    ingot_field *fields = allocate(self, layout->count, sizeof *fields);
    const ingot_field **list = allocate(self, layout->count, sizeof(ingot_field *));
    layout->fields = list;
    bool valid = fields && list;
    for (slice each; valid && record_take(&record, LAYOUT_FIELD, &each); *list++ = fields++) {
        *fields = (ingot_field){.name = record_string(each, FIELD_NAME),
                                .offset = record_number(each, FIELD_OFFSET),
                                .layout = layout_in(self, each, FIELD_LAYOUT)};
        valid = fields->layout && fields->offset <= layout->size - fields->layout->size;
    }
    return valid;
}

static bool holds_scalars(const ingot_layout *layout) {
    return layout->kind == INGOT_LAYOUT_SCALAR || layout->kind == INGOT_LAYOUT_VECTOR ||
           layout->kind == INGOT_LAYOUT_POINTER;
}

static bool read_layout(reader *self, slice record, ingot_layout *layout) {
    int64_t kind = record_number(record, LAYOUT_KIND);
    *layout = (ingot_layout){.kind = kind <= INGOT_LAYOUT_POINTER ? (ingot_layout_kind)kind
                                                                  : INGOT_LAYOUT_OPAQUE,
                             .name = record_string(record, LAYOUT_NAME),
                             .size = record_number(record, LAYOUT_SIZE),
                             .alignment = record_number(record, LAYOUT_ALIGNMENT),
                             .scalar = (ingot_type)record_number(record, LAYOUT_SCALAR),
                             .count = record_number(record, LAYOUT_COUNT)};
    int64_t step = ingot_type_size(layout->scalar);
    if (holds_scalars(layout) && layout->count < 1) {
        return false;
    }
    /* A later release may have more scalar types, as it may have more kinds. */
    if (holds_scalars(layout) && step == 0) {
        layout->kind = INGOT_LAYOUT_OPAQUE;
    }
    if (layout->kind == INGOT_LAYOUT_ARRAY) {
        layout->element = layout_in(self, record, LAYOUT_ELEMENT);
        step = layout->element ? layout->element->size : -1;
    }
    if (layout->size > LARGEST_TYPE || layout->alignment > LARGEST_TYPE || layout->alignment < 1 ||
        step < 0 || (step > 0 && layout->count > layout->size / step)) {
        return false;
    }
    return layout->kind != INGOT_LAYOUT_STRUCT || read_fields(self, record, layout);
}

static bool read_constant(const reader *self, slice record, ingot_constant_info *constant) {
    *constant = (ingot_constant_info){.name = record_string(record, CONSTANT_NAME),
                                      .index = record_number(record, CONSTANT_INDEX),
                                      .layout = layout_in(self, record, CONSTANT_LAYOUT)};
    return constant->layout && holds_scalars(constant->layout) &&
           constant->layout->size <= CONSTANT_CAPACITY;
}

static bool read_parameters(reader *self, slice record, ingot_kernel_info *info) {
    info->parameter_count = record_count(record, KERNEL_PARAMETER);
    ingot_parameter_info *next = allocate(self, info->parameter_count, sizeof *next);
    const ingot_parameter_info **list = allocate(self, info->parameter_count, sizeof(void *));
    info->parameters = list;
    bool valid = next && list;
    for (slice each; valid && record_take(&record, KERNEL_PARAMETER, &each); *list++ = next++) {
        int64_t kind = record_number(each, PARAMETER_KIND);
        *next = (ingot_parameter_info){.kind = (ingot_parameter_kind)kind,
                                       .name = record_string(each, PARAMETER_NAME),
                                       .declaration = record_string(each, PARAMETER_DECLARATION),
                                       .index = record_number(each, PARAMETER_INDEX),
                                       .layout = layout_in(self, each, PARAMETER_LAYOUT),
                                       .reference = record_number(each, PARAMETER_REFERENCE),
                                       .writable = record_number(each, PARAMETER_WRITABLE)};
        next->optional = record_number(each, PARAMETER_OPTIONAL);
        next->texture_type = (ingot_texture_type)record_number(each, PARAMETER_TEXTURE_TYPE);
        valid = next->layout && kind <= INGOT_PARAMETER_SAMPLER &&
                next->texture_type <= INGOT_TEXTURE_CUBE_ARRAY;
    }
    return valid;
}

static bool read_used_constants(reader *self, slice record, ingot_kernel_info *info) {
    info->constant_count = record_count(record, KERNEL_CONSTANT);
    const ingot_constant_info **list = allocate(self, info->constant_count, sizeof(void *));
    info->constants = list;
    for (slice each; list && record_take(&record, KERNEL_CONSTANT, &each);) {
        if (slice_number(each) >= self->read->constant_count) {
            return false;
        }
        *list++ = &self->read->constants[slice_number(each)];
    }
    return list != NULL;
}

static bool read_kernel(reader *self, slice record, catalog_kernel *kernel) {
    *kernel = (catalog_kernel){
        .info = {.name = record_string(record, KERNEL_NAME),
                 .max_threads_per_group = record_number(record, KERNEL_MAX_THREADS)},
        .source = record_number(record, KERNEL_SOURCE),
        .problem = record_string(record, KERNEL_PROBLEM),
        .record = record};
    return kernel->source < self->source_count &&
           kernel->info.max_threads_per_group <= INGOT_ABI_MAX_THREADS &&
           read_parameters(self, record, &kernel->info) &&
           read_used_constants(self, record, &kernel->info);
}

static bool read_record(reader *self, uint64_t tag, slice record) {
    catalog *read = self->read;
    if (tag == TAG_LAYOUT) {
        bool valid = read_layout(self, record, &read->layouts[read->layout_count]);
        read->layout_count++;
        return valid;
    }
    if (tag == TAG_CONSTANT) {
        return read_constant(self, record, &read->constants[read->constant_count++]);
    }
    return tag != TAG_KERNEL || read_kernel(self, record, &read->kernels[read->kernel_count++]);
}

ingot_status catalog_read(catalog *self, slice records, arena *memory) {
    reader state = {
        .read = self, .memory = memory, .source_count = record_count(records, TAG_SOURCE)};
    *self = (catalog){
        .layouts = allocate(&state, record_count(records, TAG_LAYOUT), sizeof *self->layouts),
        .constants = allocate(&state, record_count(records, TAG_CONSTANT), sizeof *self->constants),
        .kernels = allocate(&state, record_count(records, TAG_KERNEL), sizeof *self->kernels)};
    bool valid = self->layouts && self->constants && self->kernels;
    uint64_t tag = 0;
    for (slice record; valid && record_next(&records, &tag, &record);) {
        valid = read_record(&state, tag, record);
    }
    if (state.out_of_memory) {
        return FAIL_NO_MEMORY("a library's reflection");
    }
    return valid && records.length == 0
               ? INGOT_OK
               : FAIL(INGOT_ERROR_FORMAT, "the archive is damaged: its records are malformed");
}
