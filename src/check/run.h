/* Running one dispatch under the checker. */
#ifndef INGOT_CHECK_RUN_H
#define INGOT_CHECK_RUN_H

#include "check/findings.h"
#include "compiler/kernel_abi.h"

#include <ingot/reflection.h>

typedef struct check_allocation {
    char *start;
    int64_t bytes;
    bool written; /* by this dispatch, as far as its parameters' types say */
} check_allocation;

/* For a buffer with no length of its own. */
enum { WHOLE_ALLOCATION = -1 };

/* What the runtime knows of a dispatch's arguments. */
typedef struct check_request {
    checker *owner;
    const ingot_kernel_info *info;
    const int64_t *lengths; /* for each parameter: the bytes of a buffer or of threadgroup memory */
    const check_allocation *allocations;
    int64_t allocation_count;
} check_request;

typedef struct checked_kernel {
    ingot_abi_cpu_entry *entry;
    void *hooks; /* its INGOT_CHECK_SYMBOL */
    const text *sites;
    char *scratch;
    int64_t scratch_bytes;
} checked_kernel;

/* Runs the groups in order on this thread, so that the same input gives the same report. The
 * launch's slots follow it. */
ingot_status check_run(const check_request *request, const checked_kernel *kernel,
                       const ingot_abi_launch *launch);

#endif
