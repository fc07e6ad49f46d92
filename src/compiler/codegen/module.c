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
    return ir_last_word(ir_operand(call->arguments, index));
}

ir_slice ir_pointer(const ir_instruction *instruction) {
    return ir_last_word(ir_operand(instruction->operands, 1));
}

bool ir_mentions(const ir_instruction *instruction, const char *names) {
    for (const char *cursor = instruction->operands; *cursor;) {
        if (ir_is_one_of(ir_take_name(&cursor, '%'), names)) {
            return true;
        }
    }
    return false;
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

const char *ir_substitute(ir_module *module, const char *line, const char *old, const char *fresh) {
    const char *found = strstr(line, old);
    if (!found) {
        return line;
    }
    return ir_format(module, "%.*s%s%s", IR_PRINT(ir_between(line, found)), fresh,
                     ir_substitute(module, found + strlen(old), old, fresh));
}
