#include "runtime/batch.h"

#include <stdlib.h>

void batch_release_back_to(command_batch *batch, const memory_use *uses,
                           const held_handle *handles) {
    for (; batch->uses != uses; batch->uses = batch->uses->next) {
        allocation_release(batch->uses->memory);
    }
    for (; batch->handles != handles; batch->handles = batch->handles->next) {
        batch->handles->release(batch->handles->handle);
    }
}

void batch_reset(command_batch *batch) {
    batch_release_back_to(batch, NULL, NULL);
    ingot_event_destroy(batch->gate.event);
    ingot_event_destroy(batch->signal.event);
    arena_reset(&batch->storage);
    *batch = (command_batch){.storage = batch->storage};
}

bool batch_can_detach(const command_batch *batch) {
    for (const memory_use *use = batch->uses; use; use = use->next) {
        if (use->memory->kind != ALLOCATION_IMPORTED) {
            return false;
        }
    }
    for (const command *work = batch->commands; work; work = work->next) {
        if (work->kind == COMMAND_MARK || work->kind == COMMAND_REPLAY ||
            (work->kind == COMMAND_CHOLESKY && !work->cholesky.status)) {
            return false;
        }
    }
    return !batch_needs_host(batch);
}

void batch_free(command_batch *batch) {
    if (batch) {
        batch_reset(batch);
        arena_free(&batch->storage);
        free(batch);
    }
}
