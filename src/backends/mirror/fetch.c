#include "backends/mirror/fetch.h"

#include <string.h>

/* A granule's state. A new one is hidden, and equal to the device's. */
enum {
    SHOWN = 1,
    WRITTEN = 2,
    STALE = 4,
    READ_BEFORE = 8,
    WRITTEN_BEFORE = 16,
    SPARED = 32 /* during one push or expiry, for a habit */
};

enum { HABIT_LENGTH = 32 };

/* A scan from start to end doubles what each fault brings, up to this many granules. */
enum { WIDEST_WINDOW = 512 };

/* Granules `first` up to `end` of a buffer, looked at for those before `limit`. */
typedef struct run {
    int64_t first;
    int64_t end;
    int64_t limit;
} run;

static run runs_over(span range) {
    return (run){.end = range.begin / WATCH_GRANULE, .limit = divide_up(range.end, WATCH_GRANULE)};
}

enum { SKIP = sizeof(uint64_t) };

static bool none_has(const unsigned char *granules, int state) {
    uint64_t states = 0;
    memcpy(&states, granules, sizeof states);
    return (states & (UINT64_C(0x0101010101010101) * (unsigned)state)) == 0;
}

/* Moves on to the next run of granules whose state, under `mask`, is `wanted`. */
static bool next_run(const mirror *buffer, run *at, int mask, int wanted) {
    at->first = at->end;
    while (wanted != 0 && at->first + SKIP <= at->limit &&
           none_has(buffer->granules + at->first, wanted)) {
        at->first += SKIP;
    }
    while (at->first < at->limit && (buffer->granules[at->first] & mask) != wanted) {
        at->first++;
    }
    at->end = at->first;
    while (at->end < at->limit && (buffer->granules[at->end] & mask) == wanted) {
        at->end++;
    }
    return at->first < at->end;
}

static void change_state(mirror *buffer, run at, int cleared, int set) {
    unsigned char *granules = buffer->granules;
    for (int64_t i = at.first; i < at.end; i++) {
        granules[i] = (unsigned char)((granules[i] & ~cleared) | set);
    }
}

static int64_t offset_of(int64_t granule) {
    return granule * WATCH_GRANULE;
}

/* Moves the range's habits that are in this state, and marks them as dealt with. */
static void spare_habits(coherence *self, span range, int state) {
    mirror *buffer = range.buffer;
    run all = runs_over(range);
    for (habit *kept = buffer->habits; kept < buffer->habits + MOST_HABITS; kept++) {
        int *left = state == WRITTEN ? &kept->pushes_left : &kept->pulls_left;
        if (*left > 0 && kept->granule >= all.end && kept->granule < all.limit &&
            (buffer->granules[kept->granule] & (state | SPARED)) == state) {
            --*left;
            buffer->granules[kept->granule] |= SPARED;
            mirror_move(self, buffer, offset_of(kept->granule), offset_of(kept->granule + 1));
        }
    }
}

static void unmark_habits(mirror *buffer, int cleared) {
    for (int i = 0; i < MOST_HABITS; i++) {
        unsigned char *state = &buffer->granules[buffer->habits[i].granule];
        *state &= (unsigned char)~(*state & SPARED ? SPARED | cleared : 0);
    }
}

void fetch_push(coherence *self, span range) {
    mirror *buffer = range.buffer;
    spare_habits(self, range, WRITTEN);
    for (run at = runs_over(range); next_run(buffer, &at, WRITTEN | SPARED, WRITTEN);) {
        /* First, so that a write which the push misses faults. */
        watcher_protect(&self->watch, &buffer->watched, offset_of(at.first), offset_of(at.end),
                        false);
        change_state(buffer, at, WRITTEN, 0);
        mirror_move(self, buffer, offset_of(at.first), offset_of(at.end));
    }
    unmark_habits(buffer, 0);
}

void fetch_expire(coherence *self, span range) {
    mirror *buffer = range.buffer;
    run all = runs_over(range);
    spare_habits(self, range, SHOWN);
    for (run at = all; next_run(buffer, &at, SHOWN | SPARED, SHOWN);) {
        watcher_hide(&buffer->watched, offset_of(at.first), offset_of(at.end));
        change_state(buffer, at, SHOWN, 0);
    }
    change_state(buffer, (run){.first = all.end, .end = all.limit}, 0, STALE);
    unmark_habits(buffer, STALE);
}

/* The second fault of a kind on a granule makes a habit of it, if there is room for one. */
static void note_fault(mirror *buffer, int64_t granule, bool write) {
    unsigned char *state = &buffer->granules[granule];
    bool reads_again = (*state & STALE) && (*state & READ_BEFORE);
    bool writes_again = write && (*state & WRITTEN_BEFORE);
    *state |= (*state & STALE ? READ_BEFORE : 0) | (write ? WRITTEN_BEFORE : 0);
    habit *slot = NULL;
    for (habit *kept = buffer->habits; kept < buffer->habits + MOST_HABITS; kept++) {
        if (kept->granule == granule || (!slot && kept->pushes_left + kept->pulls_left == 0)) {
            slot = kept;
        }
    }
    if (slot && (reads_again || writes_again)) {
        slot->granule = granule;
        slot->pulls_left = reads_again ? HABIT_LENGTH : slot->pulls_left;
        slot->pushes_left = writes_again ? HABIT_LENGTH : slot->pushes_left;
    }
}

static run window_at(mirror *buffer, int64_t granule) {
    bool sequential = granule == buffer->window_end && buffer->window > 0;
    buffer->window = sequential ? min_i64(2 * buffer->window, WIDEST_WINDOW) : 1;
    buffer->window_end = min_i64(granule + buffer->window, buffer->watched.bytes / WATCH_GRANULE);
    return (run){.end = granule, .limit = buffer->window_end};
}

/* If the device is lost this brings nothing, and the host keeps the bytes that it had. */
static void pull_stale(coherence *self, mirror *buffer, run window) {
    transfer_begin(&self->mover, TRANSFER_PULL);
    for (run at = window; next_run(buffer, &at, STALE, STALE);) {
        mirror_move(self, buffer, offset_of(at.first), offset_of(at.end));
        change_state(buffer, at, STALE, 0);
    }
    transfer_end(&self->mover);
}

static void serve_fault(coherence *self, mirror *buffer, page_fault fault) {
    const watched_block *block = &buffer->watched;
    int64_t granule = (int64_t)(fault.address - (uintptr_t)block->view) / WATCH_GRANULE;
    run window = window_at(buffer, granule);
    if (buffer->window == 1) {
        note_fault(buffer, granule, fault.write);
    }
    pull_stale(self, buffer, window);
    if (!fault.present) {
        /* The system may have dropped a page that was shown. */
        buffer->granules[granule] &= (unsigned char)~SHOWN;
    }
    for (run at = window; fault.write && next_run(buffer, &at, WRITTEN, 0);) {
        change_state(buffer, at, 0, WRITTEN);
        watcher_protect(&self->watch, block, offset_of(at.first), offset_of(at.end), true);
    }
    for (int written = 0; written <= WRITTEN; written += WRITTEN) {
        for (run at = window; next_run(buffer, &at, SHOWN | WRITTEN, written);) {
            change_state(buffer, at, 0, SHOWN);
            watcher_show(&self->watch, block, offset_of(at.first), offset_of(at.end), written);
        }
    }
}

void *fetch_serve(void *shared) {
    coherence *self = shared;
    page_fault fault;
    while (watcher_next_fault(&self->watch, &fault)) {
        mutex_lock(&self->lock);
        int64_t rank = watched_rank(self, fault.address);
        mirror *buffer = rank > 0 ? self->watched[rank - 1] : NULL;
        if (buffer && fault.address < (uintptr_t)buffer->pointer + (size_t)buffer->watched.bytes) {
            serve_fault(self, buffer, fault);
        }
        mutex_unlock(&self->lock);
        /* Another thread's fault may have done all that this one needed. */
        watcher_release(&self->watch, fault.address);
    }
    return NULL;
}
