#include "compiler/build.h"

#include "base/processor_features.h"
#include "base/status.h"
#include "compiler/codegen/codegen.h"
#include "compiler/diagnostics.h"
#include "compiler/generate/slots.h"
#include "compiler/instrument/sites.h"
#include "compiler/kernel_abi.h"
#include "compiler/reflect/reflect.h"
#include "compiler/store/cache.h"

#include <inttypes.h>
#include <stdlib.h>

const char *target_name(target_kind target) {
    return target == TARGET_CPU ? processor_platform() : "ptx";
}

void report_missing_constant(const ingot_kernel_info *info, int64_t place) {
    const ingot_constant_info *constant = info->constants[place];
    message_set("kernel %s needs a value for function constant %s (%s, index %" PRId64 ")",
                info->name, constant->name, constant->layout->name, constant->index);
}

static void write_target(const build_request *request, text *fields) {
    record_put_string(fields, CODE_TARGET, target_name(request->target));
    if (request->target == TARGET_CPU && !request->baseline) {
        unsigned char features[PROCESSOR_FEATURE_BYTES];
        processor_features(features);
        record_put_bytes(fields, CODE_FEATURES, features, sizeof features);
    }
}

/* A constant without a value is an error only if the kernel would read it. */
static ingot_status find_needed(workspace *place, generation asked, bool *needed) {
    bool lacks_any = false;
    for (int64_t i = 0; i < asked.info->constant_count; i++) {
        lacks_any |= !asked.constants || !asked.constants[i].defined;
    }
    if (!lacks_any) {
        return INGOT_OK;
    }
    asked.wanted = PURPOSE_PROBE;
    TRY(reflect_needed_constants(place, &asked, needed));
    for (int64_t i = 0; asked.constants && i < asked.info->constant_count; i++) {
        if (needed[i]) {
            report_missing_constant(asked.info, i);
            return INGOT_ERROR_ARGUMENT;
        }
    }
    return INGOT_OK;
}

static ingot_status run_codegen(workspace *place, const build_request *request,
                                const generation *asked, kernel_code *code) {
    writer written = {0};
    site_table sites = {.written = &written};
    ingot_status status = generate(asked, &written);
    if (status == INGOT_OK) {
        status = workspace_write(place, GENERATED_FILE, written.code.data, written.code.length);
    }
    if (status == INGOT_OK) {
        codegen_request order = {.source = GENERATED_FILE,
                                 .target = request->target,
                                 .baseline = request->baseline,
                                 .sites = request->checked ? &sites : NULL,
                                 .precise_math = asked->precise_math,
                                 .casts_buffers = selection_casts_buffers(asked->chosen),
                                 .parameter_count = asked->info->parameter_count,
                                 .max_threads_per_group = asked->info->max_threads_per_group};
        status = codegen_build(place, &order, code);
        if (status != INGOT_OK &&
            (status != INGOT_ERROR_COMPILE || !explain_compilation(&written, &place->log))) {
            unit_complain(asked->chosen->portions->parsed, asked->kernel->site->name,
                          "kernel %s: %s", asked->info->name, ingot_error_message());
        }
    }
    code->sites = sites.records;
    sites.records = (text){0};
    sites_free(&sites);
    writer_free(&written);
    return status;
}

static ingot_status write_code(const build_request *request, const kernel_code *code,
                               const bool *needed, text *fields) {
    write_target(request, fields);
    record_put_number(fields, CODE_ABI_VERSION, INGOT_ABI_VERSION);
    record_put_number(fields, CODE_THREADGROUP_BYTES, code->static_threadgroup_bytes);
    record_put_number(fields, CODE_SCRATCH_BYTES, code->scratch_bytes);
    record_put_bytes(fields, CODE_IMAGE, code->image.data, code->image.length);
    if (request->checked) {
        record_put_bytes(fields, CODE_SITES, code->sites.data, code->sites.length);
    }
    for (int64_t i = 0; !request->constants && i < request->kernel->info.constant_count; i++) {
        int64_t offset = 0;
        TRY(slot_find(&code->image, request->target, i, &offset));
        text slot = {0};
        record_put_number(&slot, SLOT_OFFSET, offset);
        record_put_number(&slot, SLOT_REQUIRED, needed[i]);
        record_put_list(fields, CODE_SLOT, &slot);
    }
    return text_status(fields);
}

static ingot_status compile_selection(workspace *place, const build_request *request,
                                      const generation *asked, text *fields) {
    bool *needed = calloc((size_t)asked->info->constant_count + 1, sizeof *needed);
    kernel_code code = {0};
    ingot_status status =
        needed ? find_needed(place, *asked, needed) : FAIL_NO_MEMORY("function constants");
    if (status == INGOT_OK) {
        status = run_codegen(place, request, asked, &code);
    }
    if (status == INGOT_OK) {
        status = write_code(request, &code, needed, fields);
    }
    text_free(&code.image);
    text_free(&code.sites);
    free(needed);
    return status;
}

static ingot_status compile(program *self, const build_request *request, workspace *place,
                            text *fields) {
    TRY(program_parse(self));
    const catalog_kernel *wanted = request->kernel;
    const kernel_syntax *kernel = self->units[wanted->source].kernels;
    while (kernel && strcmp(kernel->name, wanted->info.name) != 0) {
        kernel = kernel->next;
    }
    if (!kernel) {
        return FAIL(INGOT_ERROR_FORMAT, "the archive lacks the source of kernel %s",
                    wanted->info.name);
    }
    selection chosen;
    ingot_status status =
        select_for_kernel(&chosen, self->units, self->source_count, wanted->source, kernel);
    if (status == INGOT_OK) {
        generation asked = {.wanted = request->constants ? PURPOSE_CODE : PURPOSE_GENERAL_CODE,
                            .chosen = &chosen,
                            .precise_math = self->precise_math,
                            .kernel = kernel,
                            .info = &wanted->info,
                            .constants = request->constants};
        status = compile_selection(place, request, &asked, fields);
    }
    selection_free(&chosen);
    return status;
}

static ingot_status make_key(const program *self, const build_request *request, const char *clang,
                             digest *key) {
    const ingot_kernel_info *info = &request->kernel->info;
    size_t value_count = request->constants ? (size_t)info->constant_count : 0;
    text described = {0};
    record_put_bytes(&described, 0, &self->identity, sizeof self->identity);
    record_put_number(&described, 0, self->precise_math);
    /* Checked code names the user's files, and quotes their lines. */
    for (int64_t i = 0; request->checked && i < self->source_count; i++) {
        record_put_string(&described, 1, self->origins[i].name);
        record_put_string(&described, 1, self->origins[i].contents);
    }
    record_put_string(&described, 0, info->name);
    record_put_bytes(&described, 0, request->constants, value_count * sizeof(constant_value));
    write_target(request, &described);
    ingot_status status = cache_key(clang, &described, key);
    text_free(&described);
    return status;
}

static ingot_status build_with(program *self, const build_request *request, const char *clang,
                               workspace *place, text *code) {
    digest key;
    TRY(make_key(self, request, clang, &key));
    if (cache_read(key, code)) {
        return INGOT_OK;
    }
    if (!place->folder.data) {
        workspace_close(place);
        TRY(workspace_open(place, clang));
    }
    TRY(compile(self, request, place, code));
    cache_write(key, slice_of(code));
    return INGOT_OK;
}

ingot_status build_code(program *self, const build_request *request, workspace *place, text *code) {
    text clang = {0};
    ingot_status status = clang_find(&clang);
    if (status == INGOT_OK) {
        status = build_with(self, request, clang.data, place, code);
    }
    text_free(&clang);
    return status;
}
