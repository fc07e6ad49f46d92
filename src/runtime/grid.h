#ifndef INGOT_RUNTIME_GRID_H
#define INGOT_RUNTIME_GRID_H

#include "compiler/kernel_abi.h"

#include <ingot/dispatch.h>

/* Checks a grid against a kernel's limit, and works out its groups. */
ingot_status grid_resolve(ingot_grid grid, int64_t max_threads_per_group, ingot_abi_launch *launch);

/* Gives a resolved grid other counts of whole groups. */
ingot_status grid_set_groups(ingot_abi_launch *launch, const uint32_t groups[3]);

static inline int64_t grid_group_count(const ingot_abi_launch *launch) {
    return (int64_t)((uint64_t)launch->groups[0] * launch->groups[1] * launch->groups[2]);
}

#endif
