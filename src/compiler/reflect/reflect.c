#include "compiler/reflect/reflect.h"

#include "base/status.h"
#include "compiler/diagnostics.h"
#include "compiler/reflect/parameters.h"

#include <inttypes.h>

#define MODULE_FILE "reflection.ll"

typedef struct reflection {
    workspace *place;
    const unit *units;
    int64_t unit_count;
    bool precise_math;
    arena memory;
    text *records;
    int64_t layout_count;
    int64_t constant_count;
    int64_t **constant_numbers; /* by source and declaration */
    text **kernel_fields;       /* by source and declaration */
} reflection;

/* Types are laid out alike on every target. */
static ingot_status compile_module(workspace *place, const generation *request, const char *option,
                                   text *module) {
    writer written = {0};
    ingot_status status = generate(request, &written);
    if (status == INGOT_OK) {
        status = workspace_write(place, GENERATED_FILE, written.code.data, written.code.length);
    }
    if (status == INGOT_OK) {
        status = clang_compile(place, CLANG_ARGUMENTS("--target=nvptx64-nvidia-cuda",
                                                      "-march=sm_80", "-S", "-emit-llvm", "-Xclang",
                                                      option, "-o", MODULE_FILE, GENERATED_FILE));
        if (status == INGOT_ERROR_COMPILE) {
            explain_compilation(&written, &place->log);
        }
    }
    writer_free(&written);
    return status == INGOT_OK ? workspace_read(place, MODULE_FILE, module) : status;
}

static ingot_status reflect_constant(reflection *self, layouts *types, int64_t source,
                                     const declaration *constant) {
    const unit *parsed = &self->units[source];
    const char *numbers = types->debug->numbers[constant->number];
    int64_t index = metadata_take_number(&numbers);
    int32_t node = node_link(types->debug, types->debug->types[constant->number], "baseType");
    described_type type = layouts_describe(types, node, 0);
    if ((type.layout.kind != INGOT_LAYOUT_SCALAR && type.layout.kind != INGOT_LAYOUT_VECTOR) ||
        type.layout.size > CONSTANT_CAPACITY) {
        return FAIL_AT(parsed, constant->name,
                       "a function constant is a scalar or a vector, not %s", type.layout.name);
    }
    if (index < 0) {
        return FAIL_AT(parsed, constant->name, "the index %" PRId64 " is negative", index);
    }
    text name = {0};
    text fields = {0};
    text_append(&name, constant->name->start, (size_t)constant->name->length);
    record_put_string(&fields, CONSTANT_NAME, text_string(&name));
    record_put_number(&fields, CONSTANT_INDEX, index);
    record_put_number(&fields, CONSTANT_LAYOUT, type.number);
    fields.failed |= name.failed;
    record_put_list(self->records, TAG_CONSTANT, &fields);
    text_free(&name);
    self->constant_numbers[source][constant->number] = self->constant_count++;
    return INGOT_OK;
}

/* A kernel that needs what is not supported fails when it is asked for, and spares the others. */
static ingot_status reflect_kernel(layouts *types, const unit *parsed, const kernel_syntax *kernel,
                                   text *fields) {
    const char *problem = kernel->problem;
    ingot_status status = problem ? INGOT_OK : reflect_parameters(types, parsed, kernel, fields);
    if (status == INGOT_ERROR_UNSUPPORTED || problem) {
        record_put_string(fields, KERNEL_PROBLEM, problem ? problem : ingot_error_message());
        return INGOT_OK;
    }
    return status;
}

static ingot_status read_module(reflection *self, int64_t source, char *module) {
    const unit *parsed = &self->units[source];
    metadata debug;
    TRY(metadata_read(&debug, &self->memory, module, parsed->declaration_count));
    layouts types = {
        &debug, self->records, &self->layout_count,
        arena_alloc(&self->memory, ((size_t)debug.node_count + 1) * sizeof(described_type))};
    debug.out_of_memory |= !types.described;
    ingot_status status = INGOT_OK;
    for (const declaration *each = parsed->declarations;
         each && status == INGOT_OK && !debug.out_of_memory; each = each->next) {
        if (each->kind == DECLARATION_CONSTANT) {
            status = reflect_constant(self, &types, source, each);
        } else if (each->kernel) {
            status = reflect_kernel(&types, parsed, each->kernel,
                                    &self->kernel_fields[source][each->number]);
        }
    }
    /* A type whose name is missing looks like the user's mistake. */
    return debug.out_of_memory ? FAIL_NO_MEMORY("the source's types") : status;
}

static ingot_status reflect_source(reflection *self, int64_t source) {
    size_t declarations = (size_t)self->units[source].declaration_count + 1;
    self->constant_numbers[source] = arena_alloc(&self->memory, declarations * sizeof(int64_t));
    self->kernel_fields[source] = arena_alloc(&self->memory, declarations * sizeof(text));
    if (!self->constant_numbers[source] || !self->kernel_fields[source]) {
        return FAIL_NO_MEMORY("the source's reflection");
    }
    selection chosen;
    text module = {0};
    ingot_status status = select_whole(&chosen, self->units, source);
    if (status == INGOT_OK) {
        generation request = {
            .wanted = PURPOSE_REFLECTION, .chosen = &chosen, .precise_math = self->precise_math};
        status = compile_module(self->place, &request, "-debug-info-kind=standalone", &module);
    }
    if (status == INGOT_OK && module.data) {
        status = read_module(self, source, module.data);
    }
    selection_free(&chosen);
    text_free(&module);
    return status;
}

static ingot_status write_used_constants(const reflection *self, int64_t source,
                                         const kernel_syntax *kernel, text *fields) {
    selection chosen;
    ingot_status status = select_for_kernel(&chosen, self->units, self->unit_count, source, kernel);
    for (const portion *from = chosen.portions; from && status == INGOT_OK; from = from->next) {
        for (const declaration *each = from->parsed->declarations; each; each = each->next) {
            if (each->kind == DECLARATION_CONSTANT && from->chosen[each->number]) {
                record_put_number(fields, KERNEL_CONSTANT,
                                  self->constant_numbers[from->source][each->number]);
            }
        }
    }
    selection_free(&chosen);
    return status;
}

/* A kernel may use another source's constants, so its record waits until all are known. After a
 * failure this only frees. */
static ingot_status write_kernels(reflection *self, int64_t source, ingot_status status) {
    const kernel_syntax *kernel = self->kernel_fields[source] ? self->units[source].kernels : NULL;
    for (; kernel; kernel = kernel->next) {
        text *fields = &self->kernel_fields[source][kernel->site->number];
        record_put_string(fields, KERNEL_NAME, kernel->name);
        record_put_number(fields, KERNEL_SOURCE, source);
        if (status == INGOT_OK && self->constant_count > 0) {
            status = write_used_constants(self, source, kernel, fields);
        }
        record_put_list(self->records, TAG_KERNEL, fields);
    }
    return status;
}

ingot_status reflect(workspace *place, const unit *units, int64_t unit_count, bool precise_math,
                     text *records) {
    reflection self = {.place = place,
                       .units = units,
                       .unit_count = unit_count,
                       .precise_math = precise_math,
                       .records = records};
    self.constant_numbers = arena_alloc(&self.memory, (size_t)unit_count * sizeof(int64_t *));
    self.kernel_fields = arena_alloc(&self.memory, (size_t)unit_count * sizeof(text *));
    if (!self.constant_numbers || !self.kernel_fields) {
        arena_free(&self.memory);
        return FAIL_NO_MEMORY("the library's reflection");
    }
    ingot_status status = INGOT_OK;
    for (int64_t source = 0; source < unit_count && status == INGOT_OK; source++) {
        status = reflect_source(&self, source);
    }
    for (int64_t source = 0; source < unit_count; source++) {
        status = write_kernels(&self, source, status);
    }
    arena_free(&self.memory);
    return status == INGOT_OK ? text_status(records) : status;
}

ingot_status reflect_probe(workspace *place, const generation *request, text *module) {
    return compile_module(place, request, "-O1", module);
}
