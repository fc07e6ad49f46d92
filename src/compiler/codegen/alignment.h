/* Letting kernels use vectors at addresses that suit only their components. */
#ifndef INGOT_COMPILER_CODEGEN_ALIGNMENT_H
#define INGOT_COMPILER_CODEGEN_ALIGNMENT_H

#include "compiler/codegen/module.h"

/* Of an argument such as `ptr align 16 %x`: the pointer if it is so aligned, and otherwise empty.
 */
ir_slice alignment_at_least(ir_slice argument, int64_t least);

/* For the CPU, where an unaligned instruction is as quick: no access needs its alignment. */
void alignment_forget(ir_module *module, ir_function *function);

/* For NVIDIA, before optimisation: keeps the copy of a half2 from becoming that of an integer. */
void alignment_mark_pairs(ir_module *module);

/* For NVIDIA: appends the PTX, with each vector access to a buffer falling back on its components.
 */
void alignment_guard(const char *ptx, text *out);

#endif
