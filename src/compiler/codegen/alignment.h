/* Letting kernels store vectors at addresses that suit only their components. */
#ifndef INGOT_COMPILER_CODEGEN_ALIGNMENT_H
#define INGOT_COMPILER_CODEGEN_ALIGNMENT_H

#include "compiler/codegen/module.h"

/* For the CPU, where an unaligned instruction is as quick: no access needs its alignment. */
void alignment_forget(ir_module *module, ir_function *function);

/* For NVIDIA: appends the PTX, in which each vector store to a buffer falls back on its components.
 * Loads are left alone, since they are in the inner loops. */
void alignment_guard_stores(const char *ptx, text *out);

#endif
