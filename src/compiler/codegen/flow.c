#include "compiler/codegen/flow.h"

#include "base/integer.h"

bool block_set_create(ir_module *module, const ir_function *function, block_set *set) {
    *set = (block_set){.members = ir_allocate(module, function->block_count, sizeof(int)),
                       .has = ir_allocate(module, function->block_count, sizeof(bool))};
    return set->members && set->has;
}

void block_set_add(block_set *set, int block) {
    if (!set->has[block]) {
        set->has[block] = true;
        set->members[set->count++] = block;
    }
}

void block_set_clear(block_set *set) {
    while (set->count > 0) {
        set->has[set->members[--set->count]] = false;
    }
}

bool flow_link(ir_module *module, ir_function *function) {
    for (int i = 0; i < function->instruction_count; i++) {
        ir_instruction *at = &function->instructions[i];
        int most = 0;
        for (const char *c = at->operands; *c; c++) {
            most += *c == '%';
        }
        at->inputs = ir_allocate(module, most, sizeof(int));
        at->input_count = 0;
        if (!at->inputs) {
            return false;
        }
        for (const char *cursor = at->operands; *cursor;) {
            int input = ir_find(&function->values, ir_take_name(&cursor, '%'));
            if (input >= 0) {
                at->inputs[at->input_count++] = input;
            }
        }
    }
    return true;
}

bool flow_take_incoming(const ir_function *function, const char **cursor, ir_slice *value,
                        int *block) {
    ir_slice pair = ir_take_operand(cursor);
    if (!ir_starts_with(pair, "[")) {
        return false;
    }
    const char *inside = pair.begin + 1;
    *value = ir_take_operand(&inside);
    *block = ir_find(&function->labels, ir_take_name(&inside, '%'));
    return *block >= 0;
}

void flow_rename_source(ir_module *module, ir_function *function, const ir_block *block,
                        const char *label) {
    const char *old = ir_format(module, ", %%%.*s ]", IR_PRINT(block->label));
    const char *fresh = ir_format(module, ", %%%s ]", label);
    for (int s = 0; s < block->successor_count; s++) {
        ir_instruction *at = &function->instructions[function->blocks[block->successors[s]].first];
        for (; ir_is(at->opcode, "phi"); at++) {
            at->line = ir_substitute(module, at->line, old, fresh);
        }
    }
}

ir_slice flow_base_pointer(const ir_function *function, ir_slice pointer) {
    for (int at = ir_definition(function, pointer);
         at >= 0 && ir_is(function->instructions[at].opcode, "getelementptr");
         at = ir_definition(function, pointer)) {
        pointer = ir_pointer(&function->instructions[at]);
    }
    return pointer;
}

bool flow_is_harmless(const ir_instruction *instruction) {
    static const char *const intrinsics[] = {
        "llvm.umin.",   "llvm.umax.",   "llvm.smin.",    "llvm.smax.",
        "llvm.minnum.", "llvm.maxnum.", "llvm.fmuladd.", "llvm.nvvm.read.ptx.sreg."};
    for (int i = 0; i < COUNT_OF(intrinsics); i++) {
        if (ir_starts_with(instruction->callee, intrinsics[i])) {
            return true;
        }
    }
    return ir_is_one_of(instruction->opcode,
                        "add sub mul shl lshr ashr and or xor zext sext trunc getelementptr icmp "
                        "freeze select inttoptr ptrtoint bitcast fadd fsub fmul fdiv fneg fcmp "
                        "fpext fptrunc uitofp sitofp");
}

/* A depth-first search, along the edges or against them. */
typedef struct search {
    const ir_function *function;
    bool backwards;
    bool *seen;
    int *edges_tried;
    int *path;
    int *finished; /* blocks, in the order in which the search left them */
    int *number;   /* each block's place in that order */
    int count;
} search;

static bool search_create(ir_module *module, const ir_function *function, bool backwards,
                          search *self) {
    int blocks = function->block_count;
    *self = (search){.function = function,
                     .backwards = backwards,
                     .seen = ir_allocate(module, blocks, sizeof(bool)),
                     .edges_tried = ir_allocate(module, blocks, sizeof(int)),
                     .path = ir_allocate(module, blocks, sizeof(int)),
                     .finished = ir_allocate(module, blocks, sizeof(int)),
                     .number = ir_allocate(module, blocks + 1, sizeof(int))};
    return self->seen && self->edges_tried && self->path && self->finished && self->number;
}

static void search_from(search *self, int root) {
    int depth = 0;
    self->seen[root] = true;
    self->path[0] = root;
    while (depth >= 0) {
        int at = self->path[depth];
        const ir_block *block = &self->function->blocks[at];
        int edge = self->edges_tried[at]++;
        if (edge == (self->backwards ? block->predecessor_count : block->successor_count)) {
            self->number[at] = self->count;
            self->finished[self->count++] = at;
            depth--;
            continue;
        }
        int next = self->backwards ? block->predecessors[edge] : block->successors[edge];
        if (!self->seen[next]) {
            self->seen[next] = true;
            self->path[++depth] = next;
        }
    }
}

int *flow_ranks(ir_module *module, const ir_function *function) {
    search walk;
    if (!search_create(module, function, false, &walk)) {
        return NULL;
    }
    for (int b = 0; b < function->block_count; b++) {
        if (!walk.seen[b]) {
            search_from(&walk, b);
        }
    }
    for (int b = 0; b < function->block_count; b++) {
        walk.number[b] = function->block_count - 1 - walk.number[b];
    }
    return walk.number;
}

static bool is_last(const ir_block *block, const bool *included) {
    for (int s = 0; s < block->successor_count; s++) {
        if (!included || included[block->successors[s]]) {
            return false;
        }
    }
    return true;
}

static int common_meeting(const int *meeting, const int *number, int a, int b) {
    while (a != b) {
        if (number[a] < number[b]) {
            a = meeting[a];
        } else {
            b = meeting[b];
        }
    }
    return a;
}

/* The iteration of Cooper, Harvey and Kennedy, on the reversed graph. */
static void settle_meetings(const search *walk, const bool *leaves, int *meeting) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int n = walk->count - 1; n >= 0; n--) {
            int b = walk->finished[n];
            const ir_block *block = &walk->function->blocks[b];
            int found = -1;
            for (int s = 0; !leaves[b] && s < block->successor_count; s++) {
                int next = block->successors[s];
                if (meeting[next] >= 0) {
                    found = found < 0 ? next : common_meeting(meeting, walk->number, found, next);
                }
            }
            found = leaves[b] ? walk->function->block_count : found;
            changed |= meeting[b] != found;
            meeting[b] = found;
        }
    }
}

/* One more block stands for leaving. A loop that has no way out is given one from its last block.
 */
int *flow_meeting_points(ir_module *module, const ir_function *function, const bool *included) {
    int outside = function->block_count;
    int *meeting = ir_allocate(module, outside + 1, sizeof(int));
    bool *leaves = ir_allocate(module, outside, sizeof(bool));
    search walk;
    if (!meeting || !leaves || !search_create(module, function, true, &walk)) {
        return NULL;
    }
    for (int b = 0; b < outside; b++) {
        walk.seen[b] = included && !included[b];
        meeting[b] = -1;
    }
    for (int round = 0; round < 2; round++) {
        for (int b = outside - 1; b >= 0; b--) {
            if (!walk.seen[b] && (round == 1 || is_last(&function->blocks[b], included))) {
                leaves[b] = true;
                search_from(&walk, b);
            }
        }
    }
    walk.number[outside] = walk.count;
    meeting[outside] = outside;
    settle_meetings(&walk, leaves, meeting);
    for (int b = 0; b < outside; b++) {
        meeting[b] = meeting[b] == outside ? -1 : meeting[b];
    }
    return meeting;
}

void flow_between(const ir_function *function, int branch, int meeting, block_set *between) {
    block_set_clear(between);
    for (int n = -1; n < between->count; n++) {
        const ir_block *block = &function->blocks[n < 0 ? branch : between->members[n]];
        for (int s = 0; s < block->successor_count; s++) {
            if (block->successors[s] != meeting) {
                block_set_add(between, block->successors[s]);
            }
        }
    }
}
