/* A library's reflection, decoded from the records of an archive or of a cache entry. */
#ifndef INGOT_COMPILER_STORE_CATALOG_H
#define INGOT_COMPILER_STORE_CATALOG_H

#include "base/arena.h"
#include "compiler/store/record.h"

#include <ingot/reflection.h>

typedef struct catalog_kernel {
    ingot_kernel_info info;
    int64_t source;
    const char *problem; /* why it cannot be compiled, or "" */
    slice record;
} catalog_kernel;

typedef struct catalog {
    ingot_layout *layouts;
    int64_t layout_count;
    ingot_constant_info *constants;
    int64_t constant_count;
    catalog_kernel *kernels;
    int64_t kernel_count;
} catalog;

/* The catalog points into `records` and `memory`. INGOT_ERROR_FORMAT if they make no sense. */
ingot_status catalog_read(catalog *self, slice records, arena *memory);

#endif
