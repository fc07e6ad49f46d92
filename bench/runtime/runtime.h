/* What the parts of this benchmark share. */
#ifndef INGOT_BENCH_RUNTIME_RUNTIME_H
#define INGOT_BENCH_RUNTIME_RUNTIME_H

#include "common/bench.h"

#include <ingot/ingot.h>

typedef struct gpu {
    ingot_device *device;
    ingot_queue *queue;
    ingot_library *library;
} gpu;

ingot_kernel *kernel_named(const gpu *on, const char *name);
void *allocate(const gpu *on, int64_t bytes, ingot_storage storage);

void measure_step(const gpu *on, const char *name);
void measure_launches(const gpu *on);
void measure_footprint(const gpu *on);

#endif
