/* One opening of the Mac's GPU. */
#ifndef INGOT_BACKENDS_METAL_DEVICE_H
#define INGOT_BACKENDS_METAL_DEVICE_H

#include "backends/metal/messages.h"
#include "base/pool.h"
#include "base/thread.h"
#include "runtime/backend.h"

/* The kernels of kernels.metal. */
#define METAL_BUILTINS(X) \
    X(move_bytes)         \
    X(check_counts)       \
    X(blend)              \
    X(copy_triangle)      \
    X(multiply_rows)      \
    X(factor_small)       \
    X(find_pivot)         \
    X(mark_failures)      \
    X(solve_small)

#define BUILTIN_CONSTANT(name) BUILTIN_##name,
typedef enum metal_builtin { METAL_BUILTINS(BUILTIN_CONSTANT) BUILTIN_COUNT } metal_builtin;
#undef BUILTIN_CONSTANT

typedef struct metal_device {
    objc_id gpu;
    objc_id chores; /* a queue for work that belongs to none of the program's */
    ingot_device_options options;
    bool has_wide_maximum;

    /* What follows is made when it is first needed, under the lock. */
    mutex lock;
    objc_id builtin_library;
    objc_id builtins[BUILTIN_COUNT];
    struct metal_sampler *samplers;
    thread_pool *pool;
} metal_device;

/* The entries of the back-end table. */
const device_entry *metal_list(int64_t index);
ingot_status metal_open(int64_t index, const ingot_device_options *options, void **opened);
void metal_close(void *native);
ingot_status metal_memory_figures(void *native, int64_t *total, int64_t *available);
bool metal_has_wide_maximum(void *native);

/* Each lives as long as the device. */
ingot_status metal_builtin_pipeline(metal_device *device, metal_builtin which, objc_id *pipeline);
ingot_status metal_host_threads(metal_device *device, thread_pool **pool);

#endif
