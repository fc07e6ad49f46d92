#include "base/integer.h"
#include "runtime/batch.h"
#include "runtime/queue.h"
#include "runtime/recording.h"

#include <ingot/sequence.h>

#include <stdlib.h>

struct ingot_sequence {
    atomic_long references; /* the program's, and one for each replay that has not ended */
    ingot_device *device;
    command_batch *batch;
    void *native;
    /* The batch's uses without their repeats, so that a replay does not cost a step a command. */
    memory_use *uses;
    int64_t use_count;
};

ingot_status ingot_sequence_begin(ingot_queue *queue) {
    TRY(queue_check_live(queue, "another sequence"));
    queue->sequence = calloc(1, sizeof *queue->sequence);
    return queue->sequence ? INGOT_OK : FAIL_NO_MEMORY("a sequence");
}

static int compare_uses(const void *left, const void *right) {
    const memory_use *a = left;
    const memory_use *b = right;
    if (a->memory != b->memory) {
        return (uintptr_t)a->memory < (uintptr_t)b->memory ? -1 : 1;
    }
    if (a->written != b->written) {
        return a->written - b->written;
    }
    return (a->begin > b->begin) - (a->begin < b->begin);
}

static ingot_status summarise_uses(ingot_sequence *sequence) {
    size_t count = 0;
    for (const memory_use *use = sequence->batch->uses; use; use = use->next) {
        count++;
    }
    memory_use *uses = arena_alloc(&sequence->batch->storage, (count + 1) * sizeof *uses);
    if (!uses) {
        return FAIL_NO_MEMORY("a sequence");
    }
    count = 0;
    for (const memory_use *use = sequence->batch->uses; use; use = use->next) {
        /* The sequence keeps private memory alive, and there is nothing else to do for it. */
        if (use->memory->kind != ALLOCATION_PRIVATE) {
            uses[count++] = *use;
        }
    }
    qsort(uses, count, sizeof *uses, compare_uses);
    memory_use *last = NULL;
    for (size_t i = 0; i < count; i++) {
        if (last && last->memory == uses[i].memory && last->written == uses[i].written &&
            uses[i].begin <= last->end) {
            last->end = max_i64(last->end, uses[i].end);
        } else {
            last = &uses[sequence->use_count++];
            *last = uses[i];
        }
    }
    sequence->uses = uses;
    return INGOT_OK;
}

static ingot_status prepare(ingot_sequence *sequence) {
    const ingot_device *device = sequence->device;
    TRY(summarise_uses(sequence));
    if (device->backend->prepare_sequence && sequence->batch->commands) {
        TRY_IN(device->backend->prepare_sequence(device->native, sequence->batch->commands,
                                                 &sequence->native),
               "cannot make the sequence");
    }
    return INGOT_OK;
}

static void free_sequence(ingot_sequence *sequence) {
    if (sequence->native) {
        sequence->device->backend->destroy_sequence(sequence->device->native, sequence->native);
    }
    batch_free(sequence->batch);
    ingot_device_close(sequence->device);
    free(sequence);
}

ingot_status ingot_sequence_end(ingot_queue *queue, ingot_sequence **sequence) {
    REQUIRE(sequence);
    *sequence = NULL;
    REQUIRE(queue);
    command_batch *batch = queue->sequence;
    if (!batch) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the queue is not recording a sequence");
    }
    queue->sequence = NULL;
    ingot_sequence *made = malloc(sizeof *made);
    if (!made) {
        batch_free(batch);
        return FAIL_NO_MEMORY("a sequence");
    }
    *made =
        (ingot_sequence){.references = 1, .device = device_retain(queue->device), .batch = batch};
    ingot_status status = prepare(made);
    if (status != INGOT_OK) {
        free_sequence(made);
        return status;
    }
    *sequence = made;
    return INGOT_OK;
}

void ingot_sequence_destroy(ingot_sequence *sequence) {
    if (sequence && --sequence->references == 0) {
        free_sequence(sequence);
    }
}

static void release_sequence(void *sequence) {
    ingot_sequence_destroy(sequence);
}

static ingot_status record_replay(recording *record, ingot_sequence *sequence) {
    if (sequence->device != record->device) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the sequence belongs to another device than the queue");
    }
    if (!sequence->batch->commands) {
        return INGOT_OK;
    }
    for (int64_t i = 0; i < sequence->use_count; i++) {
        TRY(recording_use_again(record, &sequence->uses[i]));
    }
    sequence->references++;
    TRY(recording_hold(record, release_sequence, sequence));
    replay_command replay = {.commands = sequence->batch->commands, .sequence = sequence->native};
    return recording_add(record, &(command){.kind = COMMAND_REPLAY, .replay = replay});
}

ingot_status ingot_replay(ingot_queue *queue, ingot_sequence *sequence) {
    REQUIRE(sequence);
    recording record;
    TRY(queue_check_live(queue, "a replay"));
    TRY(recording_begin(queue, &record));
    return recording_end(&record, record_replay(&record, sequence));
}
