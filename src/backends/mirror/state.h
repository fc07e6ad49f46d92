/* What coherence.c and the modes share. */
#ifndef INGOT_BACKENDS_MIRROR_STATE_H
#define INGOT_BACKENDS_MIRROR_STATE_H

#include "backends/mirror/coherence.h"
#include "backends/mirror/transfer.h"
#include "base/host_memory.h"
#include "base/integer.h"
#include "base/thread.h"

/* Each takes two of the 65,530 mappings that a process has; buffers past these are copied. */
enum { MOST_WATCHED = 8192 };

/* A granule that the host keeps coming back to. For so many commits or waits it is simply moved,
 * which is quicker than a fault; then it must fault again to show that it is still wanted. */
typedef struct habit {
    int64_t granule;
    int pushes_left;
    int pulls_left;
} habit;

enum { MOST_HABITS = 4 };

struct mirror {
    sharing_mode mode; /* SHARING_COPY, SHARING_TRACK or SHARING_FETCH */
    char *pointer;
    char *host; /* the same bytes, as the library reaches them */
    int64_t bytes;
    uint64_t device;
    uint64_t twin;

    /* One of these, unless the memory is wrapped. */
    host_block plain;
    watched_block watched;

    /* SHARING_FETCH */
    unsigned char *granules;
    int64_t window_end; /* of the latest fault, in granules */
    int64_t window;
    habit habits[MOST_HABITS];
};

struct coherence {
    sharing_mode mode;
    watcher watch;
    thread_handle fetcher;

    mutex lock; /* its holder never touches a view */
    ledger *ledgers;
    transfer mover;
    int64_t watched_count;
    mirror *watched[MOST_WATCHED]; /* by address */
};

/* Adds a range, which may run past the buffer's end, to the transfer in progress. */
static inline void mirror_move(coherence *self, const mirror *buffer, int64_t begin, int64_t end) {
    transfer_add(&self->mover, buffer->host + begin, buffer->device + (uint64_t)begin,
                 buffer->twin ? buffer->twin + (uint64_t)begin : 0,
                 min_i64(end, buffer->bytes) - begin);
}

/* How many of the watched buffers begin at or below an address. */
static inline int64_t watched_rank(const coherence *self, uintptr_t address) {
    int64_t low = 0;
    for (int64_t high = self->watched_count; low < high;) {
        int64_t middle = (low + high) / 2;
        if ((uintptr_t)self->watched[middle]->pointer <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

#endif
