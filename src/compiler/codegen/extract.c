#include "compiler/codegen/extract.h"

#include "base/status.h"

#include <string.h>

/* Of globals, types, metadata, groups of attributes and comdats. */
#define SIGILS "@%!#$"

static ir_slice take_reference(const char **cursor) {
    const char *at = *cursor + strcspn(*cursor, SIGILS "\"");
    while (*at == '"') {
        const char *end = strchr(at + 1, '"');
        at = end ? end + 1 + strcspn(end + 1, SIGILS "\"") : at + strlen(at);
    }
    *cursor = at;
    if (*at) {
        ir_take_name(cursor, *at);
    }
    return ir_between(at, *cursor);
}

/* Empty for a line that every part has. */
static ir_slice defined_by(const char *line) {
    ir_slice whole = ir_slice_of(line);
    if (ir_starts_with(whole, "declare ")) {
        ir_slice name = ir_take_name(&line, '@');
        return ir_between(name.begin - 1, ir_end(name));
    }
    bool is_list =
        ir_starts_with(whole, "@llvm.") || (line[0] == '!' && (line[1] < '0' || line[1] > '9'));
    bool defines = ir_starts_with(whole, "attributes ") || strchr(SIGILS, line[0]);
    return defines && !is_list ? take_reference(&line) : ir_slice_of("");
}

ingot_status extractor_open(extractor *self, const text *module) {
    *self = (extractor){0};
    ir_module *whole = &self->whole;
    TRY(ir_parse(module, "", whole));
    self->kept = ir_allocate(whole, whole->line_count + whole->function_count, sizeof(bool));
    self->order = ir_allocate(whole, whole->line_count + whole->function_count, sizeof(int));
    if (!self->kept || !self->order || !ir_table_create(whole, whole->line_count, &self->lines)) {
        return FAIL_NO_MEMORY("a kernel's code");
    }
    for (int i = 0; i < whole->line_count; i++) {
        ir_table_add(&self->lines, defined_by(whole->lines[i]), i);
    }
    return INGOT_OK;
}

void extractor_close(extractor *self) {
    ir_free(&self->whole);
}

static void keep(extractor *self, int number) {
    if (number >= 0 && !self->kept[number]) {
        self->kept[number] = true;
        self->order[self->count++] = number;
    }
}

static void keep_global(extractor *self, ir_slice name) {
    int function = ir_find(&self->whole.function_numbers, name);
    keep(self, function < 0 ? -1 : self->whole.line_count + function);
}

/* A bare `comdat` stands for the one of the definition's own name. */
static void keep_own_comdat(extractor *self, const char *line) {
    if (strstr(line, " comdat")) {
        ir_slice name = ir_take_name(&line, '@');
        const char *comdat = ir_format(&self->whole, "$%.*s", IR_PRINT(name));
        keep(self, ir_find(&self->lines, ir_slice_of(comdat)));
    }
}

static void keep_those_named(extractor *self, const char *line) {
    keep_own_comdat(self, line);
    for (ir_slice name = take_reference(&line); name.length; name = take_reference(&line)) {
        keep(self, ir_find(&self->lines, name));
        if (name.begin[0] == '@') {
            keep_global(self, ir_between(name.begin + 1, ir_end(name)));
        }
    }
}

static void find_reached(extractor *self, const char *roots) {
    const ir_module *whole = &self->whole;
    memset(self->kept, 0, (size_t)whole->line_count + (size_t)whole->function_count);
    self->count = 0;
    keep_those_named(self, roots);
    for (int i = 0; i < whole->line_count; i++) {
        keep(self, defined_by(whole->lines[i]).length ? -1 : i);
    }
    for (int n = 0; n < self->count; n++) {
        if (self->order[n] < whole->line_count) {
            keep_those_named(self, whole->lines[self->order[n]]);
            continue;
        }
        const ir_function *function = &whole->functions[self->order[n] - whole->line_count];
        keep_those_named(self, function->header);
        for (int i = 0; i < function->instruction_count; i++) {
            keep_those_named(self, function->instructions[i].operands);
        }
    }
}

ingot_status extractor_take(extractor *self, const char *roots, text *part) {
    const ir_module *whole = &self->whole;
    find_reached(self, roots);
    for (int i = 0; i < whole->line_count; i++) {
        if (self->kept[i]) {
            text_format(part, "%s\n", whole->lines[i]);
        }
    }
    for (int n = 0; n < self->count; n++) {
        if (self->order[n] >= whole->line_count) {
            ir_write_function(&whole->functions[self->order[n] - whole->line_count], part);
        }
    }
    part->failed |= whole->failed;
    return text_status(part);
}
