/* What the tests of this folder share. */
#ifndef INGOT_TESTS_CONFORMANCE_LAUNCH_LAUNCH_H
#define INGOT_TESTS_CONFORMANCE_LAUNCH_LAUNCH_H

#include "support/device.h"

/* Seconds after which something that should have happened fails its test. */
#define PATIENCE 120.0

/* A kernel of kernels.metal. */
ingot_kernel *launch_kernel(const char *name);

/* Records x[i] = x[i] * factor + term, for the first `count`. */
void record_step(ingot_queue *queue, uint32_t *x, int64_t count, uint32_t factor, uint32_t term);

#endif
