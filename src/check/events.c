/* All that a kernel reports but its accesses: barriers, fences, loops, textures and shuffles. */
#include "check/state.h"

#include "base/clock.h"

#include <string.h>

static group_times *current_group(const check_state *self) {
    return (group_times *)(self->groups.data + self->groups.length) - 1;
}

uint64_t events_group_at(const check_state *self, uint32_t time) {
    const group_times *groups = (const group_times *)self->groups.data;
    uint64_t low = 0;
    for (uint64_t high = self->groups.length / sizeof *groups; high - low > 1;) {
        uint64_t middle = (low + high) / 2;
        *(groups[middle].start <= time ? &low : &high) = middle;
    }
    return low;
}

static uint32_t advance_time(check_state *self) {
    if (self->now == UINT32_MAX) {
        check_abandon(self, FAIL(INGOT_ERROR_LIMIT,
                                 "a checked dispatch has at most 2^32 groups and barriers"));
    }
    return ++self->now;
}

static void check_clock(check_state *self) {
    self->hooks->fuel = INGOT_CHECK_FUEL;
    double limit = self->request->owner->time_limit;
    if (limit > 0 && clock_seconds() > self->deadline) {
        bug found = {.kind = KIND_TIMEOUT, .steps = {{stamp_now(self, 0), "last step"}}};
        bug_report(self, found, "it did not finish in %g seconds", limit);
        check_abandon(self, INGOT_OK);
    }
}

void events_begin_group(check_state *self, uint64_t group) {
    uint32_t position[3];
    uint32_t size[3];
    if (group > 0) {
        self->hooks->fuel -= (int)self->thread_count;
        if (self->hooks->fuel < 0) {
            check_clock(self);
        }
    }
    group_geometry(self->launch, group, position, size);
    self->thread_count = size[0] * size[1] * size[2];
    memset(self->threads, THREAD_RUNNING, self->thread_count);
    self->group_start = advance_time(self);
    for (int kind = 0; kind < SPACE_COUNT; kind++) {
        self->barrier[kind] = self->now;
    }
    self->any_barrier = self->now;
    self->barrier_flags = ~0U;
    text_append(&self->groups, &(group_times){.start = self->now}, sizeof(group_times));
    if (self->groups.failed) {
        check_abandon(self, text_status(&self->groups));
    }
}

static void report_divergence(check_state *self, stamp waiting, unsigned other) {
    bool elsewhere = self->threads[other] == THREAD_WAITING;
    stamp skipped = (waiting & ~((stamp)(INGOT_ABI_MAX_THREADS - 1) << STAMP_THREAD_SHIFT)) |
                    other << STAMP_THREAD_SHIFT;
    bug found = {.kind = KIND_DIVERGENCE,
                 .steps = {{waiting, "barrier"},
                           {elsewhere ? self->latest[other] : skipped,
                            elsewhere ? "barrier" : "passed over"}}};
    bug_report(self, found, "%s",
               elsewhere
                   ? "the group's threads wait at different barriers"
                   : "only part of the group reaches a barrier, and the rest have not returned");
}

/* Every thread is at a barrier or has ended. One that left by `return` is no longer live, as in
 * Metal; one that ran on to the kernel's end has passed the barrier by. */
static void release_barrier(check_state *self) {
    stamp waiting = self->latest[self->hooks->thread];
    const unsigned *places = self->hooks->places;
    bool diverged = false;
    for (unsigned thread = 0; thread < self->thread_count; thread++) {
        thread_state state = self->threads[thread];
        bool apart = (state == THREAD_RUNNING && places[thread] != INGOT_CHECK_RETURN_SITE) ||
                     (state == THREAD_WAITING && places[thread] != places[self->hooks->thread]);
        if (apart && !diverged) {
            report_divergence(self, waiting, thread);
            diverged = true;
        }
        self->threads[thread] = state == THREAD_WAITING ? THREAD_RUNNING : THREAD_GONE;
    }
    self->any_barrier = advance_time(self);
    for (int kind = 0; kind < SPACE_COUNT; kind++) {
        self->barrier[kind] = self->barrier_flags >> kind & 1 ? self->now : self->barrier[kind];
    }
    self->barrier_flags = ~0U;
}

static void report_outside_texture(check_state *self, uint64_t pixels, uint64_t place,
                                   unsigned how) {
    enum { BITS = 21 };
    int at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = (int)((int64_t)(place << (64 - (BITS * (i + 1)))) >> (64 - BITS));
    }
    const region *in = tag_of(pixels) < MOST_REGIONS ? &self->regions[tag_of(pixels)] : NULL;
    bug found = {.kind = KIND_OUT_OF_BOUNDS, .steps = {{stamp_now(self, how), access_name(how)}}};
    if (!in || !in->texture) {
        bug_report(self, found, "pixel (%d, %d, %d) of a texture %s", at[0], at[1], at[2],
                   pixels ? "in a buffer" : "that is not bound");
        return;
    }
    found.in = in;
    bug_report(self, found, "pixel (%d, %d, %d) of %s, which is %u x %u x %u", at[0], at[1], at[2],
               in->name, in->texture->width, in->texture->height, in->texture->depth);
}

static void report_inactive(check_state *self, uint64_t site) {
    stamp now = stamp_now(self, 0);
    stamp shuffle = now + ((site - site_of(now)) << STAMP_SITE_SHIFT);
    bug found = {.kind = KIND_UNINITIALISED,
                 .is_warning = true,
                 .steps = {{shuffle, "shuffle"}, {now, "write"}}};
    bug_report(self, found, "a value that a shuffle took from an inactive lane is stored");
}

void *events_note(ingot_check_hooks_type *hooks, enum ingot_check_event kind,
                  unsigned long long first, unsigned long long second) {
    check_state *self = hooks->context;
    switch (kind) {
    case INGOT_CHECK_ARRIVE:
        self->threads[hooks->thread] = THREAD_WAITING;
        self->latest[hooks->thread] = stamp_now(self, 0);
        self->barrier_flags &= (unsigned)first;
        break;
    case INGOT_CHECK_DEPART:
        if (self->threads[hooks->thread] == THREAD_WAITING) {
            release_barrier(self);
        }
        break;
    case INGOT_CHECK_LANES_MEET:
        self->lanes_met[first / INGOT_ABI_SIMDGROUP_WIDTH] = advance_time(self);
        break;
    case INGOT_CHECK_FENCE:
        self->fence[hooks->thread] = advance_time(self);
        current_group(self)->last_fence = first ? current_group(self)->last_fence : self->now;
        break;
    case INGOT_CHECK_OUT_OF_FUEL:
        check_clock(self);
        break;
    case INGOT_CHECK_LOCAL_OVERRUN:
        bug_report(self,
                   (bug){.kind = KIND_OUT_OF_BOUNDS,
                         .steps = {{stamp_now(self, 0), access_name((unsigned)first)}}},
                   "%llu bytes outside a local or constant array", second);
        return access_decoy(self, second, (unsigned)first);
    case INGOT_CHECK_TEXTURE_READ:
    case INGOT_CHECK_TEXTURE_WRITE:
        report_outside_texture(self, first, second,
                               kind == INGOT_CHECK_TEXTURE_WRITE ? INGOT_CHECK_WRITE : 0);
        break;
    case INGOT_CHECK_INACTIVE_STORED:
        report_inactive(self, first - 1);
        break;
    }
    return NULL;
}
