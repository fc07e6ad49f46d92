/* Giving threadgroup variables their places. */
#include "base/integer.h"
#include "base/status.h"
#include "compiler/codegen/passes.h"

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
