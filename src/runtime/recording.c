#include "runtime/recording.h"

#include "runtime/batch.h"
#include "runtime/queue.h"

#include <inttypes.h>

static command **end_of(command_batch *batch) {
    return batch->last_command ? &batch->last_command->next : &batch->commands;
}

ingot_status recording_begin(ingot_queue *queue, recording *record) {
    if (!queue) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the queue is NULL");
    }
    command_batch *batch = NULL;
    TRY(queue_open_batch(queue, &batch));
    *record = (recording){.device = queue->device,
                          .queue = queue,
                          .batch = batch,
                          .last_command = batch->last_command,
                          .uses = batch->uses,
                          .handles = batch->handles};
    return INGOT_OK;
}

ingot_status recording_end(recording *record, ingot_status status) {
    command_batch *batch = record->batch;
    if (status != INGOT_OK) {
        batch->last_command = record->last_command;
        *end_of(batch) = NULL;
    }
    /* A call with nothing to do, such as an empty dispatch, need keep nothing either. */
    if (batch->last_command == record->last_command) {
        batch_release_back_to(batch, record->uses, record->handles);
    }
    return status;
}

void *recording_alloc(recording *record, size_t bytes) {
    return arena_alloc(&record->batch->storage, bytes);
}

ingot_status recording_add(recording *record, const command *added) {
    command *copy = recording_alloc(record, sizeof *copy);
    if (!copy) {
        return FAIL_NO_MEMORY("commands");
    }
    *copy = *added;
    copy->uses = record->batch->uses;
    copy->uses_end = record->uses;
    *end_of(record->batch) = copy;
    record->batch->last_command = copy;
    return INGOT_OK;
}

ingot_status recording_use(recording *record, const void *pointer, bool written, memory_use **use) {
    memory_use *added = recording_alloc(record, sizeof *added);
    if (!added) {
        return FAIL_NO_MEMORY("commands");
    }
    allocation *memory = NULL;
    TRY(queue_find(record->queue, pointer, &memory));
    *added = (memory_use){
        .next = record->batch->uses, .memory = memory, .end = memory->bytes, .written = written};
    record->batch->uses = added;
    if (written && memory->read_only) {
        return FAIL(INGOT_ERROR_ARGUMENT, "it may be written, but the memory at %p is read-only",
                    pointer);
    }
    *use = added;
    return INGOT_OK;
}

ingot_status recording_use_again(recording *record, const memory_use *use) {
    memory_use *added = recording_alloc(record, sizeof *added);
    if (!added) {
        return FAIL_NO_MEMORY("commands");
    }
    allocation_retain(use->memory);
    *added = *use;
    added->next = record->batch->uses;
    record->batch->uses = added;
    return INGOT_OK;
}

ingot_status recording_use_range(recording *record, const void *pointer, int64_t lowest,
                                 int64_t end, bool written, uint64_t *address) {
    memory_use *use = NULL;
    TRY(recording_use(record, pointer, written, &use));
    int64_t offset = (const char *)pointer - use->memory->pointer;
    if (lowest < -offset) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "it reaches %" PRId64 " bytes before the start of its allocation",
                    -offset - lowest);
    }
    if (end > use->memory->bytes - offset) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "it needs %" PRId64 " bytes from %p, but its allocation has %" PRId64 " left",
                    end, pointer, use->memory->bytes - offset);
    }
    use->begin = offset + lowest;
    use->end = offset + end;
    *address = use->memory->device_address + (uint64_t)offset;
    return INGOT_OK;
}

ingot_status recording_hold(recording *record, void (*release)(void *handle), void *handle) {
    held_handle *held = recording_alloc(record, sizeof *held);
    if (!held) {
        release(handle);
        return FAIL_NO_MEMORY("commands");
    }
    *held = (held_handle){.next = record->batch->handles, .release = release, .handle = handle};
    record->batch->handles = held;
    return INGOT_OK;
}
