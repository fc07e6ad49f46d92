/* The language forbids such vectors, but Apple's GPUs take them, and real kernels store rows of any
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

typedef struct vector_store {
    int count;
    ir_slice type;
    int component_bytes;
    ir_slice base;
    long offset;
    const char *components;
} vector_store;

/* As in `st.global.v4.f32 [%rd8+16], {%f1, %f2, %f3, %f4};`. */
static bool read_store(const char *line, vector_store *store) {
    static const char start[] = "\tst.global.v";
    if (strncmp(line, start, strlen(start)) != 0) {
        return false;
    }
    char *rest = NULL;
    store->count = (int)strtol(line + strlen(start), &rest, 10);
    store->type = ir_between(rest, rest + strcspn(rest, " \t\n"));
    const char *address = rest + strcspn(rest, "[\n");
    store->components = address + strcspn(address, "{\n");
    if (store->type.length < 3 || strncmp(address, "[%", 2) != 0 || *store->components != '{') {
        return false;
    }
    store->component_bytes = (int)strtol(store->type.begin + strlen(".f"), NULL, 10) / 8;
    store->base = ir_between(address + 1, address + strcspn(address, "+]"));
    store->offset = *ir_end(store->base) == '+' ? strtol(ir_end(store->base) + 1, NULL, 10) : 0;
    return true;
}

static void add_guarded_store(const vector_store *store, ir_slice line, text *out) {
    text_format(out,
                "\t{\n\t.reg .b32 low;\n\t.reg .pred whole;\n"
                "\tcvt.u32.u64 low, %.*s;\n\tand.b32 low, low, %d;\n"
                "\tsetp.eq.u32 whole, low, %ld;\n\t@whole %.*s",
                IR_PRINT(store->base), (store->count * store->component_bytes) - 1,
                -store->offset & ((store->count * store->component_bytes) - 1), IR_PRINT(line));
    const char *component = store->components + 1;
    for (long i = 0; i < store->count; i++) {
        int length = (int)strcspn(component, ",}");
        text_format(out, "\t@!whole st.global%.*s [%.*s+%ld], %.*s;\n", IR_PRINT(store->type),
                    IR_PRINT(store->base), store->offset + (i * store->component_bytes), length,
                    component);
        component += length + 1;
    }
    text_add(out, "\t}\n");
}

void alignment_guard_stores(const char *ptx, text *out) {
    while (*ptx) {
        size_t length = strcspn(ptx, "\n");
        length += ptx[length] == '\n';
        vector_store store;
        if (read_store(ptx, &store)) {
            add_guarded_store(&store, ir_between(ptx, ptx + length), out);
        } else {
            text_append(out, ptx, length);
        }
        ptx += length;
    }
}
