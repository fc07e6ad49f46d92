#include "backends/mirror/coherence.h"

#include "backends/mirror/transfer.h"
#include "base/host_memory.h"
#include "base/status.h"
#include "base/thread.h"

#include <stdlib.h>

struct mirror {
    char *pointer;
    int64_t bytes;
    uint64_t device;
    uint64_t twin;
    host_block block; /* empty if the memory is wrapped */
};

struct coherence {
    mutex lock;
    ledger *ledgers;
    transfer mover;
};

ingot_status coherence_create(const device_link *link, coherence **created) {
    coherence *self = calloc(1, sizeof *self);
    if (!self) {
        return FAIL_NO_MEMORY("a device");
    }
    self->lock = MUTEX_INIT;
    self->mover.link = *link;
    *created = self;
    return INGOT_OK;
}

void coherence_destroy(coherence *self) {
    if (self) {
        transfer_free(&self->mover);
        free(self);
    }
}

ingot_status mirror_create(coherence *self, uint64_t device, char *wrapped, int64_t bytes,
                           int64_t alignment, mirror **created) {
    (void)self;
    mirror *buffer = calloc(1, sizeof *buffer);
    if (!buffer) {
        return FAIL_NO_MEMORY("an allocation");
    }
    ingot_status status = wrapped ? INGOT_OK : host_block_alloc(bytes, alignment, &buffer->block);
    if (status != INGOT_OK) {
        free(buffer);
        return status;
    }
    buffer->pointer = wrapped ? wrapped : buffer->block.data;
    buffer->bytes = bytes;
    buffer->device = device;
    *created = buffer;
    return INGOT_OK;
}

char *mirror_pointer(const mirror *buffer) {
    return buffer->pointer;
}

static void move_span(coherence *self, span range) {
    const mirror *buffer = range.buffer;
    uint64_t offset = (uint64_t)range.begin;
    transfer_add(&self->mover, buffer->pointer + offset, buffer->device + offset,
                 buffer->twin ? buffer->twin + offset : 0, range.end - range.begin);
}

static ingot_status move_spans(coherence *self, transfer_direction direction, const span *spans,
                               int64_t count) {
    transfer_begin(&self->mover, direction);
    for (int64_t i = 0; i < count; i++) {
        move_span(self, spans[i]);
    }
    return transfer_end(&self->mover);
}

void mirror_destroy(coherence *self, mirror *buffer) {
    if (buffer->twin) {
        mutex_lock(&self->lock);
        for (ledger *book = self->ledgers; book; book = book->next) {
            span owed = span_set_remove(&book->owed, buffer);
            if (!buffer->block.data) {
                /* This fails only on a lost device, which the wait reports. */
                move_spans(self, TRANSFER_PULL, &owed, 1);
            }
        }
        self->mover.link.free_twin(self->mover.link.context, buffer->twin);
        mutex_unlock(&self->lock);
    }
    host_block_free(&buffer->block);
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
    ingot_status status = move_spans(self, TRANSFER_PUSH, used->spans, used->count);
    if (status == INGOT_OK) {
        status = note_writes(self, book, written);
        span_set_merge(&book->owed);
    }
    mutex_unlock(&self->lock);
    return status;
}

ingot_status coherence_settle(coherence *self, ledger *book) {
    mutex_lock(&self->lock);
    ingot_status status = move_spans(self, TRANSFER_PULL, book->owed.spans, book->owed.count);
    if (status == INGOT_OK) {
        book->owed.count = 0;
    }
    mutex_unlock(&self->lock);
    return status;
}
