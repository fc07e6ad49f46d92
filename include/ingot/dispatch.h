/* Running a kernel over a grid of threads. A SIMD-group is 32 lanes on every device. */
#ifndef INGOT_DISPATCH_H
#define INGOT_DISPATCH_H

#include <ingot/argument.h>
#include <ingot/status.h>

/* Made by the functions below. Its layout never changes. An extent of 0 is an empty grid, and
 * each dimension may hold up to 2^32 - 1 threads. */
typedef struct ingot_grid {
    int64_t extent[3];
    int64_t group_size[3];
    const uint32_t *indirect;
    bool counts_groups;
    bool has_group_size;
    bool is_indirect;
} ingot_grid;

/* Exactly this many threads: groups at the edges are smaller, as in Metal's dispatchThreads.
 * Without ingot_group_size() the library picks a size from the extents and the kernel's limit, the
 * same on every device. */
INGOT_API ingot_grid ingot_threads(int64_t x, int64_t y, int64_t z);

/* This many whole groups. Without ingot_group_size() each is one SIMD-group, 32 x 1 x 1. */
INGOT_API ingot_grid ingot_groups(int64_t x, int64_t y, int64_t z);

/* Whole groups, whose three counts are read from the device's memory when the dispatch runs, as in
 * Metal's indirect dispatch. On NVIDIA its commit waits for the commands before it. */
INGOT_API ingot_grid ingot_indirect_groups(const uint32_t *counts);

/* The grid with this many threads in a group. */
INGOT_API ingot_grid ingot_group_size(ingot_grid grid, int64_t x, int64_t y, int64_t z);

/* Records a dispatch. INGOT_ARGS(...) stands for the last two parameters. */
INGOT_API ingot_status ingot_dispatch(ingot_queue *queue, ingot_kernel *kernel, ingot_grid grid,
                                      const ingot_argument *arguments, int64_t argument_count);

#endif
