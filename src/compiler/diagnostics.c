#include "compiler/diagnostics.h"

#include "base/integer.h"
#include "base/status.h"

#include <stdlib.h>

enum { MOST_NOTES = 3 };

typedef struct diagnostic {
    const char *file;
    int64_t line;
    int64_t column;
    bool is_error; /* or a note on the error before it */
    const char *message;
} diagnostic;

typedef struct report {
    const origin *from;    /* when preprocessing */
    const writer *written; /* when compiling */
    const char *unplaced;  /* an error inside the library, until a note leads back to the user */
    int notes_left;
    text out;
} report;

static bool take_last_number(char *line, int64_t *number) {
    char *colon = strrchr(line, ':');
    if (!colon) {
        return false;
    }
    *colon = '\0';
    *number = strtoll(colon + 1, NULL, 10);
    return *number > 0;
}

/* Reads "file:line:column: error: message", and cuts the line into those parts. */
static bool parse(char *line, diagnostic *found) {
    static const char *const labels[] = {": note: ", ": error: ", ": fatal error: "};
    char *label = NULL;
    for (int64_t i = 0; i < COUNT_OF(labels); i++) {
        char *at = strstr(line, labels[i]);
        if (at && (!label || at < label)) {
            label = at;
            *found =
                (diagnostic){.file = line, .is_error = i > 0, .message = at + strlen(labels[i])};
        }
    }
    if (!label) {
        return false;
    }
    *label = '\0';
    return take_last_number(line, &found->column) && take_last_number(line, &found->line);
}

/* Moves the diagnostic to the user's text, and gives its source; NULL if it is not there. */
static const origin *locate(const report *self, diagnostic *found) {
    if (!self->written) {
        return self->from;
    }
    bool past_end = false;
    const piece *written = strcmp(found->file, GENERATED_FILE) == 0
                               ? writer_find(self->written, found->line, found->column, &past_end)
                               : NULL;
    /* An error in generated code that follows another is only its echo. */
    if (!written || (written->end == 0 && self->unplaced && self->out.length > 0)) {
        return NULL;
    }
    found->file = written->at->file;
    found->line = written->at->line;
    found->column = unit_column(written->parsed, written->at, past_end);
    return written->parsed->from;
}

static void add_without_suffixes(text *out, const char *message) {
    for (const char *at = strstr(message, OWN_SUFFIX); at; at = strstr(message, OWN_SUFFIX)) {
        text_append(out, message, (size_t)(at - message));
        message = at + strlen(OWN_SUFFIX);
        message += strspn(message, "0123456789");
    }
    text_add(out, message);
}

static void add(report *self, diagnostic found) {
    if (found.is_error) {
        self->unplaced = found.message;
        self->notes_left = MOST_NOTES;
    }
    const origin *from = locate(self, &found);
    if (!from || (!self->unplaced && self->notes_left-- <= 0)) {
        return;
    }
    text message = {0};
    text_add(&message, self->unplaced ? "error: " : "note: ");
    add_without_suffixes(&message, self->unplaced ? self->unplaced : found.message);
    origin_describe(from, found.file, found.line, found.column, text_string(&message), &self->out);
    text_free(&message);
    self->unplaced = NULL;
}

static bool explain(report *self, const text *log) {
    text lines = {0};
    text_add(&lines, text_string(log));
    char *rest = NULL;
    for (char *line = lines.data ? strtok_r(lines.data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        diagnostic found;
        if (parse(line, &found)) {
            add(self, found);
        }
    }
    bool explained = self->out.length > 0 && !self->out.failed;
    if (explained) {
        message_set("%.*s", (int)self->out.length - 1, self->out.data);
    }
    text_free(&lines);
    text_free(&self->out);
    return explained;
}

bool explain_preprocessing(const origin *from, const text *log) {
    return explain(&(report){.from = from}, log);
}

bool explain_compilation(const writer *written, const text *log) {
    return explain(&(report){.written = written}, log);
}
