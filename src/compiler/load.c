/* Chooses between an archive's code and a fresh build, and makes it ready for a back end. */
#include "base/processor_features.h"
#include "base/status.h"
#include "compiler/build.h"
#include "compiler/generate/slots.h"
#include "compiler/kernel_abi.h"

/* An archive lists the better code first. */
static bool find_stored(const catalog_kernel *kernel, target_kind target, slice *code) {
    for (slice rest = kernel->record; record_take(&rest, KERNEL_CODE, code);) {
        slice features = record_bytes(*code, CODE_FEATURES);
        if (strcmp(record_string(*code, CODE_TARGET), target_name(target)) == 0 &&
            record_number(*code, CODE_ABI_VERSION) == INGOT_ABI_VERSION &&
            processor_has_features(features.data, features.length)) {
            return true;
        }
    }
    return false;
}

static ingot_status unpack(slice fields, const build_request *request, kernel_code *code) {
    const ingot_kernel_info *info = &request->kernel->info;
    slice image = record_bytes(fields, CODE_IMAGE);
    code->static_threadgroup_bytes = record_number(fields, CODE_THREADGROUP_BYTES);
    code->scratch_bytes = record_number(fields, CODE_SCRATCH_BYTES);
    text_append(&code->image, image.data, image.length);
    TRY(text_status(&code->image));
    if (request->checked) {
        slice sites = record_bytes(fields, CODE_SITES);
        text_append(&code->sites, sites.data, sites.length);
        TRY(text_status(&code->sites));
    }
    slice slot;
    for (int64_t i = 0; i < info->constant_count && record_take(&fields, CODE_SLOT, &slot); i++) {
        if (record_number(slot, SLOT_REQUIRED) && !request->constants[i].defined) {
            report_missing_constant(info, i);
            return INGOT_ERROR_ARGUMENT;
        }
        TRY(slot_fill(&code->image, request->target, record_number(slot, SLOT_OFFSET),
                      &request->constants[i]));
    }
    return INGOT_OK;
}

static ingot_status build_and_unpack(program *self, const build_request *request,
                                     kernel_code *code) {
    workspace place = {0};
    text built = {0};
    ingot_status status = build_code(self, request, &place, &built);
    if (status == INGOT_OK) {
        status = unpack(slice_of(&built), request, code);
    }
    workspace_close(&place);
    text_free(&built);
    return status;
}

ingot_status program_build(program *self, int64_t kernel, target_kind target,
                           const constant_value *constants, kernel_code *code) {
    *code = (kernel_code){0};
    const ingot_kernel_info *info = NULL;
    TRY(program_describe(self, kernel, &info));
    build_request request = {
        .kernel = &self->contents.kernels[kernel], .target = target, .constants = constants};
    slice stored;
    bool is_stored = find_stored(request.kernel, target, &stored);
    if (is_stored && info->constant_count == 0) {
        return unpack(stored, &request, code);
    }
    /* Code that is compiled with the constants' values is faster, so it is tried first. */
    ingot_status status = build_and_unpack(self, &request, code);
    if (status != INGOT_OK && status != INGOT_ERROR_ARGUMENT && is_stored) {
        text_free(&code->image);
        return unpack(stored, &request, code);
    }
    if (status == INGOT_ERROR_NO_COMPILER &&
        record_count(request.kernel->record, KERNEL_CODE) > 0) {
        message_add_context("the archive has no code of kernel %s for %s that this release can run",
                            info->name, target == TARGET_CPU ? "this processor" : "CUDA");
    }
    return status;
}

ingot_status program_build_checked(program *self, int64_t kernel, const constant_value *constants,
                                   kernel_code *code) {
    *code = (kernel_code){0};
    const ingot_kernel_info *info = NULL;
    TRY(program_describe(self, kernel, &info));
    build_request request = {.kernel = &self->contents.kernels[kernel],
                             .target = TARGET_CPU,
                             .checked = true,
                             .constants = constants};
    return build_and_unpack(self, &request, code);
}
