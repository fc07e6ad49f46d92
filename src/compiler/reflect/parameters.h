/* A kernel's parameters, from what its attributes say and what clang says of their types. */
#ifndef INGOT_COMPILER_REFLECT_PARAMETERS_H
#define INGOT_COMPILER_REFLECT_PARAMETERS_H

#include "compiler/reflect/layouts.h"
#include "compiler/syntax/unit.h"

/* Appends the kernel's limit on threads and its parameters to `fields`. INGOT_ERROR_UNSUPPORTED
 * means that the kernel is valid MSL, but cannot run here. */
ingot_status reflect_parameters(layouts *types, const unit *parsed, const kernel_syntax *kernel,
                                text *fields);

#endif
