/* Which functions are too long to copy into each of their callers.
 *
 * Arithmetic on big integers unrolls to thousands of instructions, and a curve's formulas use it
 * dozens of times: inlined, such a kernel takes minutes to compile. It gains nothing by that, as it
 * has no address space to recover and no stop to place. Any other function is left to be inlined.
 */
#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/passes.h"

#include <string.h>

/* Sizes count instructions before optimisation, and take each loop to be unrolled TRIPS times. */
enum { TRIPS = 8, LONG_FUNCTION = 5000, MANY_COPIES = 6, LARGEST_COUNT = 1 << 30 };

typedef struct measure {
    bool seen;
    bool only_integers; /* false until it is measured, so for a recursive function too */
    int64_t size;       /* with its calls expanded */
    int64_t copies;
} measure;

typedef struct survey {
    ir_module *module;
    measure *measures; /* one for each function */
    int *order;        /* callees before their callers */
    int count;
} survey;

/* Blocks are in the order of the source, so a loop spans from a branch back to its target. */
static int64_t repeats_of(const ir_function *function, int block) {
    int64_t repeats = 1;
    for (int b = block; b < function->block_count; b++) {
        for (int s = 0; s < function->blocks[b].successor_count; s++) {
            if (function->blocks[b].successors[s] <= block) {
                repeats = min_i64(repeats * TRIPS, LARGEST_COUNT);
            }
        }
    }
    return repeats;
}

static bool is_integer_work(const ir_instruction *at) {
    if (ir_is(at->opcode, "call")) {
        return ir_starts_with(at->callee, "llvm.") && !ir_starts_with(at->callee, "llvm.nvvm.") &&
               !strstr(at->operands, "float") && !strstr(at->operands, "half");
    }
    return !ir_is_one_of(at->opcode, "fadd fsub fmul fdiv fcmp sitofp uitofp fptosi fptoui fpext "
                                     "fptrunc atomicrmw cmpxchg fence") &&
           !strstr(at->operands, "atomic ") && !strstr(at->operands, "volatile ");
}

static const measure *visit(survey *self, int number) {
    const ir_function *function = &self->module->functions[number];
    measure *found = &self->measures[number];
    if (found->seen) {
        return found;
    }
    found->seen = true;
    bool only_integers = true;
    for (int b = 0; b < function->block_count; b++) {
        int64_t repeats = only_integers ? repeats_of(function, b) : 1;
        for (int i = function->blocks[b].first; i < function->blocks[b].end; i++) {
            const ir_instruction *at = &function->instructions[i];
            int callee = ir_find(&self->module->function_numbers, at->callee);
            const measure *called = callee < 0 ? NULL : visit(self, callee);
            only_integers = only_integers && (called ? called->only_integers : is_integer_work(at));
            found->size =
                min_i64(found->size + (repeats * (called ? called->size : 1)), LARGEST_COUNT);
        }
    }
    found->only_integers = only_integers;
    self->order[self->count++] = number;
    return found;
}

ingot_status find_repeated_functions(ir_module *module, bool *repeated) {
    survey self = {module, ir_allocate(module, module->function_count, sizeof(measure)),
                   ir_allocate(module, module->function_count, sizeof(int)), 0};
    if (!self.measures || !self.order) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int f = 0; f < module->function_count; f++) {
        visit(&self, f);
    }
    while (self.count > 0) {
        int f = self.order[--self.count];
        const ir_function *function = &module->functions[f];
        const measure *own = &self.measures[f];
        repeated[f] = own->only_integers && own->size >= LONG_FUNCTION &&
                      own->copies >= MANY_COPIES &&
                      !function_has_attribute(module, function, "alwaysinline");
        int64_t copies = repeated[f] ? 1 : max_i64(own->copies, 1);
        for (int i = 0; i < function->instruction_count; i++) {
            int callee = ir_find(&module->function_numbers, function->instructions[i].callee);
            if (callee >= 0) {
                measure *called = &self.measures[callee];
                called->copies = min_i64(called->copies + copies, LARGEST_COUNT);
            }
        }
    }
    return INGOT_OK;
}
