/* Opening an archive and taking out each kernel's code, which is never loaded or run. The input's
 * length and checksum are put right, or no change would get past them. */
#include "harness.h"

#include "base/processor_features.h"
#include "base/status.h"
#include "compiler/build.h"
#include "compiler/generate/generate.h"
#include "compiler/kernel_abi.h"
#include "compiler/store/sources.h"

#include <stdlib.h>

enum { HEADER_BYTES = 40, MOST_KERNELS = 4 };

/* In place of the parts of the compiler that need clang. A build goes as far as the C++, where the
 * archive's reflection meets its source, and then finds no compiler. */

ingot_status program_analyse(program *self, const ingot_library_options *options) {
    (void)self;
    (void)options;
    return FAIL(INGOT_ERROR_NO_COMPILER, "no clang");
}

const char *target_name(target_kind target) {
    return target == TARGET_CPU ? processor_platform() : "ptx";
}

void report_missing_constant(const ingot_kernel_info *info, int64_t place) {
    message_set("%s needs %s", info->name, info->constants[place]->name);
}

void workspace_close(workspace *self) {
    (void)self;
}

ingot_status build_code(program *self, const build_request *request, workspace *place, text *code) {
    (void)place;
    (void)code;
    TRY(program_parse(self));
    const catalog_kernel *wanted = request->kernel;
    generated_kernel kernel = {self->units[wanted->source].kernels, &wanted->info};
    while (kernel.syntax && strcmp(kernel.syntax->name, wanted->info.name) != 0) {
        kernel.syntax = kernel.syntax->next;
    }
    if (kernel.syntax) {
        selection chosen;
        writer written = {0};
        generation asked = {PURPOSE_CODE, &chosen, false, &kernel, 1, request->constants};
        EXPECT(select_for_kernel(&chosen, self->units, self->source_count, wanted->source,
                                 kernel.syntax) == INGOT_OK);
        EXPECT(generate(&asked, &written) == INGOT_OK);
        writer_free(&written);
        selection_free(&chosen);
    }
    return FAIL(INGOT_ERROR_NO_COMPILER, "no clang");
}

/* What those who fill in a value by its layout rely on. */
static void check_layout(const ingot_layout *layout) {
    EXPECT(strlen(layout->name) < SOURCE_LIMIT && layout->alignment > 0);
    if (layout->kind == INGOT_LAYOUT_STRUCT) {
        for (int64_t i = 0; i < layout->count; i++) {
            const ingot_field *field = layout->fields[i];
            EXPECT(field->layout < layout && field->offset + field->layout->size <= layout->size);
        }
    } else if (layout->kind == INGOT_LAYOUT_ARRAY) {
        EXPECT(layout->element < layout && layout->count * layout->element->size <= layout->size);
    } else if (layout->kind != INGOT_LAYOUT_OPAQUE) {
        int64_t scalar_bytes = ingot_type_size(layout->scalar);
        EXPECT(scalar_bytes > 0 && scalar_bytes <= layout->size);
        EXPECT(layout->count * scalar_bytes <= layout->size);
    }
}

static void check_kernel(program *opened, int64_t kernel) {
    const ingot_kernel_info *info = NULL;
    if (program_describe(opened, kernel, &info) != INGOT_OK) {
        return;
    }
    EXPECT(info->max_threads_per_group <= INGOT_ABI_MAX_THREADS);
    EXPECT(stored_source_of_kernel(opened, kernel) < stored_source_count(opened));
    constant_value *values = calloc((size_t)info->constant_count + 1, sizeof *values);
    EXPECT(values);
    for (int64_t i = 0; i < info->constant_count; i++) {
        EXPECT(program_has_constant(opened, info->constants[i]->name, 0));
        values[i].defined = i % 2 == 0;
    }
    for (target_kind target = TARGET_CPU; target <= TARGET_PTX; target++) {
        kernel_code code;
        program_build(opened, kernel, target, values, &code);
        text_free(&code.image);
    }
    free(values);
}

static void check_program(program *opened) {
    for (int64_t i = 0; i < opened->contents.layout_count; i++) {
        check_layout(&opened->contents.layouts[i]);
    }
    for (int64_t i = 0; i < stored_source_count(opened); i++) {
        EXPECT(strlen(stored_source_at(opened, i).text) < opened->records.length);
    }
    for (int64_t i = 0; stored_define(opened, i); i++) {
        EXPECT(strlen(stored_define(opened, i)) < opened->records.length);
    }
    for (int64_t i = 0; i < MOST_KERNELS && program_kernel_name(opened, i); i++) {
        check_kernel(opened, i);
    }
}

static void check_file(const void *data, size_t bytes) {
    program *opened = NULL;
    if (program_open("input.ingot", false, data, bytes, &(ingot_library_options){0}, &opened) ==
        INGOT_OK) {
        check_program(opened);
    }
    program_close(opened);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    if (is_archive(data, bytes)) {
        check_file(data, bytes);
    }
    if (bytes >= HEADER_BYTES) {
        text file = {0};
        seal((slice){(const char *)data + HEADER_BYTES, bytes - HEADER_BYTES}, &file);
        check_file(file.data, file.length);
        text_free(&file);
    }
    return 0;
}

/* How many records make up all of the value; 0 if it is no list. */
static int64_t count_records(slice value) {
    int64_t count = 0;
    uint64_t tag = 0;
    for (slice each; record_next(&value, &tag, &each);) {
        count++;
    }
    return value.length == 0 ? count : 0;
}

/* Drops, repeats, cuts or changes one value, at any depth, and keeps the lengths around it true. */
static void mutate_value(slice value, unsigned *seed, text *out) {
    enum { GROWTH = 16 };
    int64_t count = count_records(value);
    if (count == 0) {
        size_t kept = rand_r(seed) % 8 ? value.length : value.length / 8;
        uint8_t *room = (uint8_t *)text_reserve(out, kept + GROWTH);
        memcpy(room, value.data, kept);
        text_advance(out, LLVMFuzzerMutate(room, kept, kept + GROWTH));
        return;
    }
    int64_t chosen = rand_r(seed) % count;
    int change = rand_r(seed) % 16;
    uint64_t tag = 0;
    for (slice each; record_next(&value, &tag, &each); chosen--) {
        if (chosen == 0 && change > 2) {
            text changed = {0};
            mutate_value(each, seed, &changed);
            record_put_list(out, (unsigned)tag, &changed);
            continue;
        }
        for (int copies = chosen == 0 ? 2 * (change == 2) : 1; copies > 0; copies--) {
            record_put_bytes(out, (unsigned)tag, each.data, each.length);
        }
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity, unsigned seed) {
    if (bytes <= HEADER_BYTES || rand_r(&seed) % 4 == 0) {
        return LLVMFuzzerMutate(data, bytes, capacity);
    }
    text records = {0};
    mutate_value((slice){(char *)data + HEADER_BYTES, bytes - HEADER_BYTES}, &seed, &records);
    if (HEADER_BYTES + records.length <= capacity) {
        memcpy(data + HEADER_BYTES, text_string(&records), records.length);
        bytes = HEADER_BYTES + records.length;
    }
    text_free(&records);
    return bytes;
}
