#include "compiler/build.h"

#include "base/processor_features.h"
#include "base/status.h"
#include "compiler/generate/slots.h"
#include "compiler/kernel_abi.h"
#include "compiler/store/cache.h"
#include "compiler/translate.h"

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
static ingot_status find_needed(const kernel_batch *alone, workspace *place, bool *needed) {
    const ingot_kernel_info *info = &alone->request->kernel->info;
    const constant_value *constants = alone->request->constants;
    bool lacks_any = false;
    for (int64_t i = 0; i < info->constant_count; i++) {
        lacks_any |= !constants || !constants[i].defined;
    }
    TRY(lacks_any ? translate_for_constants(alone, place, &needed) : INGOT_OK);
    for (int64_t i = 0; constants && i < info->constant_count; i++) {
        if (needed[i]) {
            report_missing_constant(info, i);
            return INGOT_ERROR_ARGUMENT;
        }
    }
    return INGOT_OK;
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

bool build_find_cached(const program *self, const build_request *request, const char *clang,
                       text *code) {
    digest key;
    return make_key(self, request, clang, &key) == INGOT_OK && cache_read(key, code);
}

ingot_status build_open_workspace(workspace *place) {
    if (place->folder.data) {
        return INGOT_OK;
    }
    text clang = {0};
    workspace_close(place);
    ingot_status status = clang_find(&clang);
    if (status == INGOT_OK) {
        status = workspace_open(place, clang.data);
    }
    if (status != INGOT_OK) {
        workspace_close(place);
    }
    text_free(&clang);
    return status;
}

static ingot_status finish(program *self, const build_request *request, workspace *place,
                           const writer *written, const text *module, const bool *needed,
                           text *fields) {
    digest key;
    kernel_code code = {0};
    TRY(make_key(self, request, place->clang.data, &key));
    ingot_status status = translate_module(self, request, place, written, module, &code);
    if (status == INGOT_OK) {
        status = write_code(request, &code, needed, fields);
    }
    if (status == INGOT_OK) {
        cache_write(key, slice_of(fields));
    }
    text_free(&code.image);
    text_free(&code.sites);
    return status;
}

ingot_status build_from_module(program *self, const build_request *request, workspace *place,
                               const text *module, const bool *needed, text *code) {
    TRY(build_open_workspace(place));
    return finish(self, request, place, NULL, module, needed, code);
}

static ingot_status compile(program *self, const build_request *request, workspace *place,
                            text *fields) {
    TRY(build_open_workspace(place));
    kernel_batch alone = {self, request, &request->kernel, 1};
    writer written = {0};
    text module = {0};
    bool *needed = calloc((size_t)request->kernel->info.constant_count + 1, sizeof *needed);
    ingot_status status =
        needed ? find_needed(&alone, place, needed) : FAIL_NO_MEMORY("function constants");
    if (status == INGOT_OK) {
        status = translate_for_code(&alone, place, &written, &module);
    }
    if (status == INGOT_OK) {
        status = finish(self, request, place, &written, &module, needed, fields);
    }
    writer_free(&written);
    text_free(&module);
    free(needed);
    return status;
}

ingot_status build_code(program *self, const build_request *request, workspace *place, text *code) {
    text clang = {0};
    ingot_status status = clang_find(&clang);
    if (status == INGOT_OK && !build_find_cached(self, request, clang.data, code)) {
        status = compile(self, request, place, code);
    }
    text_free(&clang);
    return status;
}
