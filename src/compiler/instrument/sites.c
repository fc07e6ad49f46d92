#include "compiler/instrument/sites.h"

#include "base/status.h"
#include "stdlib/ingot/check/hooks.h"

#include <ctype.h>

typedef struct generated_line {
    size_t offset;
    site found; /* its `file` is 0 until it is asked for */
} generated_line;

static generated_line *line_at(site_table *self, int line) {
    const text *code = &self->written->code;
    if (self->line_sites.length == 0) {
        for (size_t at = 0; at < code->length; at += strcspn(code->data + at, "\n") + 1) {
            text_append(&self->line_sites, &(generated_line){.offset = at}, sizeof(generated_line));
        }
    }
    bool exists = line >= 1 && (size_t)line <= self->line_sites.length / sizeof(generated_line);
    return exists ? (generated_line *)self->line_sites.data + (line - 1) : NULL;
}

const char *sites_text_at(site_table *self, int line, int column) {
    const generated_line *at = line_at(self, line);
    size_t offset = at && column > 0 ? at->offset + (size_t)column - 1 : SIZE_MAX;
    return offset < self->written->code.length ? self->written->code.data + offset : "";
}

/* Every byte of the path goes in as an octal escape, which no name can break out of. */
static int number_file(site_table *self, const char *path) {
    int number = 1;
    for (size_t at = 0; at < self->paths.length; at += strlen(self->paths.data + at) + 1) {
        if (strcmp(self->paths.data + at, path) == 0) {
            return number;
        }
        number++;
    }
    text_append(&self->paths, path, strlen(path) + 1);
    text_format(&self->assembly, "module asm \".file %d \\22", number);
    for (const char *at = *path ? path : "?"; *at; at++) {
        text_format(&self->assembly, "\\5C%03o", (unsigned char)*at);
    }
    text_add(&self->assembly, "\\22\"\n");
    return number;
}

/* The rewrite spells one as `&name = __ingot::threadgroup_variable<...>()`. */
static int declared_name(const text *code, const char *call, const char **name) {
    static const char marker[] = "__ingot::threadgroup_variable<";
    if (strncmp(call, marker, strlen(marker)) != 0) {
        return 0;
    }
    const char *end = call - strlen(" = ");
    ptrdiff_t start = end - code->data;
    while (start > 0 && code->data[start - 1] != '&') {
        start--;
    }
    *name = start > 0 ? code->data + start : end;
    return (int)(end - *name);
}

static site add_site(site_table *self, int line, int column, const char *name, int name_length) {
    bool past_end = false;
    const piece *found = writer_find(self->written, line, column, &past_end);
    text file = {0};
    text source = {0};
    if (found) {
        origin_name(found->parsed->from, found->at->file, &file);
        origin_line(found->parsed->from, found->at->file, found->at->line, &source);
    }
    if (strcmp(text_string(&file), "<library>") == 0 && name_length == 0) {
        text_free(&file);
        text_free(&source);
        return (site){.number = IN_LIBRARY, .file = IN_LIBRARY};
    }
    site added = {self->count++, number_file(self, text_string(&file)),
                  found ? found->at->line : 0};
    const char *quoted = text_string(&source);
    while (isspace((unsigned char)*quoted)) {
        quoted++;
    }
    text_format(&self->records, "%s%c%d%c%.400s%c%.*s%c", text_string(&file), 0, added.line, 0,
                quoted, 0, name_length, name, 0);
    self->records.failed |= file.failed || source.failed;
    text_free(&file);
    text_free(&source);
    return added;
}

site sites_find(site_table *self, int line, int column) {
    generated_line *at = line_at(self, line);
    const char *name = "";
    int name_length = declared_name(&self->written->code, sites_text_at(self, line, column), &name);
    if (!at || name_length > 0) {
        return add_site(self, at ? line : 1, column, name, name_length);
    }
    if (at->found.file == 0) {
        at->found = add_site(self, line, column, "", 0);
    }
    return at->found;
}

ingot_status sites_status(const site_table *self) {
    if (self->count > INGOT_CHECK_RETURN_SITE) {
        return FAIL(INGOT_ERROR_LIMIT, "a checked kernel has at most %d lines",
                    INGOT_CHECK_RETURN_SITE);
    }
    bool failed = self->records.failed || self->assembly.failed || self->line_sites.failed ||
                  self->paths.failed;
    return failed ? FAIL_NO_MEMORY("a kernel's lines") : INGOT_OK;
}

void sites_free(site_table *self) {
    text_free(&self->records);
    text_free(&self->assembly);
    text_free(&self->line_sites);
    text_free(&self->paths);
}
