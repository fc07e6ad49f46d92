/* Recording a dispatch: which argument goes to which parameter. */
#include "base/suggestion.h"
#include "runtime/argument.h"
#include "runtime/binding.h"
#include "runtime/checking.h"
#include "runtime/grid.h"
#include "runtime/library.h"
#include "runtime/queue.h"
#include "runtime/texture.h"

#include <inttypes.h>
#include <string.h>

typedef struct matching {
    const ingot_kernel_info *info;
    const ingot_argument **chosen; /* for each parameter */
    int64_t next_position;
    bool by_index; /* some argument is, so Metal's looser rules hold */
} matching;

static const char *parameter_name_of(const void *owner, int64_t index) {
    const ingot_kernel_info *info = owner;
    return index < info->parameter_count ? info->parameters[index]->name : NULL;
}

static ingot_status in_parameter(ingot_status status, const ingot_kernel_info *info,
                                 int64_t number) {
    const ingot_parameter_info *parameter = info->parameters[number];
    if (*parameter->name) {
        return FAIL_IN(status, "parameter %s (%s)", parameter->name, parameter->declaration);
    }
    return FAIL_IN(status, "parameter %" PRId64 " (%s)", number + 1, parameter->declaration);
}

static ingot_status choose(matching *match, int64_t number, const ingot_argument *argument) {
    if (match->chosen[number] && !match->by_index) {
        return in_parameter(FAIL(INGOT_ERROR_ARGUMENT, "it is bound twice"), match->info, number);
    }
    match->chosen[number] = argument;
    return INGOT_OK;
}

static ingot_status match_by_position(matching *match, const ingot_argument *argument) {
    if (match->next_position == match->info->parameter_count) {
        return FAIL(INGOT_ERROR_ARGUMENT, "too many arguments: it has %" PRId64 " parameters",
                    match->info->parameter_count);
    }
    return choose(match, match->next_position++, argument);
}

static ingot_status match_by_name(matching *match, const ingot_argument *argument) {
    for (int64_t i = 0; i < match->info->parameter_count; i++) {
        if (strcmp(argument->name, match->info->parameters[i]->name) == 0) {
            return choose(match, i, argument);
        }
    }
    report_unknown_name("parameter", argument->name, parameter_name_of, match->info);
    return INGOT_ERROR_ARGUMENT;
}

/* Parameters may share an index, when function constants choose between them. */
static void match_by_index(matching *match, const ingot_argument *argument) {
    bool null = argument->kind == INGOT_ARGUMENT_THREADGROUP
                    ? argument->bytes == 0
                    : argument->kind != INGOT_ARGUMENT_VALUE && !argument->pointer;
    for (int64_t i = 0; i < match->info->parameter_count; i++) {
        const ingot_parameter_info *parameter = match->info->parameters[i];
        if (parameter->index == argument->index && parameter->kind == binding_kind(argument)) {
            match->chosen[i] = null ? NULL : argument;
        }
    }
}

static ingot_status declare_use(recording *record, const void *pointer) {
    memory_use *use = NULL;
    TRY_IN(recording_use(record, pointer, false, &use), "ingot_uses");
    use->written = !use->memory->read_only;
    use->declared = true;
    return INGOT_OK;
}

static ingot_status declare_texture(recording *record, ingot_texture *texture) {
    TRY_IN(texture_use(record, texture), "ingot_uses_texture");
    TRY(texture_use_memory(record, texture));
    record->batch->uses->declared = true;
    return INGOT_OK;
}

static ingot_status match_arguments(recording *record, matching *match,
                                    const ingot_argument *arguments, int64_t count) {
    TRY(arguments_check(arguments, count));
    for (int64_t i = 0; i < count; i++) {
        match->by_index |= arguments[i].binding == INGOT_BY_INDEX;
    }
    for (int64_t i = 0; i < count; i++) {
        const ingot_argument *argument = &arguments[i];
        if (argument->kind == INGOT_ARGUMENT_USES) {
            TRY(declare_use(record, argument->pointer));
        } else if (argument->kind == INGOT_ARGUMENT_USES_TEXTURE) {
            TRY(declare_texture(record, (ingot_texture *)argument->pointer));
        } else if (argument->binding == INGOT_BY_INDEX) {
            match_by_index(match, argument);
        } else if (argument->binding == INGOT_BY_NAME) {
            TRY(match_by_name(match, argument));
        } else {
            TRY(match_by_position(match, argument));
        }
    }
    return INGOT_OK;
}

static ingot_status bind_parameters(recording *record, const matching *match,
                                    dispatch_command *dispatch) {
    for (int64_t i = 0; i < match->info->parameter_count; i++) {
        ingot_status status =
            match->chosen[i] || match->by_index || match->info->parameters[i]->optional
                ? bind_parameter(record, match->info->parameters[i], match->chosen[i], dispatch,
                                 &dispatch->launch->slots[i])
                : FAIL(INGOT_ERROR_ARGUMENT, "it has no argument");
        if (status != INGOT_OK) {
            return in_parameter(status, match->info, i);
        }
    }
    return INGOT_OK;
}

static ingot_status check_threadgroup_memory(const ingot_kernel_limits *limits, int64_t dynamic) {
    int64_t total = limits->static_threadgroup_bytes + dynamic;
    if (total > limits->max_threadgroup_bytes) {
        return FAIL(INGOT_ERROR_LIMIT,
                    "%" PRId64 " bytes of threadgroup memory (%" PRId64
                    " of them in its body) are over the limit of %" PRId64,
                    total, limits->static_threadgroup_bytes, limits->max_threadgroup_bytes);
    }
    return INGOT_OK;
}

static ingot_status list_threadgroup_lengths(recording *record, const matching *match,
                                             dispatch_command *dispatch) {
    int64_t count = match->info->parameter_count;
    int64_t *lengths = recording_alloc(record, (size_t)count * sizeof *lengths);
    if (!lengths) {
        return FAIL_NO_MEMORY("commands");
    }
    for (int64_t i = 0; i < count; i++) {
        const ingot_argument *argument = match->chosen[i];
        lengths[i] = argument && argument->kind == INGOT_ARGUMENT_THREADGROUP ? argument->bytes : 0;
    }
    dispatch->threadgroup_lengths = lengths;
    return INGOT_OK;
}

static void release_library(void *library) {
    ingot_library_close(library);
}

static ingot_status bind_counts(recording *record, const uint32_t *counts, uint64_t *address) {
    TRY(recording_use_range(record, counts, 0, 3 * sizeof *counts, false, address));
    if (*address % sizeof *counts != 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "pointer %p is misaligned", (const void *)counts);
    }
    return INGOT_OK;
}

static ingot_status record_dispatch(recording *record, ingot_kernel *kernel, ingot_grid grid,
                                    const ingot_argument *arguments, int64_t count) {
    if (kernel->library->device != record->device) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it belongs to another device than the queue");
    }
    size_t slots = (size_t)kernel->info->parameter_count;
    dispatch_command dispatch = {
        .kernel = kernel->native,
        .name = kernel->info->name,
        .launch = recording_alloc(record, sizeof(launch_block) + (slots * sizeof(uint64_t)))};
    matching match = {.info = kernel->info,
                      .chosen = recording_alloc(record, slots * sizeof(const ingot_argument *))};
    if (!dispatch.launch || !match.chosen) {
        return FAIL_NO_MEMORY("commands");
    }
    TRY(grid_resolve(grid, kernel->limits.max_threads_per_group, &dispatch.launch->grid));
    if (grid.is_indirect) {
        TRY_IN(bind_counts(record, grid.indirect, &dispatch.indirect), "the counts of groups");
    }
    TRY(match_arguments(record, &match, arguments, count));
    TRY(bind_parameters(record, &match, &dispatch));
    TRY(check_threadgroup_memory(&kernel->limits, dispatch.threadgroup_bytes));
    if (grid_group_count(&dispatch.launch->grid) == 0) {
        return INGOT_OK;
    }
    if (record->device->backend->maker) {
        TRY(list_threadgroup_lengths(record, &match, &dispatch));
    }
    if (record->device->checker) {
        TRY(checking_describe(record, kernel->info, match.chosen, &dispatch));
    }
    kernel->library->references++;
    TRY(recording_hold(record, release_library, kernel->library));
    return recording_add(record, &(command){.kind = COMMAND_DISPATCH, .dispatch = dispatch});
}

ingot_status ingot_dispatch(ingot_queue *queue, ingot_kernel *kernel, ingot_grid grid,
                            const ingot_argument *arguments, int64_t argument_count) {
    REQUIRE(kernel);
    TRY(grid.is_indirect ? queue_check_live(queue, "an indirect dispatch") : INGOT_OK);
    recording record;
    TRY(recording_begin(queue, &record));
    TRY_IN(
        recording_end(&record, record_dispatch(&record, kernel, grid, arguments, argument_count)),
        "kernel %s", kernel->info->name);
    return INGOT_OK;
}
