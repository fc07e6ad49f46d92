/* Threadgroup variables, constant memory, textures and copies. */
#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"
#include "compiler/kernel_abi.h"

#include <string.h>

/* On NVIDIA each is a variable of its own, so that LLVM knows that they do not overlap. */
static void place_variable(ir_module *module, ir_instruction *marker, target_kind target,
                           int64_t *used) {
    int64_t bytes = 0;
    int64_t alignment = 1;
    ir_integer(ir_argument(marker, 1), &bytes);
    ir_integer(ir_argument(marker, 2), &alignment);
    int64_t offset = round_up(*used, max_i64(alignment, 1));
    *used = offset + min_i64(bytes, INT32_MAX);
    if (target == TARGET_CPU) {
        ir_slice base = ir_argument(marker, 0);
        ir_replace(module, marker, "getelementptr inbounds i8, ptr %.*s, i64 %lld", IR_PRINT(base),
                   (long long)offset);
        return;
    }
    int number = module->temporaries++;
    text_format(&module->additions,
                "@__ingot_shared_%d = internal addrspace(3) global [%lld x i8] undef, align %lld\n",
                number, (long long)bytes, (long long)alignment);
    ir_replace(module, marker, "addrspacecast ptr addrspace(3) @__ingot_shared_%d to ptr", number);
}

ingot_status pass_place_threadgroup_variables(ir_module *module, target_kind target,
                                              int64_t *bytes) {
    int64_t used = 0;
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        for (int i = 0; !function->dropped && i < function->instruction_count; i++) {
            if (ir_is(function->instructions[i].callee, "__ingot_threadgroup_variable")) {
                place_variable(module, &function->instructions[i], target, &used);
            }
        }
    }
    *bytes = round_up(used, 16);
    if (used > INGOT_ABI_THREADGROUP_BYTES) {
        return FAIL(INGOT_ERROR_LIMIT,
                    "its threadgroup variables take %lld bytes, and the limit is %d",
                    (long long)used, INGOT_ABI_THREADGROUP_BYTES);
    }
    return INGOT_OK;
}

/* An argument such as `ptr align 16 %x`: the pointer if it is so aligned, and otherwise empty. */
static ir_slice aligned_pointer(ir_slice argument) {
    const char *cursor = argument.begin;
    int64_t alignment = 0;
    if (ir_is(ir_take_word(&cursor), "ptr") && ir_is(ir_take_word(&cursor), "align") &&
        ir_integer(ir_take_word(&cursor), &alignment) && alignment >= 16) {
        return ir_between(cursor, ir_end(argument));
    }
    return ir_slice_of("");
}

static void widen_copy(ir_module *module, ir_instruction *copy) {
    enum { LARGEST = 128 };
    const char *cursor = copy->arguments;
    ir_slice to = aligned_pointer(ir_take_operand(&cursor));
    ir_slice from = aligned_pointer(ir_take_operand(&cursor));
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

void constant_define(ir_module *module, const char *name, const char *value) {
    for (int i = 0; i < module->line_count; i++) {
        const char *cursor = module->lines[i];
        if (ir_is(ir_take_word(&cursor), name)) {
            module->lines[i] = ir_format(module, "%s = internal constant %s", name, value);
        }
    }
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
