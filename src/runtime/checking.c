#include "runtime/checking.h"

#include "base/integer.h"
#include "check/report.h"
#include "check/run.h"
#include "runtime/argument.h"
#include "runtime/texture.h"

static void add_allocation(check_allocation *list, int64_t *count, const allocation *memory,
                           bool written) {
    int64_t at = 0;
    while (at < *count && list[at].start != memory->pointer) {
        at++;
    }
    *count += at == *count;
    list[at] = (check_allocation){memory->pointer, memory->bytes, list[at].written || written};
}

static int64_t length_of(const ingot_parameter_info *parameter, const ingot_argument *argument) {
    if (!argument) {
        return parameter->reference ? parameter->layout->size : 0;
    }
    if (argument->kind == INGOT_ARGUMENT_BUFFER) {
        return argument->flags & ARGUMENT_HAS_LENGTH ? argument->bytes : WHOLE_ALLOCATION;
    }
    return max_i64(argument->bytes, parameter->layout ? parameter->layout->size : 0);
}

ingot_status checking_describe(recording *record, const ingot_kernel_info *info,
                               const ingot_argument *const *chosen, dispatch_command *dispatch) {
    size_t most = (size_t)info->parameter_count;
    for (const memory_use *use = record->batch->uses; use != record->uses; use = use->next) {
        most++;
    }
    check_request *request = recording_alloc(record, sizeof *request);
    int64_t *lengths = recording_alloc(record, most * sizeof *lengths);
    check_allocation *allocations = recording_alloc(record, most * sizeof *allocations);
    if (!request || !lengths || !allocations) {
        return FAIL_NO_MEMORY("commands");
    }
    *request = (check_request){record->device->checker, info, lengths, allocations, 0};
    for (const memory_use *use = record->batch->uses; use != record->uses; use = use->next) {
        add_allocation(allocations, &request->allocation_count, use->memory, use->written);
    }
    for (int64_t i = 0; i < info->parameter_count; i++) {
        lengths[i] = length_of(info->parameters[i], chosen[i]);
        if (chosen[i] && chosen[i]->kind == INGOT_ARGUMENT_TEXTURE) {
            const ingot_texture *texture = chosen[i]->pointer;
            add_allocation(allocations, &request->allocation_count, texture->memory,
                           info->parameters[i]->writable);
        }
    }
    dispatch->check = request;
    return INGOT_OK;
}

const ingot_finding *ingot_check_finding(ingot_device *device, int64_t index) {
    if (!device || !device->checker) {
        return NULL;
    }
    mutex_lock(&device->checker->lock);
    const ingot_finding *finding = checker_finding(device->checker, index);
    mutex_unlock(&device->checker->lock);
    return finding;
}

ingot_status ingot_check_report(ingot_device *device, ingot_report_format format, char **report) {
    REQUIRE(report);
    *report = NULL;
    REQUIRE(device);
    if (!device->checker) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the device was not opened for checked runs");
    }
    if (format != INGOT_REPORT_TEXT && format != INGOT_REPORT_JSON) {
        return FAIL(INGOT_ERROR_ARGUMENT, "%d is not a format of reports", (int)format);
    }
    text out = {0};
    text_append(&out, "", 1);
    out.length = 0;
    mutex_lock(&device->checker->lock);
    report_all(device->checker, format, &out);
    mutex_unlock(&device->checker->lock);
    ingot_status status = text_status(&out);
    if (status != INGOT_OK) {
        text_free(&out);
    }
    *report = out.data;
    return status;
}
