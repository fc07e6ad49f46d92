/* Which address space a pointer is in, for overloads that differ in nothing else. The types no
 * longer tell, but after inlining a pointer can be followed back to where it came from. */
#include "base/status.h"
#include "compiler/address_space.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"

#include <string.h>

#define QUESTION "__ingot_is_in"
#define THREADGROUP_MARKER "__ingot_in_threadgroup"

typedef struct tracer {
    const ir_function *function;
    unsigned *spaces; /* that each instruction's result may be in, as far as is known yet */
} tracer;

static unsigned spaces_of(const tracer *self, ir_slice value) {
    int definition = ir_definition(self->function, value);
    if (definition >= 0) {
        return self->spaces[definition];
    }
    if (ir_is_one_of(value, "null undef poison")) {
        return 0;
    }
    if (ir_is(value, "%context") || ir_search(value, "@__ingot_") ||
        ir_search(value, "addrspace(3)")) {
        return SPACE_THREADGROUP;
    }
    return ir_search(value, "@") ? SPACE_CONSTANT : SPACE_ANY;
}

/* A buffer's address is in the launch, and buffers hold the addresses of other buffers. */
static unsigned spaces_loaded(const tracer *self, const ir_instruction *load) {
    ir_slice source = ir_pointer(load);
    if (ir_is(flow_base_pointer(self->function, source), "%launch")) {
        return SPACE_DEVICE;
    }
    bool is_buffer = !(spaces_of(self, source) & (SPACE_THREAD | SPACE_THREADGROUP));
    return is_buffer ? SPACE_DEVICE | SPACE_CONSTANT : SPACE_ANY;
}

static unsigned spaces_given(const tracer *self, const ir_instruction *at) {
    const char *cursor = at->operands;
    unsigned spaces = 0;
    if (ir_is(at->opcode, "phi")) {
        ir_take_word(&cursor);
        ir_slice value;
        for (int block; flow_take_incoming(self->function, &cursor, &value, &block);) {
            spaces |= spaces_of(self, value);
        }
        return spaces;
    }
    if (ir_is(at->opcode, "select")) {
        ir_take_operand(&cursor);
        spaces = spaces_of(self, ir_last_word(ir_take_operand(&cursor)));
        return spaces | spaces_of(self, ir_last_word(ir_take_operand(&cursor)));
    }
    if (ir_is_one_of(at->opcode, "inttoptr addrspacecast freeze")) {
        const char *end = strstr(cursor, " to ptr");
        return spaces_of(self, ir_last_word(end ? ir_between(cursor, end) : ir_slice_of(cursor)));
    }
    if (ir_is(at->opcode, "getelementptr")) {
        return spaces_of(self, ir_pointer(at));
    }
    if (ir_is(at->opcode, "load")) {
        return spaces_loaded(self, at);
    }
    if (ir_is(at->opcode, "alloca")) {
        return SPACE_THREAD;
    }
    if (ir_is(at->callee, THREADGROUP_MARKER)) {
        return SPACE_THREADGROUP;
    }
    return ir_is(at->callee, "__ingot_constant") ? SPACE_CONSTANT : SPACE_ANY;
}

static ingot_status trace(ir_module *module, tracer *self) {
    self->spaces = ir_allocate(module, self->function->instruction_count, sizeof *self->spaces);
    if (!self->spaces) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < self->function->instruction_count; i++) {
            unsigned found = spaces_given(self, &self->function->instructions[i]);
            changed |= (found & ~self->spaces[i]) != 0;
            self->spaces[i] |= found;
        }
    }
    return INGOT_OK;
}

/* A pointer that no overload takes is in a branch that is never run. */
static ingot_status answer(ir_module *module, const tracer *self, ir_instruction *question) {
    int64_t wanted = 0;
    int64_t others = 0;
    ir_integer(ir_argument(question, 1), &wanted);
    ir_integer(ir_argument(question, 2), &others);
    unsigned found = spaces_of(self, ir_argument(question, 0));
    found = found ? found : SPACE_ANY;
    if ((found & wanted) && (found & others)) {
        return FAIL(INGOT_ERROR_COMPILE,
                    "the function at line %.*s has overloads that differ only by address space, "
                    "and Ingot cannot tell which one a call means: the pointer is null, or has "
                    "passed through memory, an integer or a function that is not inlined",
                    IR_PRINT(ir_argument(question, 3)));
    }
    ir_replace(module, question, "or i1 false, %s", found & wanted ? "true" : "false");
    return INGOT_OK;
}

ingot_status pass_choose_overloads(ir_module *module) {
    bool changed = false;
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        tracer self = {.function = function};
        for (int i = 0; i < function->instruction_count; i++) {
            ir_instruction *at = &function->instructions[i];
            if (ir_is(at->callee, QUESTION)) {
                TRY(self.spaces ? INGOT_OK : trace(module, &self));
                TRY(answer(module, &self, at));
            } else if (ir_is(at->callee, THREADGROUP_MARKER)) {
                marker_pass_through(module, at);
            }
            changed |= at->replacement != NULL;
        }
    }
    return changed ? ir_apply(module) : INGOT_OK;
}
