/* Random fragments on a device, with the image that a serial maximum makes of them. */
#ifndef INGOT_BENCH_VISIBILITY_WORKLOAD_H
#define INGOT_BENCH_VISIBILITY_WORKLOAD_H

#include "common/bench.h"

#include <ingot/ingot.h>

/* The peers' form, whose last two words read as the key. Depths are not negative, so their bits
 * are in order. */
typedef struct peer_fragment {
    uint32_t x;
    uint32_t y;
    uint64_t key;
} peer_fragment;

typedef struct workload {
    ingot_device *device;
    ingot_queue *queue;
    ingot_timer *timer;
    int64_t count;
    int width;
    int height;
    ingot_fragment *fragments;     /* private */
    peer_fragment *peer_fragments; /* the same ones, in shared memory */
    uint64_t *expected;            /* the key of each pixel; 0 if it is empty */
} workload;

/* The device must be open already. Positions, payloads and depths from 0 to 1 are uniform. */
void workload_fill(workload *self, int width, int height);
void workload_empty(workload *self);

void *workload_allocate(const workload *self, int64_t bytes, ingot_storage storage);
void workload_free(const workload *self, void *pointer);

static inline int64_t workload_pixels(const workload *self) {
    return (int64_t)self->width * self->height;
}

/* Stops the timer, waits and reads it. */
double workload_time(const workload *self);

/* How many pixels differ from the serial maximum in the bits of `mask`. */
double workload_wrong_pixels(const workload *self, const uint64_t *keys, uint64_t mask);

#endif
