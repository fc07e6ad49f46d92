/* Builds many kernels on all cores, for an archive. */
#ifndef INGOT_COMPILER_BULK_H
#define INGOT_COMPILER_BULK_H

#include "base/status.h"
#include "compiler/build.h"

typedef struct build_job {
    build_request request; /* without constants */
    text code;             /* as build_code() gives it */
    failure failed;
} build_job;

/* Stops at the first job that fails, and returns the failure of the earliest. Of `options` it uses
 * the function for progress. The caller frees each job's code and message. */
ingot_status build_all(program *opened, build_job *jobs, int64_t count,
                       const ingot_compile_options *options);

#endif
