#include "compiler/codegen/frame.h"

#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"
#include "compiler/codegen/types.h"
#include "compiler/kernel_abi.h"

enum { MOST_RECOMPUTED = 16, CACHE_LINE = 64, LARGEST_FRAME = 1 << 30 };

#define CHEAP "add sub mul shl lshr ashr and or xor zext sext trunc getelementptr icmp freeze"

/* One use of a value, in a list of them. */
typedef struct use {
    int instruction; /* for a phi, the jump that brings the value */
    struct use *next;
} use;

typedef struct planner {
    ir_module *module;
    const ir_function *thread;
    frame_plan *plan;
    int words; /* in a set of stops */
    block_set live_in;
} planner;

bool frame_outlives(const value_plan *value, int stop) {
    return stop >= 0 && value->live && (value->live[stop / 64] >> (stop % 64) & 1);
}

bool thread_uses(const ir_function *thread, const char *names) {
    for (int i = 0; i < thread->instruction_count; i++) {
        if (ir_mentions(&thread->instructions[i], names)) {
            return true;
        }
    }
    return false;
}

static void find_stops(const ir_function *thread, frame_plan *plan) {
    plan->by_simdgroup = thread_uses(thread, "simdgroup exchange");
    for (int i = 0; i < thread->instruction_count; i++) {
        const ir_instruction *at = &thread->instructions[i];
        if (ir_is(at->callee, PLACED_STOP)) {
            stop_kind kind = stop_kind_of(at);
            plan->stops[plan->stop_count++] = i;
            plan->by_simdgroup |= kind != STOP_BARRIER;
            plan->polls |= kind == STOP_POLL;
        }
        plan->stops_before[i + 1] = plan->stop_count;
    }
}

/* How many bytes at the pointer may be read even where the kernel would not, and never change. */
static int64_t readable_bytes(const ir_function *thread, ir_slice pointer) {
    int definition = ir_definition(thread, pointer);
    if (definition < 0) {
        bool is_slot = ir_is(pointer, "%launch") || ir_starts_with(pointer, "@__ingot_slot_");
        return is_slot ? INT32_MAX : 0;
    }
    const ir_instruction *at = &thread->instructions[definition];
    int64_t number = 0;
    if (ir_is(at->callee, "__ingot_constant")) {
        ir_integer(ir_argument(at, 1), &number);
        return number;
    }
    const char *cursor = at->operands;
    if (!ir_is(at->opcode, "getelementptr") ||
        !ir_is(ir_last_word(ir_take_operand(&cursor)), "i8")) {
        return 0;
    }
    ir_take_operand(&cursor);
    bool known = ir_integer(ir_last_word(ir_take_operand(&cursor)), &number) && number >= 0;
    return known ? max_i64(0, readable_bytes(thread, ir_pointer(at)) - number) : 0;
}

static bool is_harmless(const planner *self, const ir_instruction *at) {
    if (ir_is(at->opcode, "load")) {
        const char *cursor = at->operands;
        return readable_bytes(self->thread, ir_pointer(at)) >=
               ir_type_layout(self->module, ir_take_type(&cursor)).bytes;
    }
    return flow_is_harmless(at) || ir_is(at->callee, "__ingot_constant");
}

/* Inputs are classified before their users, but for those of phis. */
static void classify(planner *self, int number, bool divergent) {
    const ir_instruction *at = &self->thread->instructions[number];
    value_plan *value = &self->plan->values[number];
    bool fixed = !ir_mentions(at, COUNTING_PARAMETERS);
    bool available = true;
    int cost = 1;
    for (int n = 0; n < at->input_count; n++) {
        const value_plan *input = &self->plan->values[at->inputs[n]];
        fixed &= input->residence == RESIDENCE_FIXED;
        available &= input->residence != RESIDENCE_OWN;
        cost += input->cost;
    }
    if (ir_is(at->opcode, "alloca")) {
        value->residence = RESIDENCE_VARIABLE;
    } else if (ir_is(at->callee, PLACED_STOP) || (fixed && is_harmless(self, at))) {
        value->residence = RESIDENCE_FIXED;
    } else if (!divergent && !self->plan->polls) {
        value->residence = RESIDENCE_UNIFORM;
    } else if (available && cost <= MOST_RECOMPUTED && ir_is_one_of(at->opcode, CHEAP)) {
        value->residence = RESIDENCE_RECOMPUTED;
        value->cost = cost;
    }
}

static bool classify_all(planner *self, ir_function *thread) {
    const bool *divergent = flow_divergence(self->module, thread, COUNTING_PARAMETERS);
    const int *ranks = flow_ranks(self->module, thread);
    int *by_rank = ir_allocate(self->module, thread->block_count, sizeof(int));
    if (!divergent || !ranks || !by_rank) {
        return false;
    }
    for (int b = 0; b < thread->block_count; b++) {
        by_rank[ranks[b]] = b;
    }
    for (int rank = 0; rank < thread->block_count; rank++) {
        const ir_block *block = &thread->blocks[by_rank[rank]];
        for (int i = block->first; i < block->end; i++) {
            classify(self, i, divergent[i]);
        }
    }
    return true;
}

/* What a value is recomputed from has to be there too. */
static void mark_live(planner *self, int number, int stop) {
    const ir_instruction *at = &self->thread->instructions[number];
    value_plan *value = &self->plan->values[number];
    if (value->residence == RESIDENCE_FIXED || value->residence == RESIDENCE_VARIABLE ||
        frame_outlives(value, stop)) {
        return;
    }
    if (!value->live) {
        value->live = ir_allocate(self->module, self->words, sizeof *value->live);
        value->type = ir_result_type(self->module, at);
    }
    if (value->live) {
        value->live[stop / 64] |= (uint64_t)1 << (stop % 64);
    }
    for (int n = 0; value->residence == RESIDENCE_RECOMPUTED && n < at->input_count; n++) {
        mark_live(self, at->inputs[n], stop);
    }
}

/* From an instruction back to the definition, or to the top of its block. */
static void mark_back_from(planner *self, int number, int end) {
    const ir_instruction *instructions = self->thread->instructions;
    int block = instructions[end].block;
    bool defined_here = instructions[number].block == block;
    int first = defined_here ? number + 1 : self->thread->blocks[block].first;
    for (int stop = self->plan->stops_before[first]; stop < self->plan->stops_before[end]; stop++) {
        mark_live(self, number, stop);
    }
    if (!defined_here) {
        block_set_add(&self->live_in, block);
    }
}

static void trace_value(planner *self, int number, const use *uses) {
    const ir_block *blocks = self->thread->blocks;
    block_set_clear(&self->live_in);
    for (; uses; uses = uses->next) {
        mark_back_from(self, number, uses->instruction);
    }
    for (int n = 0; n < self->live_in.count; n++) {
        const ir_block *block = &blocks[self->live_in.members[n]];
        for (int p = 0; p < block->predecessor_count; p++) {
            mark_back_from(self, number, blocks[block->predecessors[p]].end - 1);
        }
    }
}

static void add_use(planner *self, use **uses, int value, int instruction) {
    use *added = value < 0 ? NULL : ir_allocate(self->module, 0, sizeof *added);
    if (added) {
        *added = (use){instruction, uses[value]};
        uses[value] = added;
    }
}

static bool find_live_values(planner *self) {
    const ir_function *thread = self->thread;
    use **uses = ir_allocate(self->module, thread->instruction_count, sizeof(use *));
    if (!uses || !block_set_create(self->module, thread, &self->live_in)) {
        return false;
    }
    for (int i = 0; i < thread->instruction_count; i++) {
        const ir_instruction *at = &thread->instructions[i];
        if (!ir_is(at->opcode, "phi")) {
            for (int n = 0; n < at->input_count; n++) {
                add_use(self, uses, at->inputs[n], i);
            }
            continue;
        }
        const char *cursor = at->operands;
        ir_take_type(&cursor);
        ir_slice value;
        for (int from = 0; flow_take_incoming(thread, &cursor, &value, &from);) {
            add_use(self, uses, ir_definition(thread, value), thread->blocks[from].end - 1);
        }
    }
    for (int i = 0; i < thread->instruction_count; i++) {
        trace_value(self, i, uses[i]);
    }
    return !self->module->failed;
}

/* An extra line keeps long arrays from falling in the same sets of the cache. */
static int64_t add_array(frame_plan *plan, ir_layout element, int64_t threads) {
    int64_t offset = round_up(plan->bytes, max_i64(element.alignment, CACHE_LINE));
    plan->bytes = offset + (min_i64(element.bytes, LARGEST_FRAME) * threads) +
                  (plan->by_simdgroup ? 0 : CACHE_LINE);
    return offset;
}

/* Values of one size share an array if no stop needs both. */
static bool share_array(const planner *self, value_plan *array, value_plan *value) {
    for (int w = 0; w < self->words; w++) {
        if (array->bytes != value->bytes || (array->live[w] & value->live[w])) {
            return false;
        }
    }
    for (int w = 0; w < self->words; w++) {
        array->live[w] |= value->live[w];
    }
    value->offset = array->offset;
    return true;
}

static bool lay_out(planner *self, int64_t threads) {
    frame_plan *plan = self->plan;
    value_plan *arrays = ir_allocate(self->module, self->thread->instruction_count, sizeof *arrays);
    int array_count = 0;
    for (int i = 0; arrays && i < self->thread->instruction_count; i++) {
        value_plan *value = &plan->values[i];
        if (value->residence == RESIDENCE_VARIABLE) {
            ir_layout layout = ir_variable_layout(self->module, &self->thread->instructions[i]);
            value->bytes = layout.bytes;
            value->offset = add_array(plan, layout, threads);
        }
        if (!value->live || value->residence == RESIDENCE_RECOMPUTED) {
            continue;
        }
        plan->kept[plan->kept_count++] = i;
        ir_layout layout = ir_type_layout(self->module, value->type);
        value->bytes = layout.bytes;
        for (int a = 0; a == array_count || !share_array(self, &arrays[a], value); a++) {
            if (a == array_count) {
                arrays[array_count++] =
                    (value_plan){.live = ir_allocate(self->module, self->words, sizeof(uint64_t)),
                                 .offset = add_array(plan, layout, threads),
                                 .bytes = layout.bytes};
                if (!arrays[a--].live) {
                    return false;
                }
            }
        }
    }
    return arrays != NULL;
}

ingot_status frame_plan_create(ir_module *module, ir_function *thread, int64_t max_threads,
                               frame_plan *plan) {
    int count = thread->instruction_count;
    *plan = (frame_plan){.values = ir_allocate(module, count, sizeof(value_plan)),
                         .stops = ir_allocate(module, count, sizeof(int)),
                         .stops_before = ir_allocate(module, count + 1, sizeof(int)),
                         .kept = ir_allocate(module, count, sizeof(int))};
    if (!plan->values || !plan->stops || !plan->stops_before || !plan->kept) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    find_stops(thread, plan);
    planner self = {module, thread, plan, (int)divide_up(plan->stop_count, 64), {0}};
    int64_t threads = plan->by_simdgroup ? INGOT_ABI_SIMDGROUP_WIDTH : max_threads;
    if (!classify_all(&self, thread) || (plan->stop_count > 0 && !find_live_values(&self)) ||
        !lay_out(&self, threads)) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    plan->bytes = round_up(plan->bytes, 256);
    if (plan->bytes / threads > LARGEST_FRAME / INGOT_ABI_MAX_THREADS) {
        return FAIL(INGOT_ERROR_LIMIT, "each thread's variables take over %d bytes",
                    LARGEST_FRAME / INGOT_ABI_MAX_THREADS);
    }
    return INGOT_OK;
}
