#include "backends/mirror/transfer.h"

#include "backends/mirror/delta.h"
#include "base/clock.h"
#include "base/integer.h"
#include "base/status.h"
#include "base/trace.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_THREADS = 24,          /* enough to keep up with the bus */
    BYTES_PER_THREAD = 1 << 18, /* less is quicker than waking one */
    PIECES_PER_TASK = 2
};

typedef struct host_job {
    const transfer_lane *lane;
    transfer_direction direction;
} host_job;

static void work_on_pieces(void *context, int64_t task, int member) {
    (void)member;
    const host_job *job = context;
    const transfer_lane *lane = job->lane;
    int64_t end = min_i64((task + 1) * PIECES_PER_TASK, lane->pieces);
    for (int64_t i = task * PIECES_PER_TASK; i < end; i++) {
        const mirror_piece *piece = &lane->stage->pieces[i];
        unsigned char *staged = lane->stage->data + piece->offset;
        if (job->direction == TRANSFER_PUSH) {
            memcpy(staged, lane->hosts[i], piece->bytes);
        } else if (piece->changed) {
            delta_apply(lane->hosts[i], staged, piece->bytes);
        }
    }
}

void transfer_share(transfer *self, int64_t threads, int64_t count, pool_task *task,
                    void *context) {
    if (threads > 1 && !self->pool && pool_create(0, &self->pool) != INGOT_OK) {
        self->pool = NULL;
    }
    threads = min_i64(min_i64(threads, MOST_THREADS), pool_size(self->pool));
    pool_share(self->pool, (int)max_i64(threads, 1), count, task, context);
}

/* Stages the pieces of a push, or applies those of a pull. */
static void do_host_part(transfer *self, transfer_lane *lane) {
    int64_t bytes = 0;
    for (int i = 0; i < lane->pieces; i++) {
        const mirror_piece *piece = &lane->stage->pieces[i];
        bytes += self->direction == TRANSFER_PUSH || piece->changed ? piece->bytes : 0;
    }
    self->moved_bytes += bytes;
    host_job job = {.lane = lane, .direction = self->direction};
    if (bytes > 0) {
        transfer_share(self, bytes / BYTES_PER_THREAD, divide_up(lane->pieces, PIECES_PER_TASK),
                       work_on_pieces, &job);
    }
    lane->pieces = 0;
}

/* Waits for the device's part of what the lane holds, and empties it. */
static ingot_status claim_lane(transfer *self, int number) {
    transfer_lane *lane = &self->lanes[number];
    TRY(self->link.claim_stage(self->link.context, number, &lane->stage));
    do_host_part(self, lane);
    lane->bytes = 0;
    return INGOT_OK;
}

static ingot_status send_lane(transfer *self) {
    int number = self->current;
    int pieces = self->lanes[number].pieces;
    if (self->direction == TRANSFER_PUSH) {
        do_host_part(self, &self->lanes[number]);
    }
    self->filling = false;
    self->current = (number + 1) % STAGE_COUNT;
    return self->link.start(self->link.context, number, self->direction, pieces);
}

static ingot_status add_piece(transfer *self, char *host, mirror_piece piece) {
    transfer_lane *lane = &self->lanes[self->current];
    if (self->filling &&
        (lane->pieces == STAGE_PIECES || lane->bytes + piece.bytes > STAGE_BYTES)) {
        TRY(send_lane(self));
        lane = &self->lanes[self->current];
    }
    if (!self->filling) {
        TRY(claim_lane(self, self->current));
        self->filling = true;
    }
    piece.offset = lane->bytes;
    lane->bytes += (uint32_t)round_up(piece.bytes, PIECE_ALIGNMENT);
    lane->hosts[lane->pieces] = (unsigned char *)host;
    lane->stage->pieces[lane->pieces++] = piece;
    return INGOT_OK;
}

void transfer_begin(transfer *self, transfer_direction direction) {
    self->direction = direction;
    self->status = INGOT_OK;
    self->started = trace_is_on() ? clock_seconds() : 0;
    self->moved_bytes = 0;
    self->filling = false;
    for (int i = 0; i < STAGE_COUNT; i++) {
        self->lanes[i].pieces = 0;
    }
}

void transfer_add(transfer *self, char *host, uint64_t device, uint64_t twin, int64_t bytes) {
    for (int64_t done = 0; done < bytes && self->status == INGOT_OK;) {
        /* An unaligned start gets a short piece of its own, so that the rest are aligned. */
        int64_t misaligned = (int64_t)((device + (uint64_t)done) % PIECE_ALIGNMENT);
        int64_t step =
            min_i64(bytes - done, misaligned ? PIECE_ALIGNMENT - misaligned : PIECE_BYTES);
        mirror_piece piece = {.device = device + (uint64_t)done,
                              .twin = twin ? twin + (uint64_t)done : 0,
                              .bytes = (uint32_t)step};
        self->status = add_piece(self, host + done, piece);
        done += step;
    }
}

static void trace_transfer(const transfer *self) {
    char detail[32];
    snprintf(detail, sizeof detail, "%" PRId64 " bytes", self->moved_bytes);
    trace_write(&(trace_span){.track = self,
                              .track_name = "shared buffers",
                              .category = "transfer",
                              .name = self->direction == TRANSFER_PUSH ? "upload" : "download",
                              .detail = detail,
                              .start = self->started,
                              .seconds = clock_seconds() - self->started});
}

ingot_status transfer_end(transfer *self) {
    TRY(self->status);
    if (!self->filling) {
        return INGOT_OK;
    }
    TRY(send_lane(self));
    for (int i = 0; i < STAGE_COUNT; i++) {
        int number = (self->current + i) % STAGE_COUNT;
        if (self->lanes[number].pieces > 0) {
            TRY(claim_lane(self, number));
        }
    }
    if (trace_is_on()) {
        trace_transfer(self);
    }
    return INGOT_OK;
}

void transfer_free(transfer *self) {
    pool_destroy(self->pool);
}
