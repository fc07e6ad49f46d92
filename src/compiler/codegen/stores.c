/* Cheaper stores on the CPU. */
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"
#include "compiler/codegen/types.h"

#include <stdlib.h>
#include <string.h>

/* Being volatile keeps the vectoriser from running threads' updates side by side. */
static void unlock_update(ir_module *module, const ir_function *thread, ir_instruction *at) {
    const char *cursor = at->operands;
    ir_slice operation = ir_take_type(&cursor);
    ir_slice pointer = ir_last_word(ir_take_operand(&cursor));
    ir_slice type = ir_take_word(&cursor);
    ir_slice operand = ir_take_word(&cursor);
    if (!ir_is_one_of(operation, "add sub and or xor fadd") ||
        !ir_is(flow_base_pointer(thread, pointer), "%context")) {
        return;
    }
    const char *old =
        ir_compute(module, at, "load volatile %.*s, ptr %.*s", IR_PRINT(type), IR_PRINT(pointer));
    const char *fresh = ir_compute(module, at, "%.*s %.*s %s, %.*s", IR_PRINT(operation),
                                   IR_PRINT(type), old, IR_PRINT(operand));
    ir_insert(module, at,
              ir_format(module, "store volatile %.*s %s, ptr %.*s", IR_PRINT(type), fresh,
                        IR_PRINT(pointer)));
    ir_replace(module, at, "bitcast %.*s %s to %.*s", IR_PRINT(type), old, IR_PRINT(type));
}

void pass_unlock_group_atomics(ir_module *module, ir_function *thread) {
    for (int i = 0; i < thread->instruction_count; i++) {
        if (ir_is(thread->instructions[i].opcode, "atomicrmw")) {
            unlock_update(module, thread, &thread->instructions[i]);
        }
    }
}

/* AMD's have AVX-512's own masks from Zen 4 on. */
bool masked_stores_are_slow(const ir_module *module) {
    for (int i = 0; i < module->line_count; i++) {
        if (strstr(module->lines[i], "\"target-cpu\"=\"znver")) {
            return !strstr(module->lines[i], "+avx512f");
        }
    }
    return false;
}

/* Returns the label of the block in which the code goes on. */
static const char *branch_on_mask(ir_module *module, ir_instruction *store) {
    const char *cursor = store->arguments;
    ir_slice value = ir_take_operand(&cursor);
    ir_slice pointer = ir_last_word(ir_take_operand(&cursor));
    ir_slice mask = ir_take_operand(&cursor);
    mask = ir_starts_with(mask, "<") ? mask : ir_take_operand(&cursor);
    long lanes = strtol(mask.begin + 1, NULL, 10);
    const char *bits = ir_compute(module, store, "bitcast %.*s to i%ld", IR_PRINT(mask), lanes);
    const char *full = ir_compute(module, store, "icmp eq i%ld %s, -1", lanes, bits);
    const char *empty = ir_compute(module, store, "icmp eq i%ld %s, 0", lanes, bits);
    const char *name = bits + (*bits != '\0');
    const char *next = ir_format(module, "%s.next", name);
    store->replacement = ir_format(module,
                                   "  br i1 %s, label %s.full, label %s.other\n"
                                   "%s.full:\n  store %.*s, ptr %.*s, align 1\n  br label %%%s\n"
                                   "%s.other:\n  br i1 %s, label %%%s, label %s.some\n"
                                   "%s.some:\n%s\n  br label %%%s\n%s:",
                                   full, bits, bits, name, IR_PRINT(value), IR_PRINT(pointer), next,
                                   name, empty, next, bits, name, store->line, next, next);
    return next;
}

void pass_avoid_masked_stores(ir_module *module) {
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        for (int b = 0; b < function->block_count; b++) {
            const ir_block *block = &function->blocks[b];
            const char *label = NULL;
            for (int i = block->first; block->label.length && i < block->end; i++) {
                if (ir_starts_with(function->instructions[i].callee, "llvm.masked.store.")) {
                    label = branch_on_mask(module, &function->instructions[i]);
                }
            }
            if (label) {
                flow_rename_source(module, function, block, label);
            }
        }
    }
}
