/* Lanes that pass a value through threadgroup memory with no barrier, trusting to run in step.
 *
 * Between two stops, the CPU runs one lane after another. So a load and a store that may belong to
 * different lanes get a stop between them. Doing that for every pair would halve the speed of
 * correct kernels, so it is done where lanes plainly meet: one of the two is volatile, or has the
 * same address in all lanes of a kernel that uses SIMD-group functions. This comes after
 * optimisation, which may already have given some lanes their own copy of the code. */
#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"
#include "compiler/kernel_abi.h"

/* They come before every stop of the source. A lane that stores is still on the loop's trip that
 * the others, at their next load, have finished. */
enum { BEFORE_STORE = -2, BEFORE_LOAD = -1 };

/* The accesses since the latest stop, as bits. A MET_ bit comes with its plain one. */
enum { LOAD = 1, STORE = 2, MET_LOAD = 4, MET_STORE = 8, MET_SHIFT = 2 };

typedef struct lockstep {
    ir_function *thread;
    const bool *divergent;
    bool exchanges;
    unsigned *on_entry; /* for each block */
    bool *stops_before; /* for each instruction */
} lockstep;

static bool is_in_group_memory(const ir_function *thread, ir_slice pointer, int depth) {
    ir_slice base = flow_base_pointer(thread, pointer);
    int definition = ir_definition(thread, base);
    if (definition < 0 || depth == 0) {
        return ir_is(base, "%context");
    }
    const ir_instruction *at = &thread->instructions[definition];
    for (int i = 0; ir_is_one_of(at->opcode, "phi select") && i < at->input_count; i++) {
        ir_slice name = thread->instructions[at->inputs[i]].result;
        if (is_in_group_memory(thread, ir_between(name.begin - 1, ir_end(name)), depth - 1)) {
            return true;
        }
    }
    return false;
}

/* The executor keeps its count of polls after the variables and the parameters. */
static bool is_executors(const ir_function *thread, int address) {
    const char *cursor = address >= 0 ? thread->instructions[address].operands : "";
    ir_take_operand(&cursor);
    ir_take_operand(&cursor);
    int64_t offset = 0;
    return ir_integer(ir_last_word(ir_take_operand(&cursor)), &offset) &&
           offset >= INGOT_ABI_MOST_VARIABLE_BYTES;
}

static unsigned access_of(const lockstep *self, const ir_instruction *at) {
    enum { DEEPEST_PHI = 3 };
    const char *cursor = at->operands;
    ir_slice mode = ir_take_word(&cursor);
    if (!ir_is_one_of(at->opcode, "load store") || ir_is(mode, "atomic") ||
        !is_in_group_memory(self->thread, ir_pointer(at), DEEPEST_PHI)) {
        return 0;
    }
    int address = ir_definition(self->thread, ir_pointer(at));
    if (is_executors(self->thread, address)) {
        return 0;
    }
    bool is_uniform = address < 0 || !self->divergent[address];
    unsigned access = ir_is(at->opcode, "load") ? LOAD : STORE;
    bool meets = ir_is(mode, "volatile") || (is_uniform && self->exchanges);
    return meets ? access | access << MET_SHIFT : access;
}

static bool conflicts(unsigned earlier, unsigned access) {
    unsigned other = access & LOAD ? STORE : LOAD;
    return (earlier & (access >> MET_SHIFT ? other : other << MET_SHIFT)) != 0;
}

/* Returns whether a later block has to be gone through again. */
static bool go_through(const lockstep *self, int number) {
    const ir_block *block = &self->thread->blocks[number];
    unsigned earlier = self->on_entry[number];
    for (int i = block->first; i < block->end; i++) {
        const ir_instruction *at = &self->thread->instructions[i];
        unsigned access = access_of(self, at);
        self->stops_before[i] |= access && conflicts(earlier, access);
        bool stops = self->stops_before[i] || ir_is(at->callee, PLACED_STOP);
        earlier = (stops ? 0 : earlier) | access;
    }
    bool changed = false;
    for (int s = 0; s < block->successor_count; s++) {
        changed |= (earlier & ~self->on_entry[block->successors[s]]) != 0;
        self->on_entry[block->successors[s]] |= earlier;
    }
    return changed;
}

ingot_status pass_keep_lanes_in_step(ir_module *module, ir_function *thread) {
    lockstep self = {.thread = thread,
                     .divergent = flow_divergence(module, thread, LANE_PARAMETERS),
                     .on_entry = ir_allocate(module, thread->block_count, sizeof(unsigned)),
                     .stops_before = ir_allocate(module, thread->instruction_count, sizeof(bool))};
    if (!self.divergent || !self.on_entry || !self.stops_before) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int i = 0; i < thread->instruction_count; i++) {
        const ir_instruction *at = &thread->instructions[i];
        if (ir_is(at->callee, PLACED_STOP)) {
            self.exchanges |= stop_kind_of(at) != STOP_BARRIER && stop_kind_of(at) != STOP_POLL;
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int b = 0; b < thread->block_count; b++) {
            changed |= go_through(&self, b);
        }
    }
    for (int i = 0; i < thread->instruction_count; i++) {
        ir_instruction *at = &thread->instructions[i];
        if (self.stops_before[i]) {
            ir_compute(module, at, "call i32 @" PLACED_STOP "(i32 %d, i32 %d, ptr null)",
                       ir_is(at->opcode, "store") ? BEFORE_STORE : BEFORE_LOAD, STOP_EXCHANGE);
        }
    }
    return INGOT_OK;
}
