/* From a library's source to LLVM's IR, for one kernel or for many in one run of clang. Most of
 * such a run goes on the standard library and on the headers that the kernels share. */
#ifndef INGOT_COMPILER_TRANSLATE_H
#define INGOT_COMPILER_TRANSLATE_H

#include "compiler/build.h"
#include "compiler/codegen/codegen.h"
#include "compiler/generate/writer.h"

/* Kernels of one source that list the same function constants. */
typedef struct kernel_batch {
    program *opened;
    const build_request *request; /* for all of them, but for its kernel */
    const catalog_kernel *const *kernels;
    int64_t count;
} kernel_batch;

bool kernels_can_be_batched(const catalog_kernel *a, const catalog_kernel *b);

/* Finds which constants that have no value are still read once the others are in place. Each
 * kernel's entry of `needed` leads to a flag for each constant. */
ingot_status translate_for_constants(const kernel_batch *batch, workspace *place,
                                     bool *const *needed);

/* Fills in a module for each kernel. `written` starts zeroed, and gets the C++ behind them. */
ingot_status translate_for_code(const kernel_batch *batch, workspace *place, writer *written,
                                text *modules);

/* Takes a kernel's module the rest of the way. `written` is needed only for checked code. */
ingot_status translate_module(program *opened, const build_request *request, workspace *place,
                              const writer *written, const text *module, kernel_code *code);

#endif
