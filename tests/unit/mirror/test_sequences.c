/* Seeded sequences of host and device accesses, against memory that is simply one array. */
#include "model_device.h"
#include "modes.h"

#include "base/integer.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUES = 2, DEPTH = 4, BUFFERS = 3, STEPS = 1500, SEEDS = 4, FREE = 0 };

/* A commit's work declares a wide range, but touches only every `stride`th byte of a part of it. */
typedef struct work {
    int buffer;
    int64_t first;
    int64_t end;
    int64_t stride;
    bool writes;
} work;

typedef struct model_queue {
    ledger book;
    work committed[DEPTH];
    int count;
    int executed;
} model_queue;

typedef struct world {
    random_state random;
    model_device device;
    model_buffer buffers[BUFFERS];
    unsigned char *truth[BUFFERS];
    unsigned char *owner[BUFFERS]; /* FREE, or 1 + the queue whose work the host has yet to see */
    model_queue queues[QUEUES];
} world;

/* Few values, so that a write often puts back what was there before. */
static unsigned char any_value(world *all) {
    return (unsigned char)random_between(&all->random, 0, 3);
}

static work any_range(world *all) {
    work range = {.buffer = (int)random_between(&all->random, 0, BUFFERS - 1)};
    int64_t bytes = all->buffers[range.buffer].bytes;
    int64_t length = INT64_C(1) << random_between(&all->random, 0, 17);
    range.first = random_between(&all->random, 0, bytes - 1);
    range.end = min_i64(bytes, range.first + random_between(&all->random, 1, length));
    range.stride = random_between(&all->random, 1, 3);
    range.writes = random_between(&all->random, 0, 2) > 0;
    return range;
}

static void touch(world *all, work range, unsigned char *memory, int owner) {
    unsigned char value = any_value(all);
    for (int64_t i = range.first; i < range.end; i += range.stride) {
        if (all->owner[range.buffer][i] != owner) {
            continue;
        }
        if (range.writes) {
            memory[i] = all->truth[range.buffer][i] = value;
        } else if (memory[i] != all->truth[range.buffer][i]) {
            fail_msg("%s sees a wrong byte %ld of buffer %d", owner ? "work" : "the host", (long)i,
                     range.buffer);
        }
    }
}

static void commit(world *all, int number) {
    model_queue *queue = &all->queues[number];
    if (queue->count == DEPTH) {
        return;
    }
    work range = any_range(all);
    const model_buffer *buffer = &all->buffers[range.buffer];
    bool whole = random_between(&all->random, 0, 1);
    assert_ok(model_commit(&all->device, &queue->book, buffer, whole ? 0 : range.first,
                           whole ? buffer->bytes : range.end, range.writes));
    /* Bytes that another queue has now stay out of this work, even once they are free. */
    unsigned char *owner = all->owner[range.buffer];
    for (int64_t i = range.first; i < range.end; i += range.stride) {
        if (owner[i] != FREE && owner[i] != 1 + number) {
            range.end = i;
        } else {
            owner[i] = (unsigned char)(1 + number);
        }
    }
    queue->committed[queue->count++] = range;
}

static void execute_one(world *all, int number) {
    model_queue *queue = &all->queues[number];
    if (queue->executed < queue->count) {
        work range = queue->committed[queue->executed++];
        touch(all, range, all->buffers[range.buffer].device, 1 + number);
        ledger_return(&queue->book);
    }
}

static void set_owner(world *all, work range, int owner) {
    for (int64_t i = range.first; i < range.end; i += range.stride) {
        all->owner[range.buffer][i] = (unsigned char)owner;
    }
}

/* The host learns of the work that has ended, while later work may still be to come. */
static void observe(world *all, int number) {
    model_queue *queue = &all->queues[number];
    assert_ok(coherence_settle(all->device.shared, &queue->book));
    for (int i = 0; i < queue->count; i++) {
        set_owner(all, queue->committed[i], i < queue->executed ? FREE : 1 + number);
    }
    queue->count -= queue->executed;
    memmove(queue->committed, queue->committed + queue->executed,
            (size_t)queue->count * sizeof(work));
    queue->executed = 0;
}

static void take_step(world *all) {
    int queue = (int)random_between(&all->random, 0, QUEUES - 1);
    int64_t choice = random_between(&all->random, 0, 9);
    if (choice < 4) {
        work range = any_range(all);
        touch(all, range, all->buffers[range.buffer].host, FREE);
    } else if (choice < 6) {
        commit(all, queue);
    } else if (choice < 9) {
        execute_one(all, queue);
    } else {
        observe(all, queue);
    }
}

static void run_sequence(sharing_mode mode, uint64_t seed) {
    static const int64_t sizes[BUFFERS] = {(5 * WATCH_GRANULE) + 1001, 777, 40003};
    static unsigned char foreign[40010];
    world all = {.random = {seed << 32}};
    model_open(&all.device, mode);
    memset(foreign, 0, sizeof foreign);
    for (int i = 0; i < BUFFERS; i++) {
        all.buffers[i] = model_alloc(&all.device, i == 2 ? foreign + 5 : NULL, sizes[i]);
        all.truth[i] = calloc((size_t)sizes[i], 1);
        all.owner[i] = calloc((size_t)sizes[i], 1);
    }
    for (int i = 0; i < QUEUES; i++) {
        ledger_open(all.device.shared, &all.queues[i].book);
    }
    for (int step = 0; step < STEPS; step++) {
        take_step(&all);
    }
    for (int i = 0; i < QUEUES; i++) {
        for (int j = 0; j < DEPTH; j++) {
            execute_one(&all, i);
        }
        observe(&all, i);
        ledger_close(all.device.shared, &all.queues[i].book);
    }
    for (int i = 0; i < BUFFERS; i++) {
        assert_memory_equal(all.buffers[i].host, all.truth[i], (size_t)sizes[i]);
        model_free(&all.device, &all.buffers[i]);
        free(all.truth[i]);
        free(all.owner[i]);
    }
    model_close(&all.device);
}

static void both_sides_see_one_memory(void **state) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        run_sequence(mode_of(state), seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_EACH_MODE(both_sides_see_one_memory)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
