/* Makes a CPU kernel's object into a shared object that needs no other. */
#ifndef INGOT_COMPILER_CODEGEN_LINK_H
#define INGOT_COMPILER_CODEGEN_LINK_H

#include "compiler/clang.h"

/* `target` lists the arguments that tell clang the processor. Files are the workspace's. */
ingot_status link_kernel(workspace *place, const char *const *target, const char *object,
                         const char *library);

#endif
