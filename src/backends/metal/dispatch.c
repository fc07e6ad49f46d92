#include "backends/metal/dispatch.h"

#include "backends/metal/library.h"
#include "backends/metal/parameters.h"
#include "backends/metal/sampler.h"
#include "backends/metal/transfer.h"
#include "base/integer.h"
#include "runtime/grid.h"

#include <string.h>

enum { MOST_INLINE_BYTES = 4096, CONSTANT_ALIGNMENT = 4 };

/* What one parameter is given. */
typedef struct argument {
    const inline_value *value;
    metal_place place;
    bool owns_buffer;
    int turn;
} argument;

static const inline_value *value_in(const dispatch_command *dispatch, int64_t number) {
    const inline_value *value = dispatch->values;
    while (value && value->slot != &dispatch->launch->slots[number]) {
        value = value->next;
    }
    return value;
}

/* The constant address space wants more alignment than a half or a char has. Such memory is only
 * read, so a copy will do. */
static ingot_status copy_if_misaligned(metal_encoder *encoder,
                                       const ingot_parameter_info *parameter, argument *given) {
    if (given->place.offset % CONSTANT_ALIGNMENT == 0 || parameter->writable ||
        strstr(parameter->declaration, "device ")) {
        return INGOT_OK;
    }
    byte_rows from = {.place = given->place};
    int64_t bytes = from.place.length - from.place.offset;
    bytes = parameter->reference ? min_i64(bytes, parameter->layout->size) : bytes;
    TRY(metal_new_place(encoder->device, bytes + 1, false, &given->place));
    given->owns_buffer = true;
    return metal_copy_rows(encoder, (byte_rows){.place = given->place}, from, bytes, 1);
}

/* This may encode work of its own, so it comes before the dispatch's state is set. */
static ingot_status prepare_buffer(metal_encoder *encoder, const command *work, int64_t number,
                                   argument *given) {
    const metal_kernel *kernel = work->dispatch.kernel;
    const inline_value *value = value_in(&work->dispatch, number);
    uint64_t address = work->dispatch.launch->slots[number];
    if (value && value->bytes > MOST_INLINE_BYTES) {
        TRY(metal_new_place(encoder->device, value->bytes, true, &given->place));
        given->owns_buffer = true;
        memcpy(given->place.contents, value->data, (size_t)value->bytes);
    } else if (value) {
        given->value = value;
    } else if (address) {
        given->place = metal_place_of(work, address);
        TRY(copy_if_misaligned(encoder, kernel->info->parameters[number], given));
    }
    return INGOT_OK;
}

static ingot_status bind(metal_device *device, objc_id compute, const command *work, int64_t number,
                         const argument *given) {
    const dispatch_command *dispatch = &work->dispatch;
    const metal_kernel *kernel = dispatch->kernel;
    const ingot_parameter_info *parameter = kernel->info->parameters[number];
    ns_uint index = (ns_uint)parameter->index;
    objc_id sampler = NULL;
    switch (parameter->kind) {
    case INGOT_PARAMETER_BUFFER:
        if (given->value) {
            mtl_set_bytes(compute, given->value->data, (ns_uint)given->value->bytes, index);
        } else {
            mtl_set_buffer(compute, given->place.buffer, (ns_uint)given->place.offset, index);
        }
        break;
    case INGOT_PARAMETER_THREADGROUP:
        mtl_set_threadgroup_length(
            compute, (ns_uint)round_up(dispatch->threadgroup_lengths[number], THREADGROUP_STEP),
            index);
        break;
    case INGOT_PARAMETER_TEXTURE:
        mtl_set_texture(compute, metal_texture_of(work, dispatch->launch->slots[number]), index);
        break;
    case INGOT_PARAMETER_SAMPLER:
        TRY(metal_sampler_for(device, dispatch->launch->slots[number], &sampler));
        mtl_set_sampler(compute, sampler, index);
        break;
    }
    return INGOT_OK;
}

/* Parameters that function constants choose between may share an index, and the last to be set
 * wins. So the unbound go first, and then zeros, which may stand in for an unbound reference. */
enum { TURN_UNBOUND, TURN_ZEROS, TURN_BOUND, TURN_COUNT };

static int turn_of(const dispatch_command *dispatch, int64_t number) {
    const inline_value *value = value_in(dispatch, number);
    if (value) {
        bool zeros = value->data[0] == 0 &&
                     memcmp(value->data, value->data + 1, (size_t)value->bytes - 1) == 0;
        return zeros ? TURN_ZEROS : TURN_BOUND;
    }
    bool bound = dispatch->launch->slots[number] != 0 || dispatch->threadgroup_lengths[number] != 0;
    return bound ? TURN_BOUND : TURN_UNBOUND;
}

/* An encoder remembers the last dispatch's arguments, so even an unbound parameter is set. */
static ingot_status bind_all(metal_device *device, objc_id compute, const command *work,
                             const argument *arguments) {
    const metal_kernel *kernel = work->dispatch.kernel;
    mtl_set_pipeline(compute, kernel->pipeline);
    for (int turn = 0; turn < TURN_COUNT; turn++) {
        for (int64_t i = 0; i < kernel->info->parameter_count; i++) {
            if (arguments[i].turn == turn) {
                TRY(bind(device, compute, work, i, &arguments[i]));
            }
        }
    }
    for (const memory_use *use = work->uses; use != work->uses_end; use = use->next) {
        const metal_resource *resource = use->memory->native;
        if (use->declared) {
            mtl_use_resource(compute,
                             resource->texture ? resource->texture : resource->start.buffer,
                             MTL_USAGE_READ | (use->written ? MTL_USAGE_WRITE : 0));
        }
    }
    return INGOT_OK;
}

/* Gives a buffer of checked_counts, which the batch owns. */
static ingot_status check_counts(metal_encoder *encoder, const command *work, objc_id *checked) {
    metal_place counts = metal_place_of(work, work->dispatch.indirect);
    counts_parameters check = {.counts = counts.offset};
    for (int axis = 0; axis < 3; axis++) {
        check.most[axis] = UINT32_MAX / work->dispatch.launch->grid.group_size[axis];
    }
    metal_place verdict;
    TRY(metal_new_place(encoder->device, sizeof(checked_counts), true, &verdict));
    TRY(metal_add_step(encoder,
                       (metal_step){.kind = STEP_VERDICT, .object = verdict.buffer, .work = work}));
    *checked = verdict.buffer;
    return metal_launch(encoder, &(builtin_launch){BUILTIN_check_counts,
                                                   {1, 1, 1},
                                                   &check,
                                                   sizeof check,
                                                   {verdict.buffer, counts.buffer}});
}

ingot_status metal_dispatch_verdict(const dispatch_command *dispatch, const void *contents) {
    ingot_abi_launch grid = dispatch->launch->grid;
    TRY_IN(grid_set_groups(&grid, ((const checked_counts *)contents)->asked), "kernel %s",
           dispatch->name);
    return INGOT_OK;
}

static bool has_whole_groups(const ingot_abi_launch *grid) {
    return grid->threads[0] % grid->group_size[0] == 0 &&
           grid->threads[1] % grid->group_size[1] == 0 &&
           grid->threads[2] % grid->group_size[2] == 0;
}

static ingot_status encode(metal_encoder *encoder, const command *work, argument *arguments) {
    const metal_kernel *kernel = work->dispatch.kernel;
    const ingot_abi_launch *grid = &work->dispatch.launch->grid;
    for (int64_t i = 0; i < kernel->info->parameter_count; i++) {
        arguments[i].turn = turn_of(&work->dispatch, i);
        if (kernel->info->parameters[i]->kind == INGOT_PARAMETER_BUFFER) {
            TRY(prepare_buffer(encoder, work, i, &arguments[i]));
        }
    }
    objc_id counts = NULL;
    objc_id compute = NULL;
    TRY(work->dispatch.indirect ? check_counts(encoder, work, &counts) : INGOT_OK);
    TRY(metal_compute(encoder, &compute));
    TRY(bind_all(encoder->device, compute, work, arguments));
    mtl_triple size = triple_of(grid->group_size);
    if (counts) {
        mtl_dispatch_indirect(compute, counts, offsetof(checked_counts, run), size);
    } else if (has_whole_groups(grid)) {
        mtl_dispatch_groups(compute, triple_of(grid->groups), size);
    } else {
        mtl_dispatch_threads(compute, triple_of(grid->threads), size);
    }
    return INGOT_OK;
}

ingot_status metal_dispatch(metal_encoder *encoder, const command *work) {
    const metal_kernel *kernel = work->dispatch.kernel;
    int64_t count = kernel->info->parameter_count;
    argument *arguments = arena_alloc(&encoder->batch->storage, (size_t)count * sizeof *arguments);
    if (!arguments) {
        return FAIL_NO_MEMORY("commands");
    }
    ingot_status status = encode(encoder, work, arguments);
    for (int64_t i = 0; i < count; i++) {
        if (arguments[i].owns_buffer) {
            ns_release(arguments[i].place.buffer);
        }
    }
    return status == INGOT_OK ? status : FAIL_IN(status, "kernel %s", work->dispatch.name);
}
