/* Code generation: a C++ translation unit that holds kernels goes in, and for each of them code
 * that follows kernel_abi.h comes out. docs/execution.md describes the steps. */
#ifndef INGOT_COMPILER_CODEGEN_CODEGEN_H
#define INGOT_COMPILER_CODEGEN_CODEGEN_H

#include "compiler/clang.h"
#include "compiler/codegen/extract.h"
#include "compiler/compiler.h"

typedef struct codegen_request {
    target_kind target;
    bool baseline; /* for any processor of this architecture, rather than tuned for this one */
    bool checked;
    bool precise_math;
    /* Only for codegen_build(): */
    bool casts_buffers;       /* so a vector may be misaligned, which binding would have refused */
    struct site_table *sites; /* to fill in, for checked code on the CPU; otherwise NULL */
    int64_t parameter_count;  /* of the reflection */
    int64_t max_threads_per_group;
} codegen_request;

/* Appends the IR of `source`, a file of the workspace that defines kernels as
 * <ingot/execution/entry.h> says. If clang refuses it, the workspace's log says why. */
ingot_status codegen_translate(workspace *place, const codegen_request *request, const char *source,
                               text *module);

/* Appends the part of that IR which the kernel of this number needs. */
ingot_status codegen_take_kernel(extractor *kernels, int number, text *module);

/* Compiles one kernel's IR. The caller frees the image. */
ingot_status codegen_build(workspace *place, const codegen_request *request, const text *module,
                           kernel_code *code);

#endif
