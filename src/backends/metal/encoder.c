#include "backends/metal/encoder.h"

#include "base/integer.h"
#include "runtime/grid.h"

/* A long batch is committed in parts, so that the GPU starts while the rest is encoded. */
enum { OPERATIONS_IN_COMMAND_BUFFER = 256 };

/* A thread's position has 32 bits, so a longer grid is run in parts. */
enum { LONGEST_GRID = 1 << 30 };

enum { PARAMETERS_INDEX, FIRST_THREAD_INDEX, FIRST_BUFFER_INDEX };

ingot_status metal_add_step(metal_encoder *self, metal_step step) {
    metal_step *added = arena_alloc(&self->batch->storage, sizeof *added);
    if (!added) {
        ns_release(step.object);
        return FAIL_NO_MEMORY("commands");
    }
    *added = step;
    if (self->last_step) {
        self->last_step->next = added;
    } else {
        self->batch->native = added;
    }
    self->last_step = added;
    return INGOT_OK;
}

static void end_encoding(metal_encoder *self) {
    mtl_end_encoding(self->open);
    ns_release(self->open);
    self->open = NULL;
}

void metal_flush(metal_encoder *self) {
    if (self->commands) {
        end_encoding(self);
        mtl_commit(self->commands);
        ns_release(self->committed);
        self->committed = ns_retain(self->commands);
        self->commands = NULL;
    }
}

void metal_drain(metal_encoder *self) {
    metal_flush(self);
    mtl_wait(self->committed);
}

static ingot_status begin_operation(metal_encoder *self) {
    if (self->operations == OPERATIONS_IN_COMMAND_BUFFER) {
        metal_flush(self);
    }
    if (!self->commands) {
        /* The step comes first, since a command buffer that is made must be committed. */
        TRY(metal_add_step(self, (metal_step){.kind = STEP_HOST}));
        objc_id commands = ns_retain(mtl_command_buffer(self->queue));
        if (!commands) {
            return FAIL(INGOT_ERROR_DEVICE, "Metal made no command buffer");
        }
        *self->last_step = (metal_step){.kind = STEP_GPU, .object = commands};
        self->commands = commands;
        self->operations = 0;
    }
    self->operations++;
    return INGOT_OK;
}

static ingot_status encoder_of_kind(metal_encoder *self, bool blit, objc_id *encoder) {
    TRY(begin_operation(self));
    if (!self->open || self->open_is_blit != blit) {
        end_encoding(self);
        self->open = ns_retain(blit ? mtl_blit_encoder(self->commands)
                                    : mtl_compute_encoder(self->commands));
        self->open_is_blit = blit;
    }
    *encoder = self->open;
    return self->open ? INGOT_OK : FAIL(INGOT_ERROR_DEVICE, "Metal made no encoder");
}

ingot_status metal_compute(metal_encoder *self, objc_id *compute) {
    return encoder_of_kind(self, false, compute);
}

ingot_status metal_blit(metal_encoder *self, objc_id *blit) {
    return encoder_of_kind(self, true, blit);
}

ingot_status metal_commands(metal_encoder *self, objc_id *commands) {
    TRY(begin_operation(self));
    end_encoding(self);
    *commands = self->commands;
    return INGOT_OK;
}

ingot_status metal_outcome(objc_id commands) {
    if (mtl_status(commands) == MTL_STATUS_COMPLETED) {
        return INGOT_OK;
    }
    objc_id error = mtl_error(commands);
    bool lacks_memory = ns_error_code(error) == MTL_ERROR_OUT_OF_MEMORY;
    return FAIL(lacks_memory ? INGOT_ERROR_OUT_OF_MEMORY : INGOT_ERROR_DEVICE, "the GPU failed: %s",
                error_reason(error));
}

ingot_status metal_workspace(metal_encoder *self, int which, int64_t bytes, metal_place *place) {
    metal_place *kept = &self->workspaces[which];
    if (!kept->buffer || kept->length < bytes) {
        ns_release(kept->buffer);
        TRY(metal_new_place(self->device, bytes, false, kept));
    }
    *place = *kept;
    return INGOT_OK;
}

static ingot_status launch_part(metal_encoder *self, const builtin_launch *launch, objc_id pipeline,
                                const int64_t first[3]) {
    int64_t extent[3];
    for (int axis = 0; axis < 3; axis++) {
        extent[axis] = min_i64(launch->threads[axis] - first[axis], LONGEST_GRID);
    }
    ingot_abi_launch grid;
    objc_id compute = NULL;
    TRY(grid_resolve(ingot_threads(extent[0], extent[1], extent[2]),
                     (int64_t)mtl_max_threads(pipeline), &grid));
    TRY(metal_compute(self, &compute));
    mtl_set_pipeline(compute, pipeline);
    mtl_set_bytes(compute, launch->parameters, launch->parameter_bytes, PARAMETERS_INDEX);
    mtl_set_bytes(compute, first, 3 * sizeof *first, FIRST_THREAD_INDEX);
    for (int i = 0; i < COUNT_OF(launch->buffers) && launch->buffers[i]; i++) {
        mtl_set_buffer(compute, launch->buffers[i], 0, (ns_uint)FIRST_BUFFER_INDEX + (ns_uint)i);
    }
    mtl_dispatch_threads(compute, triple_of(grid.threads), triple_of(grid.group_size));
    return INGOT_OK;
}

ingot_status metal_launch(metal_encoder *self, const builtin_launch *launch) {
    objc_id pipeline = NULL;
    TRY(metal_builtin_pipeline(self->device, launch->kernel, &pipeline));
    int64_t first[3];
    for (first[2] = 0; first[2] < launch->threads[2]; first[2] += LONGEST_GRID) {
        for (first[1] = 0; first[1] < launch->threads[1]; first[1] += LONGEST_GRID) {
            for (first[0] = 0; first[0] < launch->threads[0]; first[0] += LONGEST_GRID) {
                TRY(launch_part(self, launch, pipeline, first));
            }
        }
    }
    return INGOT_OK;
}
