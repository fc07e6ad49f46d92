/* Finding the stops at which a SIMD-group's lanes have to sort out who goes next.
 *
 * Those are the stops between a divergent branch and the point where its ways meet, if a SIMD-group
 * function or, on NVIDIA, a barrier is among them, and the stops after that point, up to the first
 * with a higher position than they have. Every other stop is reached by all the lanes that will
 * ever stop again, so most kernels pay nothing for the rule in stops.c. */
#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"

enum { NOBODY = -1 };

typedef struct block_stops {
    int64_t highest; /* of its stops' positions */
    bool exchanges;  /* it has a stop at which lanes wait for their SIMD-group */
    bool apart;      /* it lies between a divergent branch and the meeting point */
    int64_t behind;  /* the highest position at which other lanes may wait when it is entered */
} block_stops;

typedef struct resolution {
    const ir_function *function;
    block_stops *blocks;
    bool *contested; /* for each instruction: it is one of the stops that are sought */
    block_set ahead; /* the blocks from which a stop can be reached */
    block_set between;
    bool polls;
} resolution;

int64_t stop_position(const ir_instruction *stop) {
    int64_t position = 0;
    ir_integer(ir_argument(stop, 0), &position);
    return position;
}

stop_kind stop_kind_of(const ir_instruction *stop) {
    int64_t kind = 0;
    ir_integer(ir_argument(stop, 1), &kind);
    return (stop_kind)kind;
}

static void find_stops(resolution *self, target_kind target) {
    const ir_function *function = self->function;
    for (int b = 0; b < function->block_count; b++) {
        self->blocks[b] = (block_stops){.highest = NOBODY, .behind = NOBODY};
    }
    for (int i = 0; i < function->instruction_count; i++) {
        const ir_instruction *at = &function->instructions[i];
        if (ir_is(at->callee, PLACED_STOP)) {
            stop_kind kind = stop_kind_of(at);
            block_stops *block = &self->blocks[at->block];
            block->highest = max_i64(block->highest, stop_position(at));
            block->exchanges |= kind != STOP_POLL && (kind != STOP_BARRIER || target == TARGET_PTX);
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
    int64_t highest = NOBODY;
    for (int n = 0; n < self->between.count; n++) {
        exchanges |= self->blocks[self->between.members[n]].exchanges;
        highest = max_i64(highest, self->blocks[self->between.members[n]].highest);
    }
    for (int n = 0; exchanges && n < self->between.count; n++) {
        self->blocks[self->between.members[n]].apart = true;
    }
    if (exchanges && meeting >= 0) {
        self->blocks[meeting].behind = max_i64(self->blocks[meeting].behind, highest);
    }
}

/* A stop after the meeting point can have a lower position, if the source has it before a `break`.
 * A poll gathers nobody, since lanes may pass it without stopping. Returns whether a later block
 * has to be gone through again. */
static bool go_through(resolution *self, int number) {
    const ir_block *block = &self->function->blocks[number];
    bool apart = self->blocks[number].apart;
    int64_t behind = self->blocks[number].behind;
    for (int i = block->first; (apart || behind != NOBODY) && i < block->end; i++) {
        const ir_instruction *at = &self->function->instructions[i];
        if (ir_is(at->callee, PLACED_STOP)) {
            self->contested[i] = true;
            bool gathers = !apart && stop_kind_of(at) != STOP_POLL && stop_position(at) > behind;
            behind = gathers ? NOBODY : behind;
        }
    }
    bool changed = false;
    for (int s = 0; s < block->successor_count; s++) {
        block_stops *next = &self->blocks[block->successors[s]];
        changed |= behind > next->behind;
        next->behind = max_i64(next->behind, behind);
    }
    return changed;
}

/* Removes the instruction that follows a barrier's stop. False if it is not there. */
static bool take_over_barrier(const ir_function *function, int number) {
    const ir_instruction *stop = &function->instructions[number];
    for (int i = number + 1; i < function->blocks[stop->block].end; i++) {
        if (ir_starts_with(function->instructions[i].callee, "llvm.nvvm.barrier")) {
            function->instructions[i].replacement = "";
            return true;
        }
    }
    return false;
}

static void rewrite_stop(ir_module *module, const resolution *self, int number,
                         target_kind target) {
    ir_instruction *stop = &self->function->instructions[number];
    if (target == TARGET_CPU) {
        /* A lane that gives way at a poll falls behind, whatever the branches. */
        if (!self->contested[number] && !self->polls && stop_kind_of(stop) == STOP_LOOP) {
            stop->replacement = "";
        }
    } else if (self->contested[number]) {
        bool is_barrier =
            stop_kind_of(stop) == STOP_BARRIER && take_over_barrier(self->function, number);
        ir_replace(module, stop, "call i32 @__ingot_wait(i32 %lld)",
                   (2 * (long long)stop_position(stop)) + is_barrier);
    } else {
        ir_replace(module, stop, "bitcast i32 -1 to i32");
    }
}

ingot_status pass_resolve_stops(ir_module *module, ir_function *thread, target_kind target) {
    resolution self = {.function = thread,
                       .blocks = ir_allocate(module, thread->block_count, sizeof(block_stops)),
                       .contested = ir_allocate(module, thread->instruction_count, sizeof(bool))};
    if (!self.blocks || !self.contested || !block_set_create(module, thread, &self.ahead) ||
        !block_set_create(module, thread, &self.between)) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    find_stops(&self, target);
    if (self.ahead.count == 0) {
        return INGOT_OK;
    }
    const bool *divergent = flow_divergence(module, thread, LANE_PARAMETERS);
    const int *meetings = flow_meeting_points(module, thread, self.ahead.has);
    if (!divergent || !meetings) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int b = 0; b < thread->block_count; b++) {
        if (divergent[thread->blocks[b].end - 1]) {
            follow_branch(&self, b, meetings[b]);
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int b = 0; b < thread->block_count; b++) {
            changed |= go_through(&self, b);
        }
    }
    for (int i = 0; i < thread->instruction_count; i++) {
        if (ir_is(thread->instructions[i].callee, PLACED_STOP)) {
            rewrite_stop(module, &self, i, target);
        }
    }
    return INGOT_OK;
}
