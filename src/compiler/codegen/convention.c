/* x86-64 passes a struct of floats or halves as short vectors, and those outlive inlining. Before
 * optimisation they are only loaded, stored and passed, so arrays can take their place. */
#include "base/integer.h"
#include "compiler/codegen/passes.h"

#include <string.h>

/* The empty array keeps the vector's alignment. */
static const char *const stand_ins[][2] = {{"<2 x float>", "{ [2 x float], [0 x i64] }"},
                                           {"<4 x half>", "{ [4 x half], [0 x i64] }"},
                                           {"<2 x half>", "{ [2 x half], [0 x i32] }"}};

static bool only_moves(const ir_instruction *at, const char *type) {
    const char *found = strstr(at->operands, type);
    if (!found) {
        return true;
    }
    bool has_literal = strstr(found, "> <") || strstr(found, "> splat");
    bool is_call = at->callee.length && !ir_starts_with(at->callee, "llvm.");
    return !has_literal &&
           (is_call ||
            ir_is_one_of(at->opcode, "alloca load store ret getelementptr extractvalue"));
}

/* A program may have vectors of clang's own, or call through a pointer. */
static bool is_only_moved(const ir_module *module, const char *type) {
    for (int f = 0; f < module->function_count; f++) {
        const ir_function *function = &module->functions[f];
        for (int i = 0; i < function->instruction_count; i++) {
            if (!only_moves(&function->instructions[i], type)) {
                return false;
            }
        }
    }
    for (int i = 0; i < module->line_count; i++) {
        if (strstr(module->lines[i], type)) {
            return false;
        }
    }
    return true;
}

/* Only a call that gives floats may have them. */
static const char *const math_flags[][2] = {
    {"call reassoc", "call"}, {"call arcp", "call"}, {"call contract", "call"}};

static void substitute(ir_module *module, ir_function *function, const char *const stand_in[2]) {
    function->header = ir_substitute(module, function->header, stand_in[0], stand_in[1]);
    for (int i = 0; i < function->instruction_count; i++) {
        ir_instruction *at = &function->instructions[i];
        const char *line = ir_substitute(module, at->line, stand_in[0], stand_in[1]);
        if (line == at->line) {
            continue;
        }
        for (int n = 0; n < COUNT_OF(math_flags); n++) {
            line = ir_substitute(module, line, math_flags[n][0], math_flags[n][1]);
        }
        ir_reparse(at, line);
    }
}

void pass_split_passed_vectors(ir_module *module) {
    for (int s = 0; s < COUNT_OF(stand_ins); s++) {
        bool possible = is_only_moved(module, stand_ins[s][0]);
        for (int f = 0; possible && f < module->function_count; f++) {
            substitute(module, &module->functions[f], stand_ins[s]);
        }
    }
}
