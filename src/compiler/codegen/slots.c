/* Telling the entry point how many slots its launch has, and which of them hold textures. */
#include "compiler/codegen/passes.h"

#include <string.h>

void constant_define(ir_module *module, const char *name, const char *value) {
    for (int i = 0; i < module->line_count; i++) {
        const char *cursor = module->lines[i];
        if (ir_is(ir_take_word(&cursor), name)) {
            module->lines[i] = ir_format(module, "%s = internal constant %s", name, value);
        }
    }
}

void pass_count_slots(ir_module *module, int64_t count) {
    for (int i = 0; i < module->line_count; i++) {
        if (ir_starts_with(ir_slice_of(module->lines[i]), "%\"struct.__ingot::launch_block\" = ")) {
            module->lines[i] = ir_substitute(module, module->lines[i], "[1 x i64]",
                                             ir_format(module, "[%lld x i64]", (long long)count));
        }
    }
}

void pass_rule_out_textures(ir_module *module) {
    for (int i = 0; i < module->line_count; i++) {
        if (strstr(module->lines[i], "@__ingot_list_texture(")) {
            return;
        }
    }
    constant_define(module, "@__ingot_texture_slots", "i64 0");
}

void pass_list_textures(ir_module *module, ir_function *thread) {
    enum { LONGEST_THREAD = 2500 };
    uint64_t slots = 0;
    bool listed = thread->instruction_count <= LONGEST_THREAD;
    for (int i = 0; i < thread->instruction_count; i++) {
        ir_instruction *at = &thread->instructions[i];
        int64_t slot = 0;
        if (ir_is(at->callee, "__ingot_list_texture")) {
            listed &= ir_integer(ir_argument(at, 0), &slot) && slot < 64;
            slots |= (uint64_t)1 << (slot % 64);
            at->replacement = "";
        }
    }
    constant_define(module, "@__ingot_texture_slots",
                    ir_format(module, "i64 %lld", listed ? (long long)slots : 0));
}
