/* Letting kernels use vectors at addresses that suit only their components. */
#ifndef INGOT_COMPILER_CODEGEN_ALIGNMENT_H
#define INGOT_COMPILER_CODEGEN_ALIGNMENT_H

#include "compiler/codegen/module.h"

/* For the CPU, where an unaligned instruction is as quick: no access needs its alignment. */
void alignment_forget(ir_module *module, ir_function *function);

/* For NVIDIA: appends the PTX, with each vector access to a buffer falling back on its components.
 */
void alignment_guard(const char *ptx, text *out);

#endif
