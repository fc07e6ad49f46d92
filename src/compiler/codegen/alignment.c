/* The language forbids such vectors, but Apple's GPUs take them, and real kernels move rows of any
 * length through a `float4` pointer. */
#include "compiler/codegen/alignment.h"

void alignment_forget(ir_module *module, ir_function *function) {
    for (int i = 0; i < function->instruction_count; i++) {
        ir_instruction *at = &function->instructions[i];
        if (!ir_is_one_of(at->opcode, "load store") && !ir_starts_with(at->callee, "llvm.mem")) {
            continue;
        }
        const char *line = ir_substitute(module, at->line, " align 16", " align 8");
        line = ir_substitute(module, line, " align 32", " align 8");
        if (line != at->line) {
            ir_reparse(at, line);
        }
    }
}

ir_slice alignment_at_least(ir_slice argument, int64_t least) {
    const char *cursor = argument.begin;
    int64_t alignment = 0;
    if (ir_is(ir_take_word(&cursor), "ptr") && ir_is(ir_take_word(&cursor), "align") &&
        ir_integer(ir_take_word(&cursor), &alignment) && alignment >= least) {
        return ir_between(cursor, ir_end(argument));
    }
    return ir_slice_of("");
}

/* Any struct of four bytes passes for a pair. One that is then used gets its own type back. */
static void mark_pair(ir_module *module, ir_instruction *copy) {
    const char *cursor = copy->arguments;
    ir_slice to = alignment_at_least(ir_take_operand(&cursor), 4);
    ir_slice from = alignment_at_least(ir_take_operand(&cursor), 4);
    if (to.length && from.length && ir_is(ir_argument(copy, 2), "4") &&
        ir_is(ir_argument(copy, 3), "false")) {
        const char *pair =
            ir_compute(module, copy, "load <2 x half>, ptr%.*s, align 4", IR_PRINT(from));
        ir_replace(module, copy, "store <2 x half> %s, ptr%.*s, align 4", pair, IR_PRINT(to));
    }
}

void alignment_mark_pairs(ir_module *module) {
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        for (int i = 0; i < function->instruction_count; i++) {
            if (ir_is(function->instructions[i].callee, "llvm.memcpy.p0.p0.i64")) {
                mark_pair(module, &function->instructions[i]);
            }
        }
    }
}
