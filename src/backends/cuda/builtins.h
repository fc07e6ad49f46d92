/* The built-in kernels that a device has loaded. Any thread may call. */
#ifndef INGOT_BACKENDS_CUDA_BUILTINS_H
#define INGOT_BACKENDS_CUDA_BUILTINS_H

#include "backends/cuda/stream.h"
#include "base/thread.h"

typedef struct builtin_table {
    mutex lock;
    struct loaded_builtin *loaded;
} builtin_table;

ingot_status builtins_find(builtin_table *table, const cuda_hardware *hardware, cuda_builtin kernel,
                           CUfunction *function);
void builtins_unload(builtin_table *table);

#endif
