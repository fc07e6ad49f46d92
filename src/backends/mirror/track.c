#include "backends/mirror/track.h"

/* Asking takes about a microsecond a megabyte, so a large range is shared between threads. */
enum { MOST_PARTS = 8, SMALLEST_PART = 32 << 20 };

typedef struct scan_part {
    span range;
    span_set written;
    bool failed;
} scan_part;

typedef struct scan {
    const watcher *watch;
    scan_part parts[MOST_PARTS];
} scan;

static void note_run(void *context, int64_t begin, int64_t end) {
    scan_part *part = context;
    part->failed |=
        span_set_add(&part->written, (span){part->range.buffer, begin, end}) != INGOT_OK;
}

static void scan_one_part(void *context, int64_t index, int member) {
    (void)member;
    scan *job = context;
    scan_part *part = &job->parts[index];
    ingot_status status = watcher_take_written(job->watch, &part->range.buffer->watched,
                                               part->range.begin, part->range.end, note_run, part);
    part->failed |= status != INGOT_OK;
}

void track_push(coherence *self, span range) {
    int64_t first = range.begin / WATCH_GRANULE;
    int64_t granules = divide_up(range.end, WATCH_GRANULE) - first;
    int64_t count = min_i64(max_i64(granules * WATCH_GRANULE / SMALLEST_PART, 1), MOST_PARTS);
    scan job = {.watch = &self->watch};
    for (int64_t i = 0; i < count; i++) {
        job.parts[i].range = (span){range.buffer, (first + (granules * i / count)) * WATCH_GRANULE,
                                    (first + (granules * (i + 1) / count)) * WATCH_GRANULE};
    }
    transfer_share(&self->mover, count, count, scan_one_part, &job);
    for (scan_part *part = job.parts; part < job.parts + count; part++) {
        /* Pushing more than was written is only slower. */
        const span *runs = part->failed ? &part->range : part->written.spans;
        for (int64_t i = 0; i < (part->failed ? 1 : part->written.count); i++) {
            mirror_move(self, range.buffer, runs[i].begin, runs[i].end);
        }
        span_set_free(&part->written);
    }
}
