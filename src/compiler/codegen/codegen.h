/* Code generation: a C++ translation unit that holds one kernel goes in, and code that follows
 * kernel_abi.h comes out. docs/execution.md describes the steps. */
#ifndef INGOT_COMPILER_CODEGEN_CODEGEN_H
#define INGOT_COMPILER_CODEGEN_CODEGEN_H

#include "compiler/clang.h"
#include "compiler/compiler.h"

typedef struct codegen_request {
    /* A file of the workspace. It defines the kernel as <ingot/execution/entry.h> says. */
    const char *source;
    target_kind target;
    bool baseline; /* for any processor of this architecture, rather than tuned for this one */
    bool precise_math;
    bool casts_buffers;       /* so a vector may be misaligned, which binding would have refused */
    struct site_table *sites; /* to fill in, for checked code on the CPU; otherwise NULL */
    int64_t parameter_count;  /* of the reflection */
    int64_t max_threads_per_group;
} codegen_request;

/* The caller frees the image. If clang refuses the source, the workspace's log says why; a refusal
 * that is not clang's leaves the log empty. */
ingot_status codegen_build(workspace *place, const codegen_request *request, kernel_code *code);

#endif
