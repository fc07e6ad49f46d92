/* From the text of a module to its functions, blocks and instructions. */
#include "compiler/codegen/module.h"

#include "base/status.h"

#include <string.h>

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

void ir_reparse(ir_instruction *instruction, const char *line) {
    const char *before = instruction->before;
    *instruction = parse_instruction(line, instruction->block);
    instruction->before = before;
}
