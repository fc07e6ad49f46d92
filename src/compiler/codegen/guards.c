/* The edits to finished PTX by which a misaligned vector is moved a component at a time. */
#include "compiler/codegen/alignment.h"

#include <stdlib.h>
#include <string.h>

typedef struct vector_access {
    ir_slice line;
    bool loads;
    ir_slice operation; /* such as ld.global.nc */
    long count;
    ir_slice type;
    long component_bytes;
    ir_slice base;
    long offset;
    const char *components;
} vector_access;

/* As in `st.global.v4.f32 [%rd8+16], {%f1, %f2, %f3, %f4};`. */
static bool read_access(ir_slice line, vector_access *access) {
    access->line = line;
    access->loads = ir_starts_with(line, "\tld.global.");
    if (!access->loads && !ir_starts_with(line, "\tst.global.")) {
        return false;
    }
    const char *vector = ir_search(line, ".v");
    const char *address = ir_search(line, "[%");
    access->components = ir_search(line, "{");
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

static ir_slice line_at(const char *start) {
    const char *end = start + strcspn(start, "\n");
    return ir_between(start, *end ? end + 1 : end);
}

/* Without its types; empty for a line that is no instruction. */
static ir_slice operation_of(ir_slice line) {
    const char *start = line.begin + 1;
    return line.begin[0] == '\t' ? ir_between(start, start + strcspn(start, ".\n"))
                                 : ir_slice_of("");
}

/* The first `name` that is not the start of a longer register's name, or NULL. */
static const char *find_register(ir_slice code, ir_slice name) {
    for (;;) {
        const char *found =
            memmem(code.begin, (size_t)code.length, name.begin, (size_t)name.length);
        if (!found || found[name.length] < '0' || found[name.length] > '9') {
            return found;
        }
        code = ir_between(found + name.length, ir_end(code));
    }
}

static ir_slice take_component(const char **cursor) {
    const char *start = *cursor + strspn(*cursor, "{, ");
    *cursor = start + strcspn(start, ",}");
    return ir_between(start, *cursor);
}

/* Leaves `whole` true if it was, and the access is aligned. */
static void add_test(const vector_access *access, bool is_first, text *out) {
    long mask = (access->count * access->component_bytes) - 1;
    text_format(out,
                "\tcvt.u32.u64 low, %.*s;\n\tand.b32 low, low, %ld;\n"
                "\tsetp.eq%s.u32 whole, low, %ld%s;\n",
                IR_PRINT(access->base), mask, is_first ? "" : ".and", -access->offset & mask,
                is_first ? "" : ", whole");
}

static void add_components(const vector_access *access, const char *guard, text *out) {
    const char *cursor = access->components;
    for (long i = 0; i < access->count; i++) {
        ir_slice value = take_component(&cursor);
        long offset = access->offset + (i * access->component_bytes);
        text_format(out, "\t%s%.*s%.*s ", guard, IR_PRINT(access->operation),
                    IR_PRINT(access->type));
        if (access->loads) {
            text_format(out, "%.*s, [%.*s+%ld];\n", IR_PRINT(value), IR_PRINT(access->base),
                        offset);
        } else {
            text_format(out, "[%.*s+%ld], %.*s;\n", IR_PRINT(access->base), offset,
                        IR_PRINT(value));
        }
    }
}

#define OPEN_GUARD "\t{\n\t.reg .b32 low;\n\t.reg .pred whole;\n"

/* The components come first, or they would wait for the vector even when they are skipped. */
static void add_guarded(const vector_access *access, text *out) {
    text_add(out, OPEN_GUARD);
    add_test(access, true, out);
    add_components(access, "@!whole ", out);
    text_format(out, "\t@whole %.*s\t}\n", IR_PRINT(access->line));
}

/* Loads with only arithmetic of addresses between them, as those of a tile are. Skipped loads still
 * take their turns, so a long run of them has one branch instead. */
enum { SHORTEST_RUN = 4, LONGEST_RUN = 16 };

typedef struct load_run {
    vector_access loads[LONGEST_RUN];
    int count;
} load_run;

static bool may_come_before(const load_run *run, ir_slice line, bool is_load) {
    const char *result = ir_search(line, "%");
    for (int n = 0; n < run->count; n++) {
        const char *cursor = run->loads[n].components;
        for (long i = 0; i < run->loads[n].count; i++) {
            if (find_register(line, take_component(&cursor))) {
                return false;
            }
        }
        const char *base = find_register(line, run->loads[n].base);
        if (base && (is_load ? base < ir_search(line, "[") : base == result)) {
            return false;
        }
    }
    return true;
}

static void find_run(ir_slice line, load_run *run) {
    for (run->count = 0; line.length > 0 && run->count < LONGEST_RUN;
         line = line_at(ir_end(line))) {
        vector_access access;
        bool is_load = read_access(line, &access) && access.loads;
        bool is_arithmetic = ir_is_one_of(operation_of(line), "add sub mul mad shl shr and or cvt");
        if ((!is_load && !is_arithmetic) || !may_come_before(run, line, is_load)) {
            return;
        }
        if (is_load) {
            run->loads[run->count++] = access;
        }
    }
}

/* Returns where the text goes on. */
static const char *add_run(const load_run *run, text *out) {
    for (int n = 1; n < run->count; n++) {
        ir_slice arithmetic = ir_between(ir_end(run->loads[n - 1].line), run->loads[n].line.begin);
        text_append(out, arithmetic.begin, (size_t)arithmetic.length);
    }
    text_add(out, OPEN_GUARD);
    for (int n = 0; n < run->count; n++) {
        add_test(&run->loads[n], n == 0, out);
    }
    text_add(out, "\t@whole bra vectors;\ncomponents:\n");
    for (int n = 0; n < run->count; n++) {
        add_components(&run->loads[n], "", out);
    }
    /* This loop is never taken. It keeps ptxas from turning the branch back into predicates. */
    text_format(out, "\tsetp.eq.u64 whole, %.*s, -1;\n\t@whole bra components;\n",
                IR_PRINT(run->loads[0].base));
    text_add(out, "\tbra loaded;\nvectors:\n");
    for (int n = 0; n < run->count; n++) {
        text_append(out, run->loads[n].line.begin, (size_t)run->loads[n].line.length);
    }
    text_add(out, "loaded:\n\t}\n");
    return ir_end(run->loads[run->count - 1].line);
}

static ir_slice value_of(ir_slice line) {
    bool loads = ir_starts_with(line, "\tld");
    const char *start = loads ? ir_search(line, "%") : ir_search(line, "]") + strlen("], ");
    return ir_between(start, start + strcspn(start, ",;"));
}

/* Whether the register is only loaded, stored, chosen or moved whole. */
static bool is_only_copied(ir_slice ptx, ir_slice value) {
    for (const char *use = find_register(ptx, value); use;
         use = find_register(ir_between(use + 1, ir_end(ptx)), value)) {
        const char *start = use;
        while (start > ptx.begin && start[-1] != '\n') {
            start--;
        }
        ir_slice line = line_at(start);
        if (!ir_is_one_of(operation_of(line), "ld st selp mov") ||
            (ir_is(operation_of(line), "mov") && ir_search(line, "{"))) {
            return false;
        }
    }
    return true;
}

/* LLVM copies a vector of 8 bytes as one integer; loads of constants are not such copies. It moves
 * a pair of halves as a word of no type, which tells only while other words have one. A guard on
 * those that are computed with would halve the speed of a dot product. Returns the bits in each
 * half of an access that is to be guarded, or 0. */
static int bits_of_halves(ir_slice ptx, ir_slice line) {
    const char *cursor = line.begin + 1;
    ir_slice operation = ir_between(cursor, cursor + strcspn(cursor, " \t\n"));
    if (!ir_search(line, "[%")) {
        return 0;
    }
    if (ir_is_one_of(operation, "ld.global.u64 ld.global.b64 st.global.u64 st.global.b64")) {
        return 32;
    }
    bool is_pair =
        ir_is_one_of(operation, "ld.global.b32 st.global.b32") && ir_search(ptx, "\tld.param.u");
    return is_pair && is_only_copied(ptx, value_of(line)) ? 16 : 0;
}

/* Spells it as a vector of its two halves, and guards that. */
static void add_as_halves(ir_slice line, int bits, text *out) {
    const char *open = ir_search(line, "[");
    ir_slice address = ir_between(open, open + strcspn(open, "]") + 1);
    bool loads = ir_starts_with(line, "\tld");
    ir_slice value = value_of(line);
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
    ir_slice whole = ir_slice_of(ptx);
    while (*ptx) {
        ir_slice line = line_at(ptx);
        vector_access access;
        load_run run;
        run.count = 0;
        bool is_vector = read_access(line, &access);
        int bits = is_vector ? 0 : bits_of_halves(whole, line);
        if (is_vector) {
            find_run(line, &run);
        }
        ptx = ir_end(line);
        if (run.count >= SHORTEST_RUN) {
            ptx = add_run(&run, out);
        } else if (is_vector) {
            add_guarded(&access, out);
        } else if (bits > 0) {
            add_as_halves(line, bits, out);
        } else {
            text_append(out, line.begin, (size_t)line.length);
        }
    }
}
