/* Which values can differ between threads that run together. In doubt, they can. */
#include "compiler/codegen/flow.h"

typedef struct analysis {
    const ir_function *function;
    bool *divergent;
    int *ranks;
    int *by_rank;
    int *meetings;
    int *origins; /* of the threads in each block: which edge of a branch, or which later join */
    block_set between;
} analysis;

static bool differs_by_itself(const ir_instruction *at) {
    if (ir_is(at->opcode, "call")) {
        bool is_pure = ir_starts_with(at->callee, "llvm.") || ir_is(at->callee, "__ingot_constant");
        return !is_pure || ir_starts_with(at->callee, "llvm.nvvm.");
    }
    const char *cursor = at->operands;
    return ir_is_one_of(at->opcode, "alloca atomicrmw cmpxchg") ||
           (ir_is(at->opcode, "load") && ir_is_one_of(ir_take_word(&cursor), "atomic volatile"));
}

static void mark_all(analysis *self, int number, const char *opcodes) {
    const ir_block *block = &self->function->blocks[number];
    for (int i = block->first; i < block->end; i++) {
        self->divergent[i] |= ir_is_one_of(self->function->instructions[i].opcode, opcodes);
    }
}

/* Threads that come from different edges of the branch choose differently in a block's phis. */
static void find_origin(analysis *self, int branch, int number) {
    const ir_block *block = &self->function->blocks[number];
    int origin = -1;
    for (int p = 0; p < block->predecessor_count; p++) {
        int from = block->predecessors[p];
        int brought = self->between.has[from] ? self->origins[from] : -1;
        brought = from == branch ? self->function->block_count + number : brought;
        if (brought >= 0 && origin >= 0 && brought != origin) {
            mark_all(self, number, "phi");
            origin = number;
            break;
        }
        origin = brought >= 0 ? brought : origin;
    }
    self->origins[number] = origin;
}

static void follow_branch(analysis *self, int branch) {
    block_set *between = &self->between;
    flow_between(self->function, branch, self->meetings[branch], between);
    if (self->meetings[branch] >= 0) {
        mark_all(self, self->meetings[branch], "phi");
    }
    bool loops = false;
    int last_rank = 0;
    for (int n = 0; n < between->count; n++) {
        int rank = self->ranks[between->members[n]];
        loops |= rank <= self->ranks[branch];
        last_rank = rank > last_rank ? rank : last_rank;
        self->origins[between->members[n]] = -1;
    }
    /* Threads leave such a loop on different trips, so all that changes by trip differs. */
    for (int n = 0; loops && n < between->count; n++) {
        mark_all(self, between->members[n], "phi load");
    }
    /* The second round sees the edges that lead backwards. */
    for (int round = 0; !loops && round < 2; round++) {
        for (int rank = self->ranks[branch] + 1; rank <= last_rank; rank++) {
            if (between->has[self->by_rank[rank]]) {
                find_origin(self, branch, self->by_rank[rank]);
            }
        }
    }
}

static bool spread_through(analysis *self, int number, bool *followed) {
    const ir_block *block = &self->function->blocks[number];
    bool changed = false;
    for (int i = block->first; i < block->end; i++) {
        const ir_instruction *at = &self->function->instructions[i];
        for (int n = 0; !self->divergent[i] && n < at->input_count; n++) {
            self->divergent[i] = self->divergent[at->inputs[n]];
            changed |= self->divergent[i];
        }
    }
    if (block->successor_count > 1 && self->divergent[block->end - 1] && !followed[number]) {
        followed[number] = true;
        follow_branch(self, number);
        changed = true;
    }
    return changed;
}

bool *flow_divergence(ir_module *module, ir_function *function, const char *varying_parameters) {
    int blocks = function->block_count;
    analysis self = {.function = function,
                     .divergent = ir_allocate(module, function->instruction_count, sizeof(bool)),
                     .ranks = flow_ranks(module, function),
                     .by_rank = ir_allocate(module, blocks, sizeof(int)),
                     .meetings = flow_meeting_points(module, function, NULL),
                     .origins = ir_allocate(module, blocks, sizeof(int))};
    bool *followed = ir_allocate(module, blocks, sizeof(bool));
    if (!self.divergent || !self.ranks || !self.by_rank || !self.meetings || !self.origins ||
        !followed || !block_set_create(module, function, &self.between) ||
        !flow_link(module, function)) {
        return NULL;
    }
    for (int b = 0; b < blocks; b++) {
        self.by_rank[self.ranks[b]] = b;
    }
    for (int i = 0; i < function->instruction_count; i++) {
        const ir_instruction *at = &function->instructions[i];
        self.divergent[i] = differs_by_itself(at) || ir_mentions(at, varying_parameters);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int rank = 0; rank < blocks; rank++) {
            changed |= spread_through(&self, self.by_rank[rank], followed);
        }
    }
    return self.divergent;
}
