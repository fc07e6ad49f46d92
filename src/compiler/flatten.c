#include "compiler/flatten.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/integer.h"
#include "base/status.h"
#include "compiler/store/digest.h"
#include "compiler/syntax/scan.h"

#include <inttypes.h>

extern const embedded_file embedded_stdlib[];

/* A file with no guard may include itself to some depth, which only its conditions tell. */
enum { MOST_RECURSIONS = 3 };

/* One arm of an #if, or the whole source. */
typedef struct branch {
    struct branch *outer;
    bool open;
} branch;

typedef enum repetition { REPEATS, PRAGMA_ONCE, GUARDED } repetition;

typedef struct known_file {
    struct known_file *next;
    const char *name; /* as it was first found */
    const char *path; /* with no links; NULL if it is built in */
    const char *contents;
    repetition repeats;
    const branch *written_in; /* while that is open, the compiler has surely seen it */
    int depth;                /* how often it is being written */
} known_file;

typedef struct flattening {
    const ingot_library_options *options;
    arena memory;
    known_file *files;
    branch *current;
    text *out;
} flattening;

/* The name of the directive, if the line is one. */
static token take_directive(const char **cursor) {
    const char *at = skip_blanks(*cursor, false);
    if (*at != '#') {
        return (token){.start = at};
    }
    *cursor = at + 1;
    return take_from_line(cursor);
}

/* A guard is an #ifndef and a #define of one name, with an #endif that ends the file. */
static repetition repetition_of(const char *contents) {
    token guard = {.start = contents};
    bool guarded = false;
    int64_t depth = 0;
    int64_t line = 0;
    for (const char *at = skip_blanks(contents, true); *at; at = skip_blanks(line_end(at), true)) {
        token directive = take_directive(&at);
        token operand = take_from_line(&at);
        if (is(&directive, "pragma") && is(&operand, "once")) {
            return PRAGMA_ONCE;
        }
        if (line == 0 && is(&directive, "ifndef")) {
            guard = operand;
        } else if (line == 1) {
            guarded = is(&directive, "define") && same_spelling(&guard, &operand);
        } else if (depth == 0 || (depth == 1 && is_any(&directive, "else elif"))) {
            guarded = false;
        }
        depth += is_any(&directive, "if ifdef ifndef") - is(&directive, "endif");
        line++;
    }
    return guarded ? GUARDED : REPEATS;
}

static const char *keep(flattening *self, const char *string) {
    const char *kept = arena_copy(&self->memory, string, strlen(string));
    self->out->failed |= !kept;
    return kept ? kept : "";
}

static known_file *add_file(flattening *self, const char *name, const char *path,
                            const char *contents) {
    known_file *file = arena_alloc(&self->memory, sizeof *file);
    self->out->failed |= !file;
    if (file) {
        *file = (known_file){.next = self->files,
                             .name = keep(self, name),
                             .path = path ? keep(self, path) : NULL,
                             .contents = keep(self, skip_byte_order_mark(contents))};
        file->repeats = repetition_of(file->contents);
        self->files = file;
    }
    return file;
}

static known_file *find_built_in(flattening *self, const char *name) {
    if (strcmp(name, "ingot/atomic64.h") != 0 && strcmp(name, "ingot/visibility_buffer.h") != 0) {
        return NULL;
    }
    for (known_file *file = self->files; file; file = file->next) {
        if (!file->path && strcmp(file->name, name) == 0) {
            return file;
        }
    }
    const embedded_file *header = embedded_stdlib;
    while (strcmp(header->name, name) != 0) {
        header++;
    }
    return add_file(self, name, NULL, header->begin);
}

static ingot_status read_file(flattening *self, const char *name, const char *path,
                              known_file **found) {
    for (*found = self->files; *found; *found = (*found)->next) {
        if ((*found)->path && strcmp((*found)->path, path) == 0) {
            return INGOT_OK;
        }
    }
    text contents = {0};
    ingot_status status = file_read(path, SOURCE_LIMIT, &contents);
    *found = status == INGOT_OK ? add_file(self, name, path, text_string(&contents)) : NULL;
    text_free(&contents);
    return status;
}

static ingot_status find_in(flattening *self, const char *folder, const char *name,
                            known_file **found) {
    text spelt = {0};
    text path = {0};
    file_facts facts;
    text_format(&spelt, "%s%s%s", *name == '/' ? "" : folder, *name == '/' ? "" : "/", name);
    ingot_status status = INGOT_OK;
    if (file_look(text_string(&spelt), &facts) && !facts.is_folder &&
        path_resolve(text_string(&spelt), &path)) {
        /* A pipe or a device has no size, and could block. */
        const char *readable = facts.bytes > 0 ? text_string(&path) : "/dev/null";
        status = read_file(self, text_string(&spelt), readable, found);
    }
    self->out->failed |= spelt.failed || path.failed;
    text_free(&spelt);
    text_free(&path);
    return status;
}

/* Reads "name" or <name> at the cursor, and finds its file if there is one. */
static ingot_status find_named(flattening *self, const char *folder, const char **cursor,
                               known_file **found) {
    const char *opener = skip_blanks(*cursor, false);
    bool quoted = *opener == '"';
    size_t length = quoted || *opener == '<' ? strcspn(opener + 1, quoted ? "\"\n" : ">\n") : 0;
    *found = NULL;
    if (length == 0 || opener[length + 1] != (quoted ? '"' : '>')) {
        return INGOT_OK;
    }
    const char *name = arena_copy(&self->memory, opener + 1, length);
    if (!name) {
        return FAIL_NO_MEMORY("a source");
    }
    *cursor = opener + length + 2;
    TRY(quoted && folder ? find_in(self, folder, name, found) : INGOT_OK);
    for (int64_t i = 0; !*found && i < self->options->include_directory_count; i++) {
        TRY(find_in(self, self->options->include_directories[i], name, found));
    }
    *found = *found ? *found : find_built_in(self, name);
    return INGOT_OK;
}

static void write_line_directive(text *out, int64_t line, const char *name) {
    text_format(out, "\n#line %" PRId64 " \"", line);
    for (; *name; name++) {
        text_add(out, *name == '"' || *name == '\\' ? "\\" : "");
        text_append(out, *name == '\n' || *name == '\r' ? " " : name, 1);
    }
    text_add(out, "\"");
}

static ingot_status write_contents(flattening *self, const origin *from, bool is_guarded);

static ingot_status write_file(flattening *self, known_file *file) {
    if (file->repeats != REPEATS && (file->depth || (file->written_in && file->written_in->open))) {
        return INGOT_OK;
    }
    if (file->depth == MOST_RECURSIONS) {
        text_add(self->out, "#error a file includes itself too deeply");
        return INGOT_OK;
    }
    if (file->repeats == PRAGMA_ONCE) {
        uint64_t mark = digest_of(file->contents, strlen(file->contents)).low;
        text_format(self->out, "#ifndef INGOT_ONCE_%" PRIx64 "\n#define INGOT_ONCE_%" PRIx64, mark,
                    mark);
    }
    write_line_directive(self->out, 1, file->name);
    text_add(self->out, "\n");
    const char *slash = file->path ? strrchr(file->name, '/') : NULL;
    origin from = {.name = file->name, .contents = file->contents};
    from.folder =
        slash ? arena_copy(&self->memory, file->name, (size_t)(slash - file->name)) : NULL;
    self->out->failed |= slash && !from.folder;
    file->written_in = self->current;
    file->depth++;
    TRY(write_contents(self, &from, file->repeats == GUARDED));
    file->depth--;
    text_add(self->out, file->repeats == PRAGMA_ONCE ? "\n#endif" : "\n");
    return INGOT_OK;
}

/* The compiler could not find the files that are found here. */
static ingot_status write_condition(flattening *self, const char *folder, const char *line) {
    const char *copied = line;
    for (token word = take_from_line(&line); word.length > 0; word = take_from_line(&line)) {
        const char *after = line;
        known_file *file = NULL;
        if (is(&word, "__has_include") && *take_from_line(&after).start == '(') {
            TRY(find_named(self, folder, &after, &file));
        }
        if (file && *take_from_line(&after).start == ')') {
            text_append(self->out, copied, (size_t)(word.start - copied));
            text_add(self->out, "1");
            copied = line = after;
        }
    }
    text_append(self->out, copied, (size_t)(line - copied));
    return INGOT_OK;
}

static void follow_branches(flattening *self, const token *directive) {
    if (is_any(directive, "elif else endif") && self->current->outer) {
        self->current->open = false;
        self->current = self->current->outer;
    }
    if (is_any(directive, "if ifdef ifndef elif else")) {
        branch *inner = arena_alloc(&self->memory, sizeof *inner);
        self->out->failed |= !inner;
        if (inner) {
            *inner = (branch){self->current, true};
            self->current = inner;
        }
    }
}

static int64_t count_lines(const char *from, const char *to) {
    int64_t count = 0;
    for (; from < to; from++) {
        count += *from == '\n';
    }
    return count;
}

/* A #line in a branch that is not taken has no effect, so one follows each branch too once there
 * has been an inclusion. A guard is no branch: if it is closed, all within has been seen before. */
static ingot_status write_contents(flattening *self, const origin *from, bool is_guarded) {
    const branch *outside = self->current;
    bool has_included = false;
    int64_t number = 1;
    for (const char *line = from->contents; *line;) {
        const char *cursor = line;
        const char *end = line_end(line);
        token directive = take_directive(&cursor);
        known_file *file = NULL;
        TRY(is(&directive, "include") ? find_named(self, from->folder, &cursor, &file) : INGOT_OK);
        token operand = take_from_line(&cursor);
        if (file) {
            TRY(write_file(self, file));
        } else if (is_any(&directive, "if elif")) {
            TRY(write_condition(self, from->folder, line));
        } else if (!is(&directive, "pragma") || !is(&operand, "once")) {
            text_append(self->out, line, (size_t)(end - line));
        }
        if (is_guarded && directive.length > 0) {
            is_guarded = false;
        } else if (self->current != outside || !is(&directive, "endif")) {
            follow_branches(self, &directive);
        }
        number += count_lines(line, end) + 1;
        has_included |= file != NULL;
        if (file || (has_included && is_any(&directive, "elif else endif"))) {
            write_line_directive(self->out, number, from->name);
        }
        text_add(self->out, *end ? "\n" : "");
        if (self->out->length > SOURCE_LIMIT) {
            return FAIL(INGOT_ERROR_LIMIT, "with the files that it includes, it is over %d bytes",
                        SOURCE_LIMIT);
        }
        line = end + (*end != '\0');
    }
    return INGOT_OK;
}

ingot_status flatten(const origin *from, const ingot_library_options *options, text *flat) {
    branch whole = {.open = true};
    flattening self = {.options = options, .current = &whole, .out = flat};
    origin main_file = *from;
    main_file.contents = skip_byte_order_mark(from->contents);
    ingot_status status = write_contents(&self, &main_file, false);
    arena_free(&self.memory);
    return status == INGOT_OK || flat->failed ? text_status(flat)
                                              : FAIL_IN(status, "%s", from->name);
}
