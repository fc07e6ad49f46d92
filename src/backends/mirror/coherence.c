#include "backends/mirror/coherence.h"

#include "backends/mirror/fetch.h"
#include "backends/mirror/track.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

/* A smaller buffer is quicker to copy than to watch, and should not cost a mapping. */
enum { SMALLEST_WATCHED = 2 * WATCH_GRANULE };

static ingot_status start_watching(coherence *self) {
    if (self->mode == SHARING_COPY) {
        return INGOT_OK;
    }
    TRY(sharing_open_watcher(self->mode, &self->watch));
    if (self->mode == SHARING_TRACK) {
        return INGOT_OK;
    }
    self->mode = SHARING_FETCH;
    ingot_status status = thread_start(&self->fetcher, fetch_serve, self);
    if (status != INGOT_OK) {
        watcher_close(&self->watch);
    }
    return status;
}

ingot_status coherence_create(const device_link *link, sharing_mode mode, coherence **created) {
    coherence *self = calloc(1, sizeof *self);
    if (!self) {
        return FAIL_NO_MEMORY("a device");
    }
    self->mode = mode;
    self->lock = MUTEX_INIT;
    self->mover.link = *link;
    ingot_status status = start_watching(self);
    if (status != INGOT_OK) {
        free(self);
        return status;
    }
    *created = self;
    return INGOT_OK;
}

void coherence_destroy(coherence *self) {
    if (!self) {
        return;
    }
    if (self->mode == SHARING_FETCH) {
        watcher_interrupt(&self->watch);
        thread_join(self->fetcher);
    }
    if (self->mode != SHARING_COPY) {
        watcher_close(&self->watch);
    }
    transfer_free(&self->mover);
    free(self);
}

/* With the lock held. If it cannot be done, the buffer is left to be copied. */
static void try_to_watch(coherence *self, mirror *buffer, int64_t alignment) {
    if (self->watched_count == MOST_WATCHED ||
        watcher_map(&self->watch, buffer->bytes, alignment, &buffer->watched) != INGOT_OK) {
        return;
    }
    if (self->mode == SHARING_FETCH) {
        buffer->granules = calloc((size_t)(buffer->watched.bytes / WATCH_GRANULE), 1);
        if (!buffer->granules) {
            watcher_unmap(&buffer->watched);
            return;
        }
    }
    buffer->mode = self->mode;
    buffer->pointer = buffer->watched.view;
    buffer->host = buffer->watched.alias;
    int64_t rank = watched_rank(self, (uintptr_t)buffer->pointer);
    memmove((void *)&self->watched[rank + 1], (void *)&self->watched[rank],
            (size_t)(self->watched_count++ - rank) * sizeof(mirror *));
    self->watched[rank] = buffer;
}

static void stop_watching(coherence *self, const mirror *buffer) {
    int64_t rank = watched_rank(self, (uintptr_t)buffer->pointer);
    memmove((void *)&self->watched[rank - 1], (void *)&self->watched[rank],
            (size_t)(self->watched_count-- - rank) * sizeof(mirror *));
}

static ingot_status provide_memory(coherence *self, mirror *buffer, int64_t alignment) {
    if (self->mode != SHARING_COPY && buffer->bytes >= SMALLEST_WATCHED) {
        mutex_lock(&self->lock);
        try_to_watch(self, buffer, alignment);
        mutex_unlock(&self->lock);
    }
    if (buffer->mode == SHARING_COPY) {
        TRY(host_block_alloc(buffer->bytes, alignment, &buffer->plain));
        buffer->pointer = buffer->plain.data;
        buffer->host = buffer->plain.data;
    }
    return INGOT_OK;
}

ingot_status mirror_create(coherence *self, uint64_t device, char *wrapped, int64_t bytes,
                           int64_t alignment, mirror **created) {
    mirror *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        return FAIL_NO_MEMORY("an allocation");
    }
    *buffer = (mirror){.mode = SHARING_COPY,
                       .pointer = wrapped,
                       .host = wrapped,
                       .bytes = bytes,
                       .device = device};
    ingot_status status = wrapped ? INGOT_OK : provide_memory(self, buffer, alignment);
    if (status != INGOT_OK) {
        free(buffer);
        return status;
    }
    *created = buffer;
    return INGOT_OK;
}

char *mirror_pointer(const mirror *buffer) {
    return buffer->pointer;
}

static ingot_status show_results(coherence *self, const span *owed, int64_t count) {
    transfer_begin(&self->mover, TRANSFER_PULL);
    for (int64_t i = 0; i < count; i++) {
        if (owed[i].buffer->mode == SHARING_FETCH) {
            fetch_expire(self, owed[i]);
        } else {
            mirror_move(self, owed[i].buffer, owed[i].begin, owed[i].end);
        }
    }
    return transfer_end(&self->mover);
}

void mirror_destroy(coherence *self, mirror *buffer) {
    mutex_lock(&self->lock);
    for (ledger *book = self->ledgers; book && buffer->twin; book = book->next) {
        span owed = span_set_remove(&book->owed, buffer);
        if (buffer->mode == SHARING_COPY && !buffer->plain.data) {
            /* This fails only on a lost device, which the wait reports. */
            show_results(self, &owed, 1);
        }
    }
    if (buffer->twin) {
        self->mover.link.free_twin(self->mover.link.context, buffer->twin);
    }
    if (buffer->mode != SHARING_COPY) {
        stop_watching(self, buffer);
    }
    mutex_unlock(&self->lock);
    watcher_unmap(&buffer->watched);
    host_block_free(&buffer->plain);
    free(buffer->granules);
    free(buffer);
}

void ledger_open(coherence *self, ledger *book) {
    mutex_lock(&self->lock);
    *book = (ledger){.next = self->ledgers};
    self->ledgers = book;
    mutex_unlock(&self->lock);
}

void ledger_close(coherence *self, ledger *book) {
    mutex_lock(&self->lock);
    ledger **link = &self->ledgers;
    while (*link != book) {
        link = &(*link)->next;
    }
    *link = book->next;
    mutex_unlock(&self->lock);
    span_set_free(&book->owed);
}

static void push_changes(coherence *self, span range) {
    if (range.buffer->mode == SHARING_FETCH) {
        fetch_push(self, range);
    } else if (range.buffer->mode == SHARING_TRACK) {
        track_push(self, range);
    } else {
        mirror_move(self, range.buffer, range.begin, range.end);
    }
}

static ingot_status note_writes(coherence *self, ledger *book, const span_set *written) {
    const device_link *link = &self->mover.link;
    for (int64_t i = 0; i < written->count; i++) {
        mirror *buffer = written->spans[i].buffer;
        if (!buffer->twin) {
            TRY(link->make_twin(link->context, buffer->device, buffer->bytes, &buffer->twin));
        }
        TRY(span_set_add(&book->owed, written->spans[i]));
    }
    return INGOT_OK;
}

ingot_status coherence_lend(coherence *self, ledger *book, const span_set *used,
                            const span_set *written) {
    mutex_lock(&self->lock);
    transfer_begin(&self->mover, TRANSFER_PUSH);
    for (int64_t i = 0; i < used->count; i++) {
        push_changes(self, used->spans[i]);
    }
    ingot_status status = transfer_end(&self->mover);
    if (status == INGOT_OK) {
        status = note_writes(self, book, written);
        span_set_merge(&book->owed);
    }
    book->loans++;
    mutex_unlock(&self->lock);
    return status;
}

ingot_status coherence_settle(coherence *self, ledger *book) {
    if (book->settled_loans == book->loans) {
        return INGOT_OK;
    }
    mutex_lock(&self->lock);
    ingot_status status = show_results(self, book->owed.spans, book->owed.count);
    if (status == INGOT_OK && book->returned_loans == book->loans) {
        book->owed.count = 0;
        book->settled_loans = book->loans;
    }
    mutex_unlock(&self->lock);
    return status;
}
