/* Quicker loads and stores: wide copies, and pointers whose kind of memory is known. */
#include "base/status.h"
#include "compiler/codegen/alignment.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"

#include <string.h>

static void widen_copy(ir_module *module, ir_instruction *copy) {
    enum { LARGEST = 128 };
    const char *cursor = copy->arguments;
    ir_slice to = alignment_at_least(ir_take_operand(&cursor), 16);
    ir_slice from = alignment_at_least(ir_take_operand(&cursor), 16);
    int64_t bytes = 0;
    if (to.length == 0 || from.length == 0 || !ir_integer(ir_argument(copy, 2), &bytes) ||
        bytes % 16 != 0 || bytes > LARGEST || !ir_is(ir_argument(copy, 3), "false")) {
        return;
    }
    const char *values[LARGEST / 16] = {0};
    for (int i = 0; i < bytes / 16; i++) {
        const char *address =
            ir_compute(module, copy, "getelementptr i8, ptr%.*s, i64 %d", IR_PRINT(from), 16 * i);
        values[i] = ir_compute(module, copy, "load <4 x i32>, ptr %s, align 16", address);
    }
    for (int i = 0; i < bytes / 16; i++) {
        const char *address =
            ir_compute(module, copy, "getelementptr i8, ptr%.*s, i64 %d", IR_PRINT(to), 16 * i);
        ir_insert(module, copy,
                  ir_format(module, "store <4 x i32> %s, ptr %s, align 16", values[i], address));
    }
    copy->replacement = "";
}

void pass_widen_copies(ir_module *module) {
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        for (int i = 0; i < function->instruction_count; i++) {
            if (ir_is(function->instructions[i].callee, "llvm.memcpy.p0.p0.i64")) {
                widen_copy(module, &function->instructions[i]);
            }
        }
    }
}

static bool is_constant(const ir_function *function, const bool *constant, ir_slice value) {
    int definition = ir_definition(function, value);
    return definition >= 0 && constant[definition];
}

/* Whether the instruction gives a pointer into constant memory, if those marked so far do. */
static bool stays_constant(const ir_function *function, const bool *constant,
                           const ir_instruction *instruction) {
    const char *cursor = instruction->operands;
    if (ir_is(instruction->opcode, "getelementptr")) {
        return is_constant(function, constant, ir_pointer(instruction));
    }
    if (ir_is(instruction->opcode, "select")) {
        ir_take_operand(&cursor);
        bool first = is_constant(function, constant, ir_last_word(ir_take_operand(&cursor)));
        return first && is_constant(function, constant, ir_last_word(ir_take_operand(&cursor)));
    }
    if (ir_is(instruction->opcode, "phi") && ir_is(ir_take_word(&cursor), "ptr")) {
        for (ir_slice pair = ir_take_operand(&cursor); ir_starts_with(pair, "[");
             pair = ir_take_operand(&cursor)) {
            const char *inside = pair.begin + 1;
            if (!is_constant(function, constant, ir_take_operand(&inside))) {
                return false;
            }
        }
        return true;
    }
    return ir_is(instruction->callee, "__ingot_constant");
}

/* Starting from the guess that everything is constant lets a pointer that steps through a loop
 * stay so. */
static void find_constant_pointers(const ir_function *function, bool *constant) {
    memset(constant, true, (size_t)function->instruction_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < function->instruction_count; i++) {
            if (constant[i] && !stays_constant(function, constant, &function->instructions[i])) {
                constant[i] = false;
                changed = true;
            }
        }
    }
}

static bool is_plain_load(const ir_instruction *instruction) {
    const char *cursor = instruction->operands;
    return ir_is(instruction->opcode, "load") && !strstr(cursor, "!invariant.load") &&
           !ir_is_one_of(ir_take_word(&cursor), "atomic volatile");
}

ingot_status pass_mark_constant_loads(ir_module *module) {
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        bool *constant = ir_allocate(module, function->instruction_count, sizeof(bool));
        if (!constant) {
            return FAIL_NO_MEMORY("a kernel's code");
        }
        find_constant_pointers(function, constant);
        for (int i = 0; i < function->instruction_count; i++) {
            ir_instruction *at = &function->instructions[i];
            if (is_plain_load(at) && is_constant(function, constant, ir_pointer(at))) {
                at->line = ir_format(module, "%s, !invariant.load !{}", at->line);
            } else if (ir_is(at->callee, "__ingot_constant")) {
                marker_pass_through(module, at);
            }
        }
    }
    return INGOT_OK;
}

#define POINTER_LOAD " = load ptr, "

static bool reads_device_pointer(const ir_function *thread, const ir_instruction *at) {
    if (!strstr(at->line, POINTER_LOAD)) {
        return false;
    }
    int base = ir_definition(thread, flow_base_pointer(thread, ir_pointer(at)));
    if (base < 0) {
        return false;
    }
    const ir_instruction *source = &thread->instructions[base];
    return ir_is(source->callee, "__ingot_constant") ||
           strstr(source->line, "= addrspacecast ptr addrspace(1) ") ||
           reads_device_pointer(thread, source);
}

void pass_mark_device_pointers(ir_module *module, ir_function *thread) {
    for (int i = 0; i < thread->instruction_count; i++) {
        ir_instruction *at = &thread->instructions[i];
        if (reads_device_pointer(thread, at)) {
            const char *rest = strstr(at->line, POINTER_LOAD) + strlen(POINTER_LOAD);
            const char *pointer = ir_compute(module, at, "load ptr addrspace(1), %s", rest);
            ir_replace(module, at, "addrspacecast ptr addrspace(1) %s to ptr", pointer);
        }
    }
}
