/* Each value that may come from a shuffle gets a companion: its taint. A phi or a select takes that
 * of the operand it chooses, so `lane < n ? taken : 0` is clean, and anything else the greatest of
 * its operands'. Taint is not followed through memory or through reductions. */
#include "compiler/instrument/instrument.h"

#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"

#include <string.h>

typedef struct tainter {
    ir_module *module;
    ir_function *thread;
    bool *followed; /* for each instruction */
} tainter;

static bool passes_taint_on(const ir_instruction *at) {
    bool is_call = ir_is(at->opcode, "call");
    return at->result.length && !ir_is_one_of(at->opcode, "load atomicrmw cmpxchg") &&
           !(is_call && (!at->callee.length || ir_starts_with(at->callee, "__ingot_")));
}

static void find_followed(const tainter *self) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < self->thread->instruction_count; i++) {
            const ir_instruction *at = &self->thread->instructions[i];
            bool followed = ir_is(at->callee, "__ingot_tainted");
            for (int j = 0; j < at->input_count && !followed; j++) {
                followed = self->followed[at->inputs[j]] && passes_taint_on(at);
            }
            changed |= followed && !self->followed[i];
            self->followed[i] |= followed;
        }
    }
}

static const char *taint_at(const tainter *self, int number) {
    return number >= 0 && self->followed[number] ? ir_format(self->module, "%%taint.%d", number)
                                                 : "0";
}

static const char *taint_of(const tainter *self, ir_slice value) {
    return taint_at(self, ir_definition(self->thread, value));
}

static const char *phi_taint(const tainter *self, const ir_instruction *phi) {
    const char *line = "phi i32";
    const char *cursor = phi->operands;
    for (ir_slice operand = ir_take_operand(&cursor); operand.length;
         operand = ir_take_operand(&cursor)) {
        const char *inside = ir_last_word(operand).begin + 1;
        ir_slice value = ir_take_operand(&inside);
        ir_slice label = ir_take_word(&inside);
        line = ir_format(self->module, "%s [ %s, %.*s ]%s", line, taint_of(self, value),
                         IR_PRINT(label), *cursor ? "," : "");
    }
    return line;
}

/* The operation that gives the instruction's taint, to stand before it. */
static const char *taint_for(const tainter *self, ir_instruction *at) {
    ir_module *module = self->module;
    if (ir_is(at->opcode, "phi")) {
        return phi_taint(self, at);
    }
    if (ir_is(at->callee, "__ingot_tainted")) {
        return ir_format(module, "or i32 %.*s, 0", IR_PRINT(ir_argument(at, 1)));
    }
    const char *cursor = at->operands;
    ir_slice condition = ir_take_operand(&cursor);
    if (ir_is(at->opcode, "select") && !memchr(condition.begin, '<', (size_t)condition.length)) {
        const char *chosen = taint_of(self, ir_last_word(ir_take_operand(&cursor)));
        return ir_format(module, "select i1 %.*s, i32 %s, i32 %s",
                         IR_PRINT(ir_last_word(condition)), chosen,
                         taint_of(self, ir_last_word(ir_take_operand(&cursor))));
    }
    const char *greatest = "0";
    for (int i = 0; i < at->input_count; i++) {
        if (self->followed[at->inputs[i]]) {
            const char *taint = taint_at(self, at->inputs[i]);
            const char *greater = ir_compute(module, at, "icmp ugt i32 %s, %s", taint, greatest);
            greatest =
                ir_compute(module, at, "select i1 %s, i32 %s, i32 %s", greater, taint, greatest);
        }
    }
    return ir_format(module, "or i32 %s, 0", greatest);
}

/* What goes to a buffer or to threadgroup memory goes through a pointer that a probe chose. */
static void probe_store(const tainter *self, ir_instruction *at) {
    const char *cursor = at->operands;
    ir_slice first = ir_take_operand(&cursor);
    ir_slice second = ir_take_operand(&cursor);
    bool is_store = ir_is(at->opcode, "store");
    const char *value = (is_store ? first : second).begin;
    const char *pointer = (is_store ? second : first).begin;
    ir_slice value_name = ir_take_name(&value, '%');
    int stored = value <= ir_end(is_store ? first : second)
                     ? ir_find(&self->thread->values, value_name)
                     : -1;
    int place = ir_find(&self->thread->values, ir_take_name(&pointer, '%'));
    if (stored >= 0 && self->followed[stored] && place >= 0 &&
        ir_is_one_of(self->thread->instructions[place].opcode, "call phi select")) {
        ir_insert(self->module, at,
                  ir_format(self->module, "call void @__ingot_probe_stored(i32 %s)",
                            taint_at(self, stored)));
    }
}

ingot_status instrument_taint(ir_module *module, ir_function *thread) {
    tainter self = {module, thread, ir_allocate(module, thread->instruction_count, sizeof(bool))};
    if (!self.followed || !flow_link(module, thread)) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    find_followed(&self);
    for (int i = 0; i < thread->instruction_count; i++) {
        ir_instruction *at = &thread->instructions[i];
        if (self.followed[i]) {
            const char *operation = taint_for(&self, at);
            ir_insert(module, at, ir_format(module, "%s = %s", taint_at(&self, i), operation));
        }
        if (ir_is(at->callee, "__ingot_tainted")) {
            marker_pass_through(module, at);
        } else if (ir_is(at->callee, "__ingot_taint_of")) {
            ir_replace(module, at, "or i32 %s, 0", taint_of(&self, ir_argument(at, 0)));
        } else if (ir_is_one_of(at->opcode, "store atomicrmw")) {
            probe_store(&self, at);
        }
    }
    return ir_apply(module);
}
