#include "runtime/grid.h"

#include "base/integer.h"
#include "base/status.h"

#include <inttypes.h>

#define TRIPLE "%" PRId64 " x %" PRId64 " x %" PRId64

enum { USUAL_GROUP_THREADS = 256 };

ingot_grid ingot_threads(int64_t x, int64_t y, int64_t z) {
    return (ingot_grid){.extent = {x, y, z}};
}

ingot_grid ingot_groups(int64_t x, int64_t y, int64_t z) {
    return (ingot_grid){.extent = {x, y, z}, .counts_groups = true};
}

ingot_grid ingot_indirect_groups(const uint32_t *counts) {
    return (ingot_grid){
        .extent = {1, 1, 1}, .indirect = counts, .counts_groups = true, .is_indirect = true};
}

ingot_grid ingot_group_size(ingot_grid grid, int64_t x, int64_t y, int64_t z) {
    grid.group_size[0] = x;
    grid.group_size[1] = y;
    grid.group_size[2] = z;
    grid.has_group_size = true;
    return grid;
}

static int64_t fit(int64_t extent, int64_t room) {
    return max_i64(1, min_i64(extent, room));
}

/* A SIMD-group's worth along x, where neighbours share cache lines; then y and z; and what they
 * leave goes back to x. */
static ingot_grid with_default_size(ingot_grid grid, int64_t max_threads) {
    if (grid.counts_groups) {
        return ingot_group_size(grid, min_i64(INGOT_ABI_SIMDGROUP_WIDTH, max_threads), 1, 1);
    }
    int64_t room = min_i64(USUAL_GROUP_THREADS, max_threads);
    int64_t x = fit(grid.extent[0], min_i64(INGOT_ABI_SIMDGROUP_WIDTH, room));
    int64_t y = fit(grid.extent[1], room / x);
    int64_t z = fit(grid.extent[2], room / (x * y));
    return ingot_group_size(grid, fit(grid.extent[0], room / (x * y * z) * x), y, z);
}

static ingot_status check_group_size(const int64_t size[3], int64_t max_threads) {
    if (size[0] < 1 || size[1] < 1 || size[2] < 1) {
        return FAIL(INGOT_ERROR_ARGUMENT, "a group of " TRIPLE " threads is empty", size[0],
                    size[1], size[2]);
    }
    double threads = (double)size[0] * (double)size[1] * (double)size[2];
    if (threads > (double)max_threads) {
        return FAIL(INGOT_ERROR_LIMIT,
                    "a group of " TRIPLE " = %.0f threads is over the kernel's limit of %" PRId64,
                    size[0], size[1], size[2], threads, max_threads);
    }
    return INGOT_OK;
}

ingot_status grid_resolve(ingot_grid grid, int64_t max_threads_per_group,
                          ingot_abi_launch *launch) {
    const int64_t *extent = grid.extent;
    if (extent[0] < 0 || extent[1] < 0 || extent[2] < 0) {
        return FAIL(INGOT_ERROR_ARGUMENT, "the grid " TRIPLE " has a negative extent", extent[0],
                    extent[1], extent[2]);
    }
    if (!grid.has_group_size) {
        grid = with_default_size(grid, max_threads_per_group);
    }
    TRY(check_group_size(grid.group_size, max_threads_per_group));

    double group_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t unit = grid.counts_groups ? grid.group_size[axis] : 1;
        if (extent[axis] > UINT32_MAX / unit) {
            return FAIL(INGOT_ERROR_LIMIT,
                        "the grid has %.0f threads along %c; the limit is %" PRIu32,
                        (double)extent[axis] * (double)unit, "xyz"[axis], UINT32_MAX);
        }
        launch->threads[axis] = (unsigned)(extent[axis] * unit);
        launch->groups[axis] = (unsigned)divide_up(extent[axis] * unit, grid.group_size[axis]);
        launch->group_size[axis] = (unsigned)grid.group_size[axis];
        launch->first_group[axis] = 0;
        group_count *= launch->groups[axis];
    }
    if (group_count > 0x1p62) {
        return FAIL(INGOT_ERROR_LIMIT, "the grid has %.0f groups; the limit is 2^62", group_count);
    }
    return INGOT_OK;
}

ingot_status grid_set_groups(ingot_abi_launch *launch, const uint32_t groups[3]) {
    const unsigned *size = launch->group_size;
    ingot_grid grid = ingot_groups(groups[0], groups[1], groups[2]);
    return grid_resolve(ingot_group_size(grid, size[0], size[1], size[2]), INGOT_ABI_MAX_THREADS,
                        launch);
}
