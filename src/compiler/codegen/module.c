#include "compiler/codegen/module.h"

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct ir_entry {
    ir_slice name;
    int number;
};

void *ir_allocate(ir_module *module, int count, size_t size) {
    void *memory = arena_alloc(&module->memory, ((size_t)count + 1) * size);
    module->failed |= memory == NULL;
    return memory;
}

bool ir_table_create(ir_module *module, int count, ir_table *table) {
    int capacity = 2;
    while (capacity < 2 * count) {
        capacity *= 2;
    }
    table->mask = (unsigned)capacity - 1;
    table->entries = ir_allocate(module, capacity, sizeof *table->entries);
    return table->entries != NULL;
}

/* The entry that has the name, or the free one where it would go. */
static struct ir_entry *table_entry(const ir_table *table, ir_slice name) {
    unsigned hash = 0;
    for (int i = 0; i < name.length; i++) {
        hash = (hash + (unsigned char)name.begin[i]) * 0x9E3779B1U;
    }
    for (hash ^= hash >> 16;; hash++) {
        struct ir_entry *entry = &table->entries[hash & table->mask];
        if (entry->name.length == 0 || ir_equal(entry->name, name)) {
            return entry;
        }
    }
}

void ir_table_add(ir_table *table, ir_slice name, int number) {
    *table_entry(table, name) = (struct ir_entry){name, number};
}

int ir_find(const ir_table *table, ir_slice name) {
    const struct ir_entry *entry = table_entry(table, name);
    return entry->name.length ? entry->number : -1;
}

ir_function *ir_function_named(const ir_module *module, ir_slice name) {
    int number = ir_find(&module->function_numbers, name);
    return number < 0 ? NULL : &module->functions[number];
}

int ir_definition(const ir_function *function, ir_slice value) {
    if (!ir_starts_with(value, "%")) {
        return -1;
    }
    return ir_find(&function->values, ir_between(value.begin + 1, ir_end(value)));
}

ir_slice ir_argument(const ir_instruction *call, int index) {
    const char *cursor = call->arguments;
    for (int i = 0; i < index; i++) {
        ir_take_operand(&cursor);
    }
    return ir_last_word(ir_take_operand(&cursor));
}

ir_slice ir_pointer(const ir_instruction *instruction) {
    const char *cursor = instruction->operands;
    ir_take_operand(&cursor);
    return ir_last_word(ir_take_operand(&cursor));
}

bool ir_mentions(const ir_instruction *instruction, const char *names) {
    for (const char *cursor = instruction->operands; *cursor;) {
        if (ir_is_one_of(ir_take_name(&cursor, '%'), names)) {
            return true;
        }
    }
    return false;
}

static void parse_callee(ir_instruction *call) {
    const char *cursor = call->operands;
    for (ir_slice word = ir_take_word(&cursor); word.length; word = ir_take_word(&cursor)) {
        if (word.begin[0] == '@') {
            cursor = word.begin;
            call->callee = ir_take_name(&cursor, '@');
            call->arguments = cursor + (*cursor == '(');
            return;
        }
    }
}

static ir_instruction parse_instruction(const char *line, int block) {
    ir_instruction parsed = {.line = line, .block = block};
    const char *cursor = line + strspn(line, " ");
    if (*cursor == '%') {
        parsed.result = ir_take_name(&cursor, '%');
        ir_take_word(&cursor); /* = */
    }
    parsed.opcode = ir_take_word(&cursor);
    if (ir_is_one_of(parsed.opcode, "tail notail musttail")) {
        parsed.opcode = ir_take_word(&cursor);
    }
    parsed.operands = cursor;
    if (ir_is(parsed.opcode, "call")) {
        parse_callee(&parsed);
    }
    return parsed;
}

static bool find_successors(ir_module *module, ir_function *function, ir_block *block) {
    if (block->end == block->first) {
        return true;
    }
    const char *cursor = function->instructions[block->end - 1].operands;
    int most = 0;
    for (const char *at = cursor; *at; at++) {
        most += *at == '%';
    }
    block->successors = ir_allocate(module, most, sizeof(int));
    if (!block->successors) {
        return false;
    }
    for (int i = 0; i < most; i++) {
        int target = ir_find(&function->labels, ir_take_name(&cursor, '%'));
        if (target >= 0) {
            block->successors[block->successor_count++] = target;
            function->blocks[target].predecessor_count++;
        }
    }
    return true;
}

static bool link_blocks(ir_module *module, ir_function *function) {
    if (!ir_table_create(module, function->block_count, &function->labels)) {
        return false;
    }
    ir_block *blocks = function->blocks;
    for (int b = 0; b < function->block_count; b++) {
        ir_table_add(&function->labels, blocks[b].label, b);
    }
    for (int b = 0; b < function->block_count; b++) {
        if (!find_successors(module, function, &blocks[b])) {
            return false;
        }
    }
    for (int b = 0; b < function->block_count; b++) {
        blocks[b].predecessors = ir_allocate(module, blocks[b].predecessor_count, sizeof(int));
        blocks[b].predecessor_count = 0;
        if (!blocks[b].predecessors) {
            return false;
        }
    }
    for (int b = 0; b < function->block_count; b++) {
        for (int s = 0; s < blocks[b].successor_count; s++) {
            ir_block *target = &blocks[blocks[b].successors[s]];
            target->predecessors[target->predecessor_count++] = b;
        }
    }
    return true;
}

static bool parse_body(ir_module *module, const char **lines, int count, ir_function *function) {
    int labels = 1;
    for (int i = 0; i < count; i++) {
        labels += lines[i][0] != ' ';
    }
    function->instructions = ir_allocate(module, count, sizeof(ir_instruction));
    function->blocks = ir_allocate(module, labels, sizeof(ir_block));
    if (!function->instructions || !function->blocks ||
        !ir_table_create(module, count, &function->values)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        int number = function->instruction_count;
        bool is_label = lines[i][0] != ' ';
        if (is_label || function->block_count == 0) {
            const char *cursor = lines[i];
            ir_slice label = {lines[i], is_label ? ir_take_word(&cursor).length - 1 : 0};
            function->blocks[function->block_count++] =
                (ir_block){.label = label, .first = number, .end = number};
        }
        if (!is_label) {
            function->instructions[number] = parse_instruction(lines[i], function->block_count - 1);
            ir_table_add(&function->values, function->instructions[number].result, number);
            function->blocks[function->block_count - 1].end = ++function->instruction_count;
        }
    }
    return link_blocks(module, function);
}

/* Leaves out blank lines and comments, and joins the cases of a switch to its line. */
static const char **split_lines(ir_module *module, const text *source, int *count) {
    char *at = arena_copy(&module->memory, text_string(source), source->length);
    int most = 1;
    for (size_t i = 0; i < source->length; i++) {
        most += source->data[i] == '\n';
    }
    const char **lines = ir_allocate(module, most, sizeof *lines);
    if (!at || !lines) {
        return NULL;
    }
    while (*at) {
        char *end = at + strcspn(at, "\n");
        while (*end && (strncmp(end, "\n    ", 5) == 0 || strncmp(end, "\n  ]", 4) == 0)) {
            *end = ' ';
            end += strcspn(end, "\n");
        }
        if (end > at && *at != ';') {
            lines[(*count)++] = at;
        }
        at = end + (*end != '\0');
        *end = '\0';
    }
    return lines;
}

static bool is_definition(const char *line) {
    return strncmp(line, "define ", 7) == 0;
}

static bool parse_module(const text *source, ir_module *module) {
    int count = 0;
    const char **lines = split_lines(module, source, &count);
    if (!lines) {
        return false;
    }
    int definitions = 0;
    for (int i = 0; i < count; i++) {
        definitions += is_definition(lines[i]);
    }
    module->lines = ir_allocate(module, count, sizeof *lines);
    module->functions = ir_allocate(module, definitions, sizeof(ir_function));
    if (!module->lines || !module->functions ||
        !ir_table_create(module, definitions, &module->function_numbers)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        if (!is_definition(lines[i])) {
            module->lines[module->line_count++] = lines[i];
            continue;
        }
        ir_function *function = &module->functions[module->function_count];
        const char *cursor = lines[i];
        function->header = cursor;
        function->name = ir_take_name(&cursor, '@');
        ir_table_add(&module->function_numbers, function->name, module->function_count++);
        int first = ++i;
        while (i < count && lines[i][0] != '}') {
            i++;
        }
        if (!parse_body(module, lines + first, i - first, function)) {
            return false;
        }
    }
    return true;
}

ingot_status ir_parse(const text *source, const char *prefix, ir_module *module) {
    *module = (ir_module){.prefix = prefix};
    return parse_module(source, module) ? INGOT_OK : FAIL_NO_MEMORY("a kernel's code");
}

void ir_free(ir_module *module) {
    arena_free(&module->memory);
    text_free(&module->additions);
}

static void write_line(text *out, const char *line) {
    if (line && *line) {
        text_add(out, line);
        text_add(out, "\n");
    }
}

void ir_write_function(const ir_function *function, text *out) {
    write_line(out, function->header);
    for (int b = 0; b < function->block_count; b++) {
        const ir_block *block = &function->blocks[b];
        if (block->label.length) {
            text_format(out, "%.*s:\n", IR_PRINT(block->label));
        }
        for (int i = block->first; i < block->end; i++) {
            const ir_instruction *instruction = &function->instructions[i];
            write_line(out, instruction->before);
            write_line(out,
                       instruction->replacement ? instruction->replacement : instruction->line);
        }
    }
    write_line(out, "}");
}

ingot_status ir_write(const ir_module *module, text *out) {
    if (module->failed || module->additions.failed) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int i = 0; i < module->line_count; i++) {
        write_line(out, module->lines[i]);
    }
    write_line(out, text_string(&module->additions));
    for (int i = 0; i < module->function_count; i++) {
        if (!module->functions[i].dropped) {
            ir_write_function(&module->functions[i], out);
        }
    }
    return text_status(out);
}

ingot_status ir_apply(ir_module *module) {
    text contents = {0};
    ingot_status status = ir_write(module, &contents);
    if (status == INGOT_OK) {
        int temporaries = module->temporaries;
        ir_free(module);
        status = ir_parse(&contents, module->prefix, module);
        module->temporaries = temporaries;
    }
    text_free(&contents);
    return status;
}

__attribute__((format(printf, 2, 0))) static const char *
format_list(ir_module *module, const char *format, va_list values) {
    va_list measured;
    va_copy(measured, values);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    char *out = ir_allocate(module, length, 1);
    if (!out) {
        return "";
    }
    (void)vsnprintf(out, (size_t)length + 1, format, values);
    return out;
}

const char *ir_format(ir_module *module, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *out = format_list(module, format, values);
    va_end(values);
    return out;
}

void ir_insert(ir_module *module, ir_instruction *instruction, const char *line) {
    const char *earlier = instruction->before;
    instruction->before =
        ir_format(module, "%s%s  %s", earlier ? earlier : "", earlier ? "\n" : "", line);
}

const char *ir_compute(ir_module *module, ir_instruction *before, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *operation = format_list(module, format, values);
    va_end(values);
    const char *name = ir_format(module, "%%%s.%d", module->prefix, module->temporaries++);
    ir_insert(module, before, ir_format(module, "%s = %s", name, operation));
    return name;
}

void ir_replace(ir_module *module, ir_instruction *instruction, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *operation = format_list(module, format, values);
    va_end(values);
    instruction->replacement =
        instruction->result.length
            ? ir_format(module, "  %%%.*s = %s", IR_PRINT(instruction->result), operation)
            : ir_format(module, "  %s", operation);
}

void ir_reparse(ir_instruction *instruction, const char *line) {
    const char *before = instruction->before;
    *instruction = parse_instruction(line, instruction->block);
    instruction->before = before;
}

const char *ir_substitute(ir_module *module, const char *line, const char *old, const char *fresh) {
    const char *found = strstr(line, old);
    if (!found) {
        return line;
    }
    return ir_format(module, "%.*s%s%s", IR_PRINT(ir_between(line, found)), fresh,
                     ir_substitute(module, found + strlen(old), old, fresh));
}
