/* The cost of a launch, by the host's clock from the first call to the end of the wait. Each side
 * launches a one-thread kernel with a buffer and a value, going round the live buffers. */
#include "runtime.h"

#include "raw.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAUNCHES = 1000, MOST_BUFFERS = 100000 };

typedef enum launch_form { BATCHED, REPLAYED, AWAITED, AWAITED_NEW_VALUE } launch_form;

typedef struct contest {
    const gpu *on;
    ingot_kernel *kernel;
    ingot_sequence *sequence;
    launch_form form;
    int64_t live;
    void *buffers[MOST_BUFFERS];
    uint64_t addresses[MOST_BUFFERS];
    uint32_t total; /* that the buffers should hold between them */
} contest;

static int64_t buffer_for(const contest *self, int launch) {
    return launch * INT64_C(7919) % self->live;
}

static uint32_t step_for(const contest *self, int launch) {
    return self->form == AWAITED ? 1 : (uint32_t)launch;
}

static void issue(contest *self, bool raw) {
    bool awaited = self->form >= AWAITED;
    for (int i = 0; i < LAUNCHES; i++) {
        uint32_t step = step_for(self, i);
        if (raw) {
            raw_launch(self->addresses[buffer_for(self, i)], step);
        } else {
            bench_require(ingot_dispatch(
                self->on->queue, self->kernel, ingot_threads(1, 1, 1),
                INGOT_ARGS(ingot_buffer(self->buffers[buffer_for(self, i)]), INGOT_VALUE(step))));
        }
        if (awaited && raw) {
            raw_wait();
        } else if (awaited) {
            bench_require(ingot_wait(self->on->queue));
        }
    }
}

static double sample(contest *self, bool raw) {
    double start = bench_clock();
    if (self->form != REPLAYED) {
        issue(self, raw);
    } else if (raw) {
        raw_launch_graph();
    } else {
        bench_require(ingot_replay(self->on->queue, self->sequence));
    }
    if (raw) {
        raw_wait();
    } else {
        bench_require(ingot_wait(self->on->queue));
    }
    double seconds = bench_clock() - start;
    for (int i = 0; i < LAUNCHES; i++) {
        self->total += step_for(self, i);
    }
    return seconds / LAUNCHES;
}

static double sample_ingot(void *self) {
    return sample(self, false);
}

static double sample_raw(void *self) {
    return sample(self, true);
}

static bool counts_add_up(const contest *self) {
    int64_t count = self->live < LAUNCHES ? self->live : LAUNCHES;
    uint32_t *seen = allocate(self->on, count * (int64_t)sizeof *seen, INGOT_SHARED);
    for (int i = 0; i < count; i++) {
        bench_require(ingot_copy(self->on->queue, &seen[i], self->buffers[buffer_for(self, i)],
                                 sizeof *seen));
        bench_require(
            ingot_fill(self->on->queue, self->buffers[buffer_for(self, i)], 0, sizeof *seen));
    }
    bench_require(ingot_wait(self->on->queue));
    uint32_t total = 0;
    for (int i = 0; i < count; i++) {
        total += seen[i];
    }
    return total == self->total;
}

static void race(contest *self, launch_form form, const char *title) {
    self->form = form;
    self->total = 0;
    if (form == REPLAYED) {
        bench_require(ingot_sequence_begin(self->on->queue));
        issue(self, false);
        bench_require(ingot_sequence_end(self->on->queue, &self->sequence));
        raw_begin_graph();
        issue(self, true);
        raw_end_graph();
    }
    double seconds[2];
    bench_race((bench_side[]){{sample_ingot, self}, {sample_raw, self}}, 2, seconds);
    char name[64];
    snprintf(name, sizeof name, "%s, %ld buffers", title, (long)self->live);
    bench_report(&(bench_row){
        .name = name, .ingot = {seconds[0], counts_add_up(self) ? 0 : 1}, .peer = {seconds[1], 0}});
    ingot_sequence_destroy(self->sequence);
    self->sequence = NULL;
}

void measure_launches(const gpu *on) {
    static const int64_t live_counts[] = {10, MOST_BUFFERS};
    static contest self;
    self.on = on;
    self.kernel = kernel_named(on, "bump");
    for (int i = 0; i < COUNT_OF(live_counts); i++) {
        for (; self.live < live_counts[i]; self.live++) {
            self.buffers[self.live] = allocate(on, 1024, INGOT_PRIVATE);
            bench_require(ingot_device_address(on->device, self.buffers[self.live],
                                               &self.addresses[self.live]));
        }
        /* The driver's side must not start before the buffers have been zeroed. */
        self.total = 0;
        if (!counts_add_up(&self)) {
            bench_fail("new buffers are not zero");
        }
        race(&self, BATCHED, "dispatch");
        race(&self, REPLAYED, "replayed dispatch");
        race(&self, AWAITED, "dispatch and wait");
        race(&self, AWAITED_NEW_VALUE, "the same, a new value each time");
    }
    for (int64_t i = 0; i < self.live; i++) {
        bench_require(ingot_free(on->device, self.buffers[i]));
    }
}
