/* Threadgroup variables, constant memory, textures and copies. */
#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/alignment.h"
#include "compiler/codegen/flow.h"
#include "compiler/codegen/passes.h"
#include "compiler/kernel_abi.h"

#include <string.h>

typedef struct variable {
    ir_instruction *marker;
    int64_t offset;
    int64_t bytes;
    int64_t alignment;
} variable;

/* Returns the bytes that they take. */
static int64_t lay_out_variables(const ir_module *module, text *list) {
    int64_t used = 0;
    for (int f = 0; f < module->function_count; f++) {
        const ir_function *function = &module->functions[f];
        for (int i = 0; i < function->instruction_count; i++) {
            variable found = {.marker = &function->instructions[i], .alignment = 1};
            if (ir_is(found.marker->callee, "__ingot_threadgroup_variable")) {
                ir_integer(ir_argument(found.marker, 1), &found.bytes);
                ir_integer(ir_argument(found.marker, 2), &found.alignment);
                found.offset = round_up(used, max_i64(found.alignment, 1));
                used = found.offset + min_i64(found.bytes, INT32_MAX);
                text_append(list, &found, sizeof found);
            }
        }
    }
    return used;
}

/* So that LLVM knows that they do not overlap. */
static void place_apart(ir_module *module, const variable *each, size_t count) {
    for (size_t i = 0; i < count; i++) {
        text_format(
            &module->additions,
            "@__ingot_shared_%zu = internal addrspace(3) global [%lld x i8] undef, align %lld\n", i,
            (long long)each[i].bytes, (long long)each[i].alignment);
        ir_replace(module, each[i].marker,
                   "addrspacecast ptr addrspace(3) @__ingot_shared_%zu to ptr", i);
    }
}

/* An empty `base` stands for the one that the marker is given. */
static void place_together(ir_module *module, const variable *each, size_t count, ir_slice base) {
    for (size_t i = 0; i < count; i++) {
        ir_slice start = base.length ? base : ir_argument(each[i].marker, 0);
        ir_replace(module, each[i].marker, "getelementptr inbounds i8, ptr %.*s, i64 %lld",
                   IR_PRINT(start), (long long)each[i].offset);
    }
}

static void place_in_dynamic_memory(ir_module *module, const variable *each, size_t count) {
    int64_t alignment = 16;
    for (size_t i = 0; i < count; i++) {
        alignment = max_i64(alignment, each[i].alignment);
    }
    text_format(&module->additions,
                "@__ingot_variables = external addrspace(3) global [0 x i8], align %lld\n",
                (long long)alignment);
    place_together(module, each, count,
                   ir_slice_of("addrspacecast (ptr addrspace(3) @__ingot_variables to ptr)"));
}

ingot_status pass_place_threadgroup_variables(ir_module *module, target_kind target,
                                              int64_t *bytes) {
    text list = {0};
    int64_t used = lay_out_variables(module, &list);
    const variable *each = (const variable *)list.data;
    size_t count = list.length / sizeof *each;
    if (target == TARGET_CPU) {
        place_together(module, each, count, ir_slice_of(""));
    } else if (used > INGOT_ABI_THREADGROUP_BYTES) {
        place_in_dynamic_memory(module, each, count);
    } else {
        place_apart(module, each, count);
    }
    module->failed |= list.failed;
    text_free(&list);
    *bytes = round_up(used, 16);
    if (used > INGOT_ABI_MOST_VARIABLE_BYTES) {
        return FAIL(INGOT_ERROR_LIMIT,
                    "its threadgroup variables take %lld bytes, and the limit is %d",
                    (long long)used, INGOT_ABI_MOST_VARIABLE_BYTES);
    }
    return INGOT_OK;
}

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
