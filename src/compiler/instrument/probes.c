/* Probes go in before any optimisation, which would merge, move and invent accesses. An access in
 * the library is blamed on the user's line that called it: each of the user's instructions that may
 * lead to a report first notes its site. */
#include "compiler/instrument/instrument.h"

#include "base/status.h"
#include "compiler/codegen/passes.h"
#include "compiler/instrument/line_tables.h"
#include "stdlib/ingot/check/hooks.h"

#include <ctype.h>
#include <string.h>

typedef struct prober {
    ir_module *module;
    site_table *sites;
    line_tables tables;
    ir_function *function;
} prober;

/* Most of what clang loads and stores before optimisation is such a variable. */
static bool is_plainly_local(const ir_function *function, ir_slice pointer) {
    int definition = ir_definition(function, pointer);
    return definition >= 0 && ir_is(function->instructions[definition].opcode, "alloca");
}

/* An operand such as `ptr noundef align 4 %x` or `ptr getelementptr (...)`, from its value on. */
static ir_slice value_of(ir_slice operand) {
    const char *cursor = operand.begin;
    const char *start = cursor;
    for (ir_slice word = ir_take_word(&cursor); word.length && word.begin < ir_end(operand);
         word = ir_take_word(&cursor)) {
        start = word.begin;
        if (ir_is_one_of(word, "getelementptr inttoptr")) {
            break;
        }
    }
    return ir_between(start, ir_end(operand));
}

static int64_t alignment_in(ir_slice part) {
    const char *at = ir_search(part, " align ");
    int64_t alignment = 1;
    if (at) {
        at += strlen(" align ");
        ir_integer(ir_take_word(&at), &alignment);
    }
    return alignment;
}

/* Makes the instruction use the probe's answer for `pointer`, which is a part of its line. Its text
 * moves, so a caller probes its operands from the last to the first, reading each afresh. */
static void probe(prober *self, ir_instruction *at, ir_slice pointer, const char *bytes,
                  int64_t alignment, int how) {
    if (is_plainly_local(self->function, pointer)) {
        return;
    }
    how |= (int)(alignment - 1) << INGOT_CHECK_ALIGNMENT_SHIFT;
    const char *checked =
        ir_compute(self->module, at, "call ptr @__ingot_probe_access(ptr %.*s, i64 %s, i32 %d)",
                   IR_PRINT(pointer), bytes, how);
    ir_reparse(at,
               ir_format(self->module, "%.*s%s%s", IR_PRINT(ir_between(at->line, pointer.begin)),
                         checked, ir_end(pointer)));
}

static const char *size_of(ir_module *module, ir_slice type) {
    if (ir_starts_with(type, "<3 x ")) {
        /* It is padded to four, but only three are touched. */
        return ir_format(module, "ptrtoint (ptr getelementptr (%.*s, ptr null, i32 3) to i64)",
                         type.length - (int)strlen("<3 x >"), type.begin + strlen("<3 x "));
    }
    return ir_format(module, "ptrtoint (ptr getelementptr (%.*s, ptr null, i32 1) to i64)",
                     IR_PRINT(type));
}

static void probe_instruction(prober *self, ir_instruction *at) {
    bool is_load = ir_is(at->opcode, "load");
    bool is_store = ir_is(at->opcode, "store");
    int how = (is_load ? 0 : INGOT_CHECK_WRITE) |
              (is_load || is_store ? 0 : INGOT_CHECK_ATOMIC | INGOT_CHECK_UPDATE);
    const char *cursor = at->operands;
    const char *start = cursor;
    for (ir_slice word = ir_take_word(&cursor); ir_is_one_of(word, "atomic volatile weak");
         word = ir_take_word(&cursor)) {
        how |= ir_is(word, "atomic") ? INGOT_CHECK_ATOMIC : 0;
        start = cursor;
    }
    cursor = ir_is(at->opcode, "atomicrmw") ? cursor : start;
    ir_slice first = ir_take_operand(&cursor);
    ir_slice second = ir_take_operand(&cursor);
    ir_slice address = is_load || is_store ? second : first;
    const char *typed = (is_load || is_store ? first : second).begin;
    if (how & INGOT_CHECK_ATOMIC) {
        /* Its ordering may follow the pointer. */
        const char *end = address.begin;
        ir_take_word(&end);
        address = ir_between(address.begin, ir_end(ir_take_word(&end)));
    }
    probe(self, at, value_of(address), size_of(self->module, ir_take_word(&typed)),
          alignment_in(ir_slice_of(cursor - 1)), how);
}

static void probe_operand(prober *self, ir_instruction *call, int index, const char *bytes,
                          int how) {
    ir_slice operand = ir_operand(call->arguments, index);
    probe(self, call, value_of(operand), bytes, alignment_in(operand), how);
}

static void probe_call(prober *self, ir_instruction *call) {
    if (ir_starts_with(call->callee, "llvm.mem")) {
        const char *bytes = ir_format(self->module, "%.*s", IR_PRINT(ir_argument(call, 2)));
        if (!ir_starts_with(call->callee, "llvm.memset")) {
            probe_operand(self, call, 1, bytes, 0);
        }
        probe_operand(self, call, 0, bytes, INGOT_CHECK_WRITE);
        return;
    }
    for (int i = 0; strstr(call->arguments, "byval(") && ir_operand(call->arguments, i).length;
         i++) {
        ir_slice operand = ir_operand(call->arguments, i);
        const char *type = ir_search(operand, "byval(");
        if (type) {
            type += strlen("byval");
            /* The copy's alignment says nothing of the original's. */
            probe(self, call, value_of(operand),
                  size_of(self->module, ir_between(type + 1, ir_closing(type))), 1, 0);
        }
    }
}

static bool is_access(const ir_instruction *at) {
    return ir_is_one_of(at->opcode, "load store atomicrmw cmpxchg");
}

static bool jumps_back(const ir_function *function, const ir_instruction *at) {
    const ir_block *block = &function->blocks[at->block];
    bool back = false;
    for (int i = 0; at == &function->instructions[block->end - 1] && i < block->successor_count;
         i++) {
        back |= block->successors[i] <= at->block;
    }
    return back;
}

static bool is_return(const char *source) {
    size_t length = strlen("return");
    return strncmp(source, "return", length) == 0 && isspace((unsigned char)source[length]);
}

static void note_site(prober *self, ir_instruction *at, int number) {
    ir_insert(self->module, at,
              ir_format(self->module, "call void @__ingot_probe_site(i32 %d)", number));
}

/* Notes the site of one of the user's instructions, and probes its flow. */
static void locate(prober *self, ir_instruction *at, int *located_line) {
    source_place place = line_tables_place(&self->tables, at);
    bool loops = jumps_back(self->function, at);
    bool calls = ir_is(at->opcode, "call") && !ir_starts_with(at->callee, "llvm.lifetime");
    bool matters = place.line > 0 && (loops || calls || is_access(at));
    site found = matters ? sites_find(self->sites, place.line, place.column) : (site){0};
    if (matters && found.number != IN_LIBRARY) {
        if (place.line != *located_line) {
            ir_insert(self->module, at,
                      ir_format(self->module, "call void asm sideeffect \".loc %d %d\", \"\"()",
                                found.file, found.line));
        }
        *located_line = calls ? 0 : place.line;
        if (!ir_is_one_of(at->opcode, "load store") ||
            !is_plainly_local(self->function, ir_pointer(at))) {
            note_site(self, at, found.number);
        }
    }
    if (loops) {
        ir_insert(self->module, at, "call void @__ingot_probe_loop()");
    }
    if (ir_is_one_of(at->opcode, "br ret") &&
        is_return(sites_text_at(self->sites, place.line, place.column))) {
        note_site(self, at, INGOT_CHECK_RETURN_SITE);
    }
}

static bool is_in(const char *file, const char *folder) {
    const char *at = strstr(file, folder);
    return at && at < strchr(file, '"');
}

static void probe_function(prober *self) {
    ir_function *function = self->function;
    const char *file = line_tables_file(&self->tables, function);
    bool is_users = strncmp(file, GENERATED_FILE "\"", strlen(GENERATED_FILE "\"")) == 0;
    bool is_exempt = !*file || is_in(file, "ingot/execution/") || is_in(file, "ingot/check/");
    int located_line = 0;
    for (int i = 0; i < function->instruction_count; i++) {
        ir_instruction *at = &function->instructions[i];
        located_line = function->blocks[at->block].first == i ? 0 : located_line;
        if (is_users) {
            locate(self, at, &located_line);
        }
        line_tables_strip(&self->tables, at);
        if (!is_exempt && is_access(at)) {
            probe_instruction(self, at);
        } else if (!is_exempt && at->callee.length) {
            probe_call(self, at);
        }
    }
}

ingot_status instrument_probes(ir_module *module, site_table *sites) {
    prober self = {.module = module, .sites = sites};
    TRY(line_tables_read(module, &self.tables));
    for (int f = 0; f < module->function_count; f++) {
        self.function = &module->functions[f];
        probe_function(&self);
    }
    text_add(&module->additions, text_string(&sites->assembly));
    line_tables_replace(&self.tables);
    TRY(sites_status(sites));
    return ir_apply(module);
}

void instrument_threads(ir_module *module, ir_function *thread) {
    for (int i = 0; i < thread->instruction_count; i++) {
        ir_instruction *at = &thread->instructions[i];
        if (i == 0 || ir_is(at[-1].callee, PLACED_STOP)) {
            ir_insert(module, at, "call void @__ingot_probe_thread(i32 %index)");
        }
        if (ir_is(at->callee, PLACED_STOP) && stop_kind_of(at) == STOP_BARRIER) {
            ir_insert(module, at,
                      ir_format(module, "call void @__ingot_probe_barrier(i32 %%index, i32 %d)",
                                (int)stop_position(at)));
        }
        if (ir_is(at->opcode, "ret")) {
            ir_insert(module, at, "call void @__ingot_probe_end(i32 %index)");
        }
    }
}
