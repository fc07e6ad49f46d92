/* The types of IR values, and their sizes on a 64-bit target. */
#ifndef INGOT_COMPILER_CODEGEN_TYPES_H
#define INGOT_COMPILER_CODEGEN_TYPES_H

#include "compiler/codegen/module.h"

typedef struct ir_layout {
    int64_t bytes;
    int64_t alignment;
} ir_layout;

/* The first type among an instruction's operands, after its flags. Moves `*cursor` past it. */
ir_slice ir_take_type(const char **cursor);

ir_slice ir_result_type(ir_module *module, const ir_instruction *instruction);
ir_layout ir_type_layout(const ir_module *module, ir_slice type);

/* Of the memory that an alloca gives. */
ir_layout ir_variable_layout(const ir_module *module, const ir_instruction *variable);

#endif
