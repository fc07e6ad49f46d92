/* Finding the stops at which a SIMD-group's lanes have to sort out who goes next.
 *
 * Those are the stops between a divergent branch and the point where its ways meet, if a SIMD-group
 * function is among them, and the first stops after that point. Every other stop is reached by all
 * the lanes that will ever stop again, so most kernels pay nothing for the rule in stops.c. */
#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"

typedef struct resolution {
    const ir_function *function;
    int *first_stop; /* of each block, or -1 */
    bool *exchanges; /* whether the block has a stop that only lanes of one SIMD-group wait at */
    bool *apart;     /* for each block: lanes may be elsewhere at any of its stops */
    block_set ahead; /* the blocks from which a stop can be reached */
    block_set after; /* those where lanes may be elsewhere until the first stop */
    block_set between;
    bool polls;
} resolution;

stop_kind stop_kind_of(const ir_instruction *stop) {
    int64_t kind = 0;
    ir_integer(ir_argument(stop, 1), &kind);
    return (stop_kind)kind;
}

static void find_stops(resolution *self) {
    const ir_function *function = self->function;
    for (int b = 0; b < function->block_count; b++) {
        self->first_stop[b] = -1;
    }
    for (int i = function->instruction_count - 1; i >= 0; i--) {
        const ir_instruction *at = &function->instructions[i];
        if (ir_is(at->callee, PLACED_STOP)) {
            stop_kind kind = stop_kind_of(at);
            self->first_stop[at->block] = i;
            self->exchanges[at->block] |= kind != STOP_POLL && kind != STOP_BARRIER;
            self->polls |= kind == STOP_POLL;
            block_set_add(&self->ahead, at->block);
        }
    }
    for (int n = 0; n < self->ahead.count; n++) {
        const ir_block *block = &function->blocks[self->ahead.members[n]];
        for (int p = 0; p < block->predecessor_count; p++) {
            block_set_add(&self->ahead, block->predecessors[p]);
        }
    }
}

static void follow_branch(resolution *self, int branch, int meeting) {
    const ir_block *block = &self->function->blocks[branch];
    int ways = 0;
    for (int s = 0; s < block->successor_count; s++) {
        ways += self->ahead.has[block->successors[s]];
    }
    if (ways < 2) {
        return;
    }
    flow_between(self->function, branch, meeting, &self->between);
    bool exchanges = false;
    for (int n = 0; n < self->between.count; n++) {
        exchanges |= self->exchanges[self->between.members[n]];
    }
    for (int n = 0; exchanges && n < self->between.count; n++) {
        self->apart[self->between.members[n]] = true;
    }
    if (exchanges && meeting >= 0) {
        block_set_add(&self->after, meeting);
    }
}

/* Lanes may pass a poll without stopping, or stop there without being joined. */
static int first_gathering(const resolution *self, int number) {
    const ir_block *block = &self->function->blocks[number];
    for (int i = self->first_stop[number]; i >= 0 && i < block->end; i++) {
        const ir_instruction *at = &self->function->instructions[i];
        if (ir_is(at->callee, PLACED_STOP) && stop_kind_of(at) != STOP_POLL) {
            return i;
        }
    }
    return block->end;
}

static void extend_to_next_stops(resolution *self) {
    for (int n = 0; n < self->after.count; n++) {
        int number = self->after.members[n];
        const ir_block *block = &self->function->blocks[number];
        bool passes = self->apart[number] || first_gathering(self, number) == block->end;
        for (int s = 0; passes && s < block->successor_count; s++) {
            block_set_add(&self->after, block->successors[s]);
        }
    }
}

static void rewrite_stop(ir_module *module, const resolution *self, ir_instruction *stop,
                         target_kind target) {
    int number = (int)(stop - self->function->instructions);
    bool apart = self->apart[stop->block] ||
                 (self->after.has[stop->block] && number <= first_gathering(self, stop->block));
    if (target == TARGET_CPU) {
        /* A lane that gives way at a poll falls behind, whatever the branches. */
        if (!apart && !self->polls && stop_kind_of(stop) == STOP_LOOP) {
            stop->replacement = "";
        }
    } else if (apart) {
        ir_slice position = ir_argument(stop, 0);
        ir_replace(module, stop, "call i32 @__ingot_wait(i32 %.*s)", IR_PRINT(position));
    } else {
        ir_replace(module, stop, "bitcast i32 -1 to i32");
    }
}

ingot_status pass_resolve_stops(ir_module *module, ir_function *thread, target_kind target) {
    int blocks = thread->block_count;
    resolution self = {.function = thread,
                       .first_stop = ir_allocate(module, blocks, sizeof(int)),
                       .exchanges = ir_allocate(module, blocks, sizeof(bool)),
                       .apart = ir_allocate(module, blocks, sizeof(bool))};
    if (!self.first_stop || !self.exchanges || !self.apart ||
        !block_set_create(module, thread, &self.ahead) ||
        !block_set_create(module, thread, &self.after) ||
        !block_set_create(module, thread, &self.between)) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    find_stops(&self);
    if (self.ahead.count == 0) {
        return INGOT_OK;
    }
    const bool *divergent = flow_divergence(module, thread, "index x y z grid_x");
    const int *meetings = flow_meeting_points(module, thread, self.ahead.has);
    if (!divergent || !meetings) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int b = 0; b < blocks; b++) {
        if (divergent[thread->blocks[b].end - 1]) {
            follow_branch(&self, b, meetings[b]);
        }
    }
    extend_to_next_stops(&self);
    for (int i = 0; i < thread->instruction_count; i++) {
        if (ir_is(thread->instructions[i].callee, PLACED_STOP)) {
            rewrite_stop(module, &self, &thread->instructions[i], target);
        }
    }
    return INGOT_OK;
}
