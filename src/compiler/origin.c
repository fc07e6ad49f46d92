#include "compiler/origin.h"

#include "base/file.h"
#include "base/folder.h"

#include <inttypes.h>
#include <string.h>

/* A longer line is cut to this many bytes on each side of the caret. */
enum { QUOTED_BYTES = 160 };

void origin_name(const origin *self, const char *file, text *name) {
    if (strcmp(file, MAIN_FILE) == 0) {
        text_add(name, self->name);
    } else if (strncmp(file, "./", 2) == 0) {
        const char *slash = self->is_file ? strrchr(self->name, '/') : NULL;
        text_append(name, self->name, slash ? (size_t)(slash + 1 - self->name) : 0);
        text_add(name, file + 2);
    } else {
        text_add(name, file);
    }
}

void origin_path(const origin *self, const char *file, text *path) {
    if (file[0] != '/') {
        text_format(path, "%s/", self->folder);
    }
    text_add(path, file);
}

const char *skip_byte_order_mark(const char *contents) {
    return contents + (strncmp(contents, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
}

static void copy_line(const char *contents, int64_t line, text *out) {
    const char *start = skip_byte_order_mark(contents);
    for (; line > 1 && *start; line--) {
        start += strcspn(start, "\r\n");
        start += strncmp(start, "\r\n", 2) == 0 ? 2 : *start != '\0';
    }
    text_append(out, start, strcspn(start, "\r\n"));
}

void origin_line(const origin *self, const char *file, int64_t line, text *out) {
    if (strcmp(file, MAIN_FILE) == 0) {
        copy_line(self->contents, line, out);
        return;
    }
    if (!self->folder) {
        return;
    }
    text path = {0};
    text contents = {0};
    origin_path(self, file, &path);
    /* A #line may name anything, and a pipe or a device, which has no size, could block. */
    file_facts facts;
    if (!path.failed && file_look(path.data, &facts) && facts.bytes > 0 &&
        file_read(path.data, SOURCE_LIMIT, &contents) == INGOT_OK) {
        copy_line(text_string(&contents), line, out);
    }
    out->failed |= path.failed || contents.failed;
    text_free(&path);
    text_free(&contents);
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static void quote(const text *line, size_t caret, text *out) {
    size_t first = caret > QUOTED_BYTES ? caret - QUOTED_BYTES : 0;
    size_t end = line->length - caret > QUOTED_BYTES ? caret + QUOTED_BYTES : line->length;
    while (first < caret && continues_character(line->data[first])) {
        first++;
    }
    while (continues_character(line->data[end])) {
        end++;
    }
    text_format(out, "%.*s\n", (int)(end - first), line->data + first);
    for (size_t i = first; i < caret; i++) {
        if (!continues_character(line->data[i])) {
            text_add(out, line->data[i] == '\t' ? "\t" : " ");
        }
    }
    text_add(out, "^\n");
}

void origin_describe(const origin *self, const char *file, int64_t line, int64_t column,
                     const char *message, text *out) {
    origin_name(self, file, out);
    text_format(out, ":%" PRId64 ":%" PRId64 ": %s\n", line, column, message);
    text quoted = {0};
    origin_line(self, file, line, &quoted);
    if (quoted.length > 0 && column >= 1 && (size_t)column <= quoted.length + 1) {
        quote(&quoted, (size_t)column - 1, out);
    }
    text_free(&quoted);
}
