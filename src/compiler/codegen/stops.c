/* Numbering the places where a thread may have to wait for others.
 *
 * Both targets run a SIMD-group by one rule: of the lanes that wait at stops, those at the lowest
 * position go next, together. It gives Metal's reconvergence if positions follow the source, with
 * every call expanded, and if a lane cannot start a loop's next trip before the others have ended
 * this one. So the top of each loop that holds a SIMD-group function gets a stop with the position
 * of the loop's end.
 *
 * Before optimisation blocks are in the order of the source. A function numbers its own stops from
 * a hidden parameter, which inlining turns into a constant.
 */
#include "base/status.h"
#include "compiler/codegen/passes.h"

#include <string.h>

/* Positions must leave room for the executors' own values. */
enum { MOST_POSITIONS = 1 << 28 };

/* What a function does, itself or in what it calls. */
enum {
    EFFECT_CONTEXT = 1,   /* needs the hidden parameters */
    EFFECT_EXCHANGES = 2, /* has a SIMD-group function */
    EFFECT_OBSERVES = 4,  /* reads what other threads may be writing */
    EFFECT_FETCHES = 8,   /* does so only if its result is used */
    EFFECT_BARRIERS = 16,
    EFFECT_SHUFFLES = 32
};

typedef struct summary {
    enum { UNSEEN, OPEN, DONE } state;
    unsigned effects;
    bool reentered; /* reached from itself, or through a pointer */
    int64_t positions;
} summary;

typedef struct placement {
    ir_module *module;
    target_kind target;
    summary *summaries; /* one for each function */
} placement;

/* The loop that starts at a block. */
typedef struct loop {
    int end; /* the block after it; 0 if there is no loop */
    bool stops;
    bool barriers;
    stop_kind kind;
} loop;

static summary *callee_summary(const placement *self, const ir_instruction *call) {
    int number = ir_find(&self->module->function_numbers, call->callee);
    return number < 0 ? NULL : &self->summaries[number];
}

static bool is_used(const ir_function *function, int instruction) {
    ir_slice result = function->instructions[instruction].result;
    for (int i = instruction + 1; i < function->instruction_count; i++) {
        for (const char *cursor = function->instructions[i].operands; *cursor;) {
            if (ir_equal(ir_take_name(&cursor, '%'), result)) {
                return true;
            }
        }
    }
    return false;
}

static unsigned marker_effects(const ir_instruction *call) {
    if (ir_is(call->callee, "__ingot_stop")) {
        int64_t kind = 0;
        ir_integer(ir_argument(call, 0), &kind);
        return EFFECT_CONTEXT | (kind == STOP_SHUFFLE ? EFFECT_SHUFFLES : 0) |
               (kind == STOP_BARRIER ? EFFECT_BARRIERS : EFFECT_EXCHANGES);
    }
    return ir_is(call->callee, "__ingot_context") ? EFFECT_CONTEXT : 0;
}

static unsigned effects_of(const placement *self, const ir_function *function, int number) {
    const ir_instruction *at = &function->instructions[number];
    if (ir_is(at->opcode, "call")) {
        const summary *callee = callee_summary(self, at);
        unsigned effects = callee ? callee->effects : marker_effects(at);
        if ((effects & EFFECT_FETCHES) && at->result.length && !is_used(function, number)) {
            effects &= ~(unsigned)EFFECT_FETCHES;
        }
        return effects;
    }
    const char *cursor = at->operands;
    if (ir_is(at->opcode, "cmpxchg") ||
        (ir_is(at->opcode, "load") && ir_is_one_of(ir_take_word(&cursor), "atomic volatile"))) {
        return EFFECT_OBSERVES;
    }
    return ir_is(at->opcode, "atomicrmw") ? EFFECT_FETCHES : 0;
}

/* The last block that jumps back to `top`, or -1. */
static int last_latch(const ir_function *function, int top) {
    const ir_block *block = &function->blocks[top];
    int last = block->predecessor_count ? block->predecessors[block->predecessor_count - 1] : -1;
    return last >= top ? last : -1;
}

/* A body that ends in `break` or `return` goes on past its last jump back. Only the labels that
 * clang gives blocks tell how far. */
static int loop_end(const ir_function *function, int top, int latch) {
    if (ir_starts_with(function->blocks[top].label, "do.body") ||
        ir_starts_with(function->blocks[latch].label, "for.inc")) {
        return latch + 1;
    }
    int depth = 0;
    for (int b = latch + 1; b < function->block_count; b++) {
        const ir_block *block = &function->blocks[b];
        bool ends =
            ir_starts_with(block->label, "while.end") || ir_starts_with(block->label, "for.end");
        if ((ends && depth == 0) || (block->predecessor_count && block->predecessors[0] < top)) {
            return b;
        }
        depth += (last_latch(function, b) >= 0 && !ir_starts_with(block->label, "do.body")) - ends;
    }
    return function->block_count;
}

/* A loop that reads what other threads write may be waiting for one of them. */
static loop describe_loop(const ir_function *function, const unsigned *effects, int top) {
    int latch = last_latch(function, top);
    if (latch < 0) {
        return (loop){0};
    }
    loop found = {.end = loop_end(function, top, latch)};
    unsigned inside = 0;
    for (int i = function->blocks[top].first; i < function->blocks[found.end - 1].end; i++) {
        inside |= effects[i];
    }
    found.stops = (inside & (EFFECT_EXCHANGES | EFFECT_OBSERVES | EFFECT_FETCHES)) != 0;
    found.barriers = (inside & EFFECT_BARRIERS) != 0;
    if (!(inside & EFFECT_EXCHANGES)) {
        found.kind = STOP_POLL;
    } else {
        found.kind = inside & (EFFECT_OBSERVES | EFFECT_FETCHES) ? STOP_POLLING_LOOP : STOP_LOOP;
    }
    return found;
}

static const char *position_at(ir_module *module, ir_instruction *before, int64_t offset) {
    return ir_compute(module, before, "add i32 %%ingot.position, %lld", (long long)offset);
}

/* Returns how many positions the instruction takes. */
static int64_t place_instruction(placement *self, ir_instruction *at, int64_t offset) {
    ir_module *module = self->module;
    if (ir_is(at->callee, "__ingot_stop")) {
        ir_replace(module, at, "call i32 @" PLACED_STOP "(i32 %s, %.*s) convergent nomerge",
                   position_at(module, at, offset),
                   IR_PRINT(ir_between(at->arguments, ir_closing(at->arguments - 1))));
        return 1;
    }
    if (ir_is(at->callee, "__ingot_context")) {
        ir_replace(module, at, "bitcast ptr %%ingot.context to ptr");
    }
    const summary *callee = callee_summary(self, at);
    if (!callee || !(callee->effects & EFFECT_CONTEXT)) {
        return 0;
    }
    const char *close = ir_closing(at->arguments - 1);
    const char *position = position_at(module, at, offset);
    /* Stops are analysed within one function, so even `noinline` gives way. */
    ir_replace(module, at, "call%.*s%sptr %%ingot.context, i32 %s) alwaysinline%s",
               IR_PRINT(ir_between(at->operands, close)), close == at->arguments ? "" : ", ",
               position, close + 1);
    return callee->positions;
}

static void place_loop_stop(ir_module *module, ir_instruction *first, stop_kind kind,
                            int64_t offset) {
    while (ir_is(first->opcode, "phi")) {
        first++;
    }
    const char *position = position_at(module, first, offset);
    if (kind == STOP_POLL) {
        ir_insert(
            module, first,
            ir_format(module, "call void @__ingot_poll(ptr %%ingot.context, i32 %s)", position));
    } else {
        ir_compute(module, first,
                   "call i32 @" PLACED_STOP "(i32 %s, i32 %d, ptr null) convergent nomerge",
                   position, (int)kind);
    }
}

/* Of loops that end together, the inner one comes first. */
static int64_t place_loop_stops(placement *self, ir_function *function, const loop *loops, int end,
                                int64_t offset) {
    for (int top = end - 1; top >= 0; top--) {
        if (loops[top].end == end && loops[top].stops) {
            place_loop_stop(self->module, &function->instructions[function->blocks[top].first],
                            loops[top].kind, offset++);
        }
    }
    return offset;
}

/* An anchor keeps LLVM from merging a branch with others, and notes its position for shuffles.c.
 * Returns how many positions the branch takes. */
static int64_t place_anchor(ir_module *module, ir_function *function, const unsigned *effects,
                            const ir_block *from, int64_t offset) {
    for (int s = 0; from->successor_count == 2 && s < 2; s++) {
        const ir_block *arm = &function->blocks[from->successors[s]];
        bool is_arm = ir_starts_with(arm->label, "if.") || ir_starts_with(arm->label, "cond.");
        for (int i = arm->first; is_arm && arm->predecessor_count == 1 && i < arm->end; i++) {
            if (effects[i] & EFFECT_SHUFFLES) {
                ir_instruction *branch = &function->instructions[from->end - 1];
                const char *position = position_at(module, branch, offset);
                ir_insert(module, branch,
                          ir_format(module, "call void @" ANCHOR "(i32 %s)", position));
                return 1;
            }
        }
    }
    return 0;
}

/* A tiled kernel loads the next trip's operands early. Unless something after those loads may write
 * memory, LLVM merges them with the ones before the loop, at the top of the next trip. */
static void keep_early_loads(ir_module *module, ir_function *function, int top) {
    const ir_block *latch = &function->blocks[last_latch(function, top)];
    ir_insert(module, &function->instructions[latch->end - 1],
              "call void asm sideeffect \"\", \"~{memory}\"()");
}

static ingot_status place_function(placement *self, ir_function *function, summary *own) {
    unsigned *effects = ir_allocate(self->module, function->instruction_count, sizeof *effects);
    loop *loops = ir_allocate(self->module, function->block_count, sizeof *loops);
    if (!effects || !loops) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int i = 0; i < function->instruction_count; i++) {
        effects[i] = effects_of(self, function, i);
        own->effects |= effects[i];
    }
    for (int b = 0; b < function->block_count; b++) {
        loops[b] = describe_loop(function, effects, b);
        own->effects |= loops[b].stops ? EFFECT_CONTEXT : 0;
        if (loops[b].barriers && self->target == TARGET_PTX) {
            keep_early_loads(self->module, function, b);
        }
        for (int i = function->blocks[b].first; i < function->blocks[b].end; i++) {
            own->positions += place_instruction(self, &function->instructions[i], own->positions);
        }
        if (own->effects & EFFECT_CONTEXT) {
            own->positions +=
                place_anchor(self->module, function, effects, &function->blocks[b], own->positions);
            own->positions = place_loop_stops(self, function, loops, b + 1, own->positions);
        }
        if (own->positions > MOST_POSITIONS) {
            return FAIL(INGOT_ERROR_LIMIT, "it calls SIMD-group functions in over %d places",
                        MOST_POSITIONS);
        }
    }
    return INGOT_OK;
}

/* Callees come before their callers. */
static ingot_status visit(placement *self, int number) {
    ir_function *function = &self->module->functions[number];
    summary *own = &self->summaries[number];
    own->state = OPEN;
    for (int i = 0; i < function->instruction_count; i++) {
        const ir_instruction *at = &function->instructions[i];
        for (const char *cursor = at->operands; *cursor;) {
            ir_slice name = ir_take_name(&cursor, '@');
            int other = ir_find(&self->module->function_numbers, name);
            if (other < 0) {
                continue;
            }
            summary *callee = &self->summaries[other];
            callee->reentered |= callee->state == OPEN || name.begin != at->callee.begin;
            if (callee->state == UNSEEN) {
                TRY(visit(self, other));
            }
        }
    }
    own->state = DONE;
    return place_function(self, function, own);
}

/* Functions in tables are called through pointers. */
static ingot_status visit_tables(placement *self) {
    for (int i = 0; i < self->module->line_count; i++) {
        const char *cursor = self->module->lines[i];
        if (*cursor != '@' || strncmp(cursor, "@llvm.", 6) == 0) {
            continue;
        }
        while (*cursor) {
            int number = ir_find(&self->module->function_numbers, ir_take_name(&cursor, '@'));
            if (number >= 0) {
                self->summaries[number].reentered = true;
                TRY(self->summaries[number].state == UNSEEN ? visit(self, number) : INGOT_OK);
            }
        }
    }
    return INGOT_OK;
}

static ingot_status add_hidden_parameters(placement *self, int root) {
    ir_module *module = self->module;
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        if (f == root || !(self->summaries[f].effects & EFFECT_CONTEXT)) {
            continue;
        }
        if (self->summaries[f].reentered) {
            char name[256];
            ir_demangle(function->name, name, sizeof name);
            return FAIL(INGOT_ERROR_COMPILE,
                        "'%s' is recursive or is called through a pointer, so it cannot use "
                        "barriers or SIMD-group functions, or read an atomic in a loop",
                        name);
        }
        function_add_parameters(module, function, "ptr %ingot.context, i32 %ingot.position");
    }
    ir_instruction *first = &module->functions[root].instructions[0];
    const char *later = first->before ? first->before : "";
    first->before = ir_format(module,
                              "  %%ingot.context = bitcast ptr %%self to ptr\n"
                              "  %%ingot.position = add i32 0, 0\n%s",
                              later);
    return INGOT_OK;
}

/* What is volatile may yet get a stop from lockstep.c. */
static bool may_stop(const placement *self, int root) {
    bool found = (self->summaries[root].effects & EFFECT_CONTEXT) != 0;
    for (int f = 0; f < self->module->function_count; f++) {
        const ir_function *function = &self->module->functions[f];
        for (int i = 0; self->summaries[f].state == DONE && i < function->instruction_count; i++) {
            found = found || strstr(function->instructions[i].operands, "volatile ");
        }
    }
    return found;
}

ingot_status pass_place_stops(ir_module *module, target_kind target) {
    placement self = {module, target, ir_allocate(module, module->function_count, sizeof(summary))};
    if (!self.summaries) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    int root = ir_find(&module->function_numbers, ir_slice_of(INVOKE_FUNCTION));
    if (root < 0) {
        return FAIL(INGOT_ERROR_COMPILE, "the generated source has no entry point");
    }
    TRY(visit(&self, root));
    TRY(visit_tables(&self));
    constant_define(module, "@__ingot_may_stop", may_stop(&self, root) ? "i8 1" : "i8 0");
    text_add(&module->additions, "declare void @" ANCHOR "(i32) convergent nomerge nounwind "
                                 "willreturn memory(inaccessiblemem: readwrite)\n");
    return add_hidden_parameters(&self, root);
}
