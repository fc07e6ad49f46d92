/* What the visibility buffer is timed against. */
#ifndef INGOT_BENCH_VISIBILITY_PEER_H
#define INGOT_BENCH_VISIBILITY_PEER_H

#include "workload.h"

typedef struct peer {
    const char *name; /* NULL if there is none */
    const workload *work;
    ingot_library *library; /* NULL for the one in CUDA */
    ingot_kernel *kernel;
    uint64_t *pixels;
    void *locks;
} peer;

/* One atomic maximum for each fragment: in CUDA on NVIDIA, if the toolkit was there, and otherwise
 * in MSL. */
peer peer_plain_loop(const workload *work);

/* The lock kernel of ue5-nanite-macos, if reference/atomic64.metal is under $INGOT_TEST_DATA or
 * ../shared. */
peer peer_other_locks(const workload *work);

/* A bench_side's function. */
double peer_sample(void *context);

/* After a sample. */
double peer_wrong_pixels(const peer *self);

void peer_close(peer *self);

#endif
