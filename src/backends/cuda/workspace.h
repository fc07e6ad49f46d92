/* Workspaces come from a stream-ordered pool, except while a graph is being captured: a graph's
 * addresses are fixed, so it keeps blocks of its own, which its commands share. */
#ifndef INGOT_BACKENDS_CUDA_WORKSPACE_H
#define INGOT_BACKENDS_CUDA_WORKSPACE_H

#include "backends/cuda/device.h"

typedef struct workspace_keep {
    struct kept_block *blocks;
} workspace_keep;

void workspace_keep_free(cuda_device *device, workspace_keep *keep);

#endif
