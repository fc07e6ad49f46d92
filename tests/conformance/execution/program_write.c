#include "program.h"

#include <stdio.h>

typedef struct writer {
    char *source;
    int length;
    int loops;
} writer;

__attribute__((format(printf, 2, 3))) static void put(writer *self, const char *format, ...) {
    va_list values;
    va_start(values, format);
    self->length += vsnprintf(self->source + self->length, (size_t)(SOURCE_CAPACITY - self->length),
                              format, values);
    va_end(values);
    assert_true(self->length < SOURCE_CAPACITY);
}

/* A number from 0 to 15. */
static void put_choice(writer *self, const statement *at) {
    static const char *const deciders[] = {"1u", "t.seed", "t.u", "t.simdgroup", "t.row", "t.h"};
    put(self, "((%s + 1) * %uu >> 28)", deciders[at->decider], at->salt);
}

static void put_block(writer *self, const statement *at);

static void put_loop(writer *self, const statement *at) {
    int n = self->loops++;
    put(self, "uint trips%d = 1 + ", n);
    put_choice(self, at);
    put(self, " %% 3, i%d = 0;\n", n);
    if (at->form == LOOP_FOR) {
        put(self, "for (; i%d < trips%d; i%d++) {\n", n, n, n);
    } else if (at->form == LOOP_WHILE) {
        put(self, "while (i%d++ < trips%d) {\n", n, n);
    } else if (at->form == LOOP_DO) {
        put(self, "do {\n");
    } else {
        put(self, "while (true) {\nif (i%d++ == trips%d) { t.u += simd_sum(1u); break; }\n", n, n);
    }
    put_block(self, at->body);
    if (at->form == LOOP_DO) {
        put(self, "} while (++i%d < trips%d);\n", n, n);
    } else {
        put(self, "}\n");
    }
}

static void put_branch(writer *self, const statement *at) {
    static const char *const jumps[] = {[STATEMENT_IF] = "",
                                        [STATEMENT_BREAK] = "break;",
                                        [STATEMENT_CONTINUE] = "continue;",
                                        [STATEMENT_RETURN] = "return;"};
    put(self, "if (");
    put_choice(self, at);
    put(self, " < %d) {\n", at->kind == STATEMENT_IF ? 8 : at->kind == STATEMENT_RETURN ? 1 : 4);
    put_block(self, at->body);
    put(self, "%s} else {\n", jumps[at->kind]);
    put_block(self, at->otherwise);
    put(self, "}\n");
}

static void put_block(writer *self, const statement *at) {
    static const char *const exchanges[] = {
        "uint(ulong(simd_ballot(t.h >> 31)))", "simd_sum(t.h)", "simd_prefix_exclusive_sum(t.h)",
        "simd_broadcast_first(t.h)", "simd_shuffle(t.h, t.index % 32)"};
    for (; at; at = at->next) {
        if (at->kind == STATEMENT_MIX) {
            put(self, "t.u = t.u * %uu + 1; t.h = (t.h ^ t.u) * %uu;\n", at->salt, at->salt);
        } else if (at->kind == STATEMENT_EXCHANGE) {
            put(self, "t.h = t.h * %uu + %s;\n", at->salt, exchanges[at->form]);
        } else if (at->kind == STATEMENT_BARRIER) {
            put(self, "t.swap_in_group();\n");
        } else if (at->kind == STATEMENT_CALL) {
            put(self, "helper%d(t);\n", at->form);
        } else if (at->kind == STATEMENT_LOOP) {
            put_loop(self, at);
        } else {
            put_branch(self, at);
        }
    }
}

static const char opening[] = "#include <metal_stdlib>\n"
                              "using namespace metal;\n"
                              "struct Thread {\n"
                              "    uint h, u, seed, simdgroup, row, index, count;\n"
                              "    threadgroup uint *board;\n"
                              "    void swap_in_group() {\n"
                              "        board[index] = h;\n"
                              "        threadgroup_barrier(mem_flags::mem_threadgroup);\n"
                              "        h += 2 * board[(index + 33) % count];\n"
                              "        threadgroup_barrier(mem_flags::mem_threadgroup);\n"
                              "    }\n"
                              "};\n";

static const char closing[] =
    "kernel void run(device uint2 *results, constant uint &seed,\n"
    "                uint index [[thread_index_in_threadgroup]],\n"
    "                uint simdgroup [[simdgroup_index_in_threadgroup]],\n"
    "                uint2 at [[thread_position_in_threadgroup]],\n"
    "                uint2 size [[threads_per_threadgroup]]) {\n"
    "    threadgroup uint board[128];\n"
    "    board[index] = 0;\n"
    "    Thread t = {(index + seed) * 2654435761u, seed, seed, simdgroup, at.y, index,\n"
    "                size.x * size.y, board};\n"
    "    body(t);\n"
    "    results[index] = uint2(t.h, t.u);\n"
    "}\n";

void program_write(const random_program *program, char source[SOURCE_CAPACITY]) {
    writer self = {source, 0, 0};
    put(&self, "%s", opening);
    for (int i = 0; i < HELPERS; i++) {
        put(&self, "void helper%d(thread Thread &t) {\n", i);
        put_block(&self, program->helpers[i]);
        put(&self, "}\n");
    }
    put(&self, "void body(thread Thread &t) {\n");
    put_block(&self, program->kernel);
    put(&self, "t.h += uint(ulong(simd_active_threads_mask()));\n}\n%s", closing);
}
