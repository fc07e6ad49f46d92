/* The language forbids such vectors, but Apple's GPUs take them, and real kernels move rows of any
 * length through a `float4` pointer. */
#include "compiler/codegen/alignment.h"

#include <stdlib.h>
#include <string.h>

void alignment_forget(ir_module *module, ir_function *function) {
    for (int i = 0; i < function->instruction_count; i++) {
        ir_instruction *at = &function->instructions[i];
        if (!ir_is_one_of(at->opcode, "load store") && !ir_starts_with(at->callee, "llvm.mem")) {
            continue;
        }
        const char *line = ir_substitute(module, at->line, " align 16", " align 8");
        line = ir_substitute(module, line, " align 32", " align 8");
        if (line != at->line) {
            ir_reparse(at, line);
        }
    }
}

ir_slice alignment_at_least(ir_slice argument, int64_t least) {
    const char *cursor = argument.begin;
    int64_t alignment = 0;
    if (ir_is(ir_take_word(&cursor), "ptr") && ir_is(ir_take_word(&cursor), "align") &&
        ir_integer(ir_take_word(&cursor), &alignment) && alignment >= least) {
        return ir_between(cursor, ir_end(argument));
    }
    return ir_slice_of("");
}

/* Any struct of four bytes passes for a pair. One that is then used gets its own type back. */
static void mark_pair(ir_module *module, ir_instruction *copy) {
    const char *cursor = copy->arguments;
    ir_slice to = alignment_at_least(ir_take_operand(&cursor), 4);
    ir_slice from = alignment_at_least(ir_take_operand(&cursor), 4);
    if (to.length && from.length && ir_is(ir_argument(copy, 2), "4") &&
        ir_is(ir_argument(copy, 3), "false")) {
        const char *pair =
            ir_compute(module, copy, "load <2 x half>, ptr%.*s, align 4", IR_PRINT(from));
        ir_replace(module, copy, "store <2 x half> %s, ptr%.*s, align 4", pair, IR_PRINT(to));
    }
}

void alignment_mark_pairs(ir_module *module) {
    for (int f = 0; f < module->function_count; f++) {
        ir_function *function = &module->functions[f];
        for (int i = 0; i < function->instruction_count; i++) {
            if (ir_is(function->instructions[i].callee, "llvm.memcpy.p0.p0.i64")) {
                mark_pair(module, &function->instructions[i]);
            }
        }
    }
}

typedef struct vector_access {
    bool loads;
    ir_slice operation; /* such as ld.global.nc */
    long count;
    ir_slice type;
    long component_bytes;
    ir_slice base;
    long offset;
    const char *components;
} vector_access;

static const char *find_in(ir_slice line, const char *word) {
    return memmem(line.begin, (size_t)line.length, word, strlen(word));
}

/* As in `st.global.v4.f32 [%rd8+16], {%f1, %f2, %f3, %f4};`. */
static bool read_access(ir_slice line, vector_access *access) {
    access->loads = ir_starts_with(line, "\tld.global.");
    if (!access->loads && !ir_starts_with(line, "\tst.global.")) {
        return false;
    }
    const char *vector = find_in(line, ".v");
    const char *address = find_in(line, "[%");
    access->components = find_in(line, "{");
    if (!vector || !address || !access->components) {
        return false;
    }
    char *rest = NULL;
    access->operation = ir_between(line.begin + 1, vector);
    access->count = strtol(vector + strlen(".v"), &rest, 10);
    access->type = ir_between(rest, rest + strcspn(rest, " \t"));
    access->component_bytes = strtol(rest + strlen(".f"), NULL, 10) / 8;
    access->base = ir_between(address + 1, address + strcspn(address, "+]"));
    access->offset = *ir_end(access->base) == '+' ? strtol(ir_end(access->base) + 1, NULL, 10) : 0;
    return access->count > 0 && access->component_bytes > 0;
}

static void add_guarded(const vector_access *access, ir_slice line, text *out) {
    long mask = (access->count * access->component_bytes) - 1;
    text_format(out,
                "\t{\n\t.reg .b32 low;\n\t.reg .pred whole;\n"
                "\tcvt.u32.u64 low, %.*s;\n\tand.b32 low, low, %ld;\n"
                "\tsetp.eq.u32 whole, low, %ld;\n\t@whole %.*s",
                IR_PRINT(access->base), mask, -access->offset & mask, IR_PRINT(line));
    const char *component = access->components + 1;
    for (long i = 0; i < access->count; i++) {
        ir_slice value = ir_between(component, component + strcspn(component, ",}"));
        long offset = access->offset + (i * access->component_bytes);
        text_format(out, "\t@!whole %.*s%.*s ", IR_PRINT(access->operation),
                    IR_PRINT(access->type));
        if (access->loads) {
            text_format(out, "%.*s, [%.*s+%ld];\n", IR_PRINT(value), IR_PRINT(access->base),
                        offset);
        } else {
            text_format(out, "[%.*s+%ld], %.*s;\n", IR_PRINT(access->base), offset,
                        IR_PRINT(value));
        }
        component = ir_end(value) + 1;
    }
    text_add(out, "\t}\n");
}

/* LLVM copies a vector of 8 bytes as one integer; loads of constants are not such copies. It moves
 * a pair of halves as a word of no type, which tells only while other words have one. Returns the
 * bits of each half of such an access, or 0. */
static int bits_of_halves(ir_slice line, bool has_types) {
    const char *cursor = line.begin + 1;
    ir_slice operation = ir_between(cursor, cursor + strcspn(cursor, " \t\n"));
    if (!find_in(line, "[%")) {
        return 0;
    }
    if (ir_is_one_of(operation, "ld.global.u64 ld.global.b64 st.global.u64 st.global.b64")) {
        return 32;
    }
    return has_types && ir_is_one_of(operation, "ld.global.b32 st.global.b32") ? 16 : 0;
}

/* Spells it as a vector of its two halves, and guards that. */
static void add_as_halves(ir_slice line, int bits, text *out) {
    const char *open = find_in(line, "[");
    ir_slice address = ir_between(open, open + strcspn(open, "]") + 1);
    bool loads = ir_starts_with(line, "\tld");
    const char *start = loads ? find_in(line, "%") : ir_end(address) + 1;
    ir_slice value = ir_between(start, start + strcspn(start, ",;"));
    text pair = {0};
    text_format(&pair,
                loads ? "\tld.global.v2.b%d {first, second}, %.*s;\n"
                      : "\tst.global.v2.b%d %.*s, {first, second};\n",
                bits, IR_PRINT(address));
    text_format(out, "\t{\n\t.reg .b%d first, second;\n", bits);
    if (!loads) {
        text_format(out, "\tmov.b%d {first, second}, %.*s;\n", 2 * bits, IR_PRINT(value));
    }
    alignment_guard(text_string(&pair), out);
    if (loads) {
        text_format(out, "\tmov.b%d %.*s, {first, second};\n", 2 * bits, IR_PRINT(value));
    }
    text_add(out, "\t}\n");
    out->failed |= pair.failed;
    text_free(&pair);
}

void alignment_guard(const char *ptx, text *out) {
    bool has_types = strstr(ptx, "\tld.param.u") != NULL;
    while (*ptx) {
        const char *end = ptx + strcspn(ptx, "\n");
        ir_slice line = ir_between(ptx, *end ? end + 1 : end);
        vector_access access;
        if (read_access(line, &access)) {
            add_guarded(&access, line, out);
        } else if (bits_of_halves(line, has_types) > 0) {
            add_as_halves(line, bits_of_halves(line, has_types), out);
        } else {
            text_append(out, line.begin, (size_t)line.length);
        }
        ptx = ir_end(line);
    }
}
