/* Shuffles that read a lane which a branch has just left out:
 *
 *     if (lane >= 1) x += simd_shuffle_up(x, 1);
 *
 * Metal leaves that undefined, but Apple's GPUs give the lane's register, and real kernels count on
 * it. So if nothing else is in the way, all the lanes shuffle before they branch. What the lanes
 * inside the branch read from each other stays the same. */
#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"

#include <string.h>

/* The anchor that stops.c put before the block's branch, or NULL. */
static const ir_instruction *anchor_of(const ir_function *thread, const ir_block *block) {
    for (int i = block->end - 1; i >= block->first; i--) {
        if (ir_is_one_of(thread->instructions[i].callee, ANCHOR " " PLACED_STOP)) {
            return ir_is(thread->instructions[i].callee, ANCHOR) ? &thread->instructions[i] : NULL;
        }
    }
    return NULL;
}

/* Lanes leave a loop on different trips, and must still meet at a shuffle that follows it. */
static bool loop_ends_between(const ir_function *thread, int64_t first, int64_t last) {
    for (int i = 0; i < thread->instruction_count; i++) {
        const ir_instruction *at = &thread->instructions[i];
        if (ir_is(at->callee, PLACED_STOP) &&
            (stop_kind_of(at) == STOP_LOOP || stop_kind_of(at) == STOP_POLLING_LOOP) &&
            stop_position(at) > first && stop_position(at) < last) {
            return true;
        }
    }
    return false;
}

static bool is_part_of_shuffle(const ir_function *thread, const ir_instruction *at,
                               int64_t anchor) {
    if (ir_is_one_of(at->opcode, "load store")) {
        return ir_is(flow_base_pointer(thread, ir_pointer(at)), "%exchange");
    }
    if (ir_is(at->callee, PLACED_STOP)) {
        return stop_kind_of(at) == STOP_SHUFFLE &&
               !loop_ends_between(thread, anchor, stop_position(at));
    }
    return ir_starts_with(at->callee, "llvm.nvvm.shfl.");
}

/* Just after the last instruction that has to go before the branch; 0 if there is none. */
static int end_of_shuffles(const ir_function *thread, const ir_block *block, int64_t anchor) {
    int end = 0;
    bool shuffles = false;
    for (int i = block->first; i < block->end; i++) {
        const ir_instruction *at = &thread->instructions[i];
        if (is_part_of_shuffle(thread, at, anchor)) {
            shuffles |= ir_is(at->callee, PLACED_STOP);
            end = shuffles && !ir_is(at->opcode, "store") ? i + 1 : end;
        } else if (!flow_is_harmless(at) && !ir_is_one_of(at->callee, "llvm.assume " ANCHOR)) {
            break;
        }
    }
    return end;
}

/* What LLVM has concluded from the branch's condition does not hold before it. */
static void drop_promises(ir_module *module, ir_instruction *at) {
    static const char *const promises[] = {" nuw ",  " nsw ",      " exact ",   " disjoint ",
                                           " nneg ", " inbounds ", " samesign "};
    const char *line = ir_is(at->callee, "llvm.assume") ? "" : at->line;
    for (int p = 0; p < COUNT_OF(promises); p++) {
        line = ir_substitute(module, line, promises[p], " ");
    }
    at->replacement = line;
}

/* The branch moves down into the block, to just after the shuffles. They take its position. */
static void branch_later(ir_module *module, ir_function *thread, const ir_block *from,
                         const ir_block *block, int end) {
    const ir_instruction *anchor = anchor_of(thread, from);
    for (int i = block->first; i < end; i++) {
        ir_instruction *at = &thread->instructions[i];
        drop_promises(module, at);
        if (ir_is(at->callee, PLACED_STOP)) {
            const char *rest = at->arguments;
            ir_take_operand(&rest);
            ir_replace(module, at, "call i32 @" PLACED_STOP "(i32 %lld,%s",
                       (long long)stop_position(anchor), rest);
        }
    }
    const char *label = ir_format(module, "%.*s", IR_PRINT(block->label));
    const char *inside = ir_format(module, "%s.%d", module->prefix, module->temporaries++);
    ir_instruction *branch = &thread->instructions[from->end - 1];
    const char *cursor = branch->operands;
    ir_slice condition = ir_take_operand(&cursor);
    bool first = &thread->blocks[from->successors[0]] == block;
    const char *other =
        ir_format(module, "%.*s", IR_PRINT(thread->blocks[from->successors[first]].label));
    ir_insert(module, &thread->instructions[end],
              ir_format(module, "%s\n  br %.*s, label %%%s, label %%%s\n%s:",
                        anchor->line + strspn(anchor->line, " "), IR_PRINT(condition),
                        first ? inside : other, first ? other : inside, inside));
    ir_replace(module, branch, "br label %%%s", label);
    flow_rename_source(module, thread, block, inside);
    flow_rename_source(module, thread, from, label);
}

ingot_status pass_lift_shuffles(ir_module *module, ir_function *thread, bool *changed) {
    const bool *divergent = NULL;
    *changed = false;
    for (int b = 0; b < thread->block_count; b++) {
        const ir_block *from = &thread->blocks[b];
        if (from->successor_count != 2 || !anchor_of(thread, from) ||
            !ir_is(thread->instructions[from->end - 1].opcode, "br")) {
            continue;
        }
        divergent = divergent ? divergent : flow_divergence(module, thread, LANE_PARAMETERS);
        if (!divergent) {
            return FAIL_NO_MEMORY("a kernel's code");
        }
        for (int s = 0; divergent[from->end - 1] && s < 2; s++) {
            const ir_block *block = &thread->blocks[from->successors[s]];
            int end = block->predecessor_count == 1
                          ? end_of_shuffles(thread, block, stop_position(anchor_of(thread, from)))
                          : 0;
            /* A block is changed once in a round. */
            if (end > 0 && !thread->instructions[from->first].replacement &&
                !thread->instructions[block->end - 1].replacement) {
                branch_later(module, thread, from, block, end);
                *changed = true;
                break;
            }
        }
    }
    for (int i = 0; !*changed && i < thread->instruction_count; i++) {
        if (ir_is(thread->instructions[i].callee, ANCHOR)) {
            thread->instructions[i].replacement = "";
        }
    }
    return INGOT_OK;
}
