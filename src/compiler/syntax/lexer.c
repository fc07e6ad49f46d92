/* The preprocessor's output as tokens, with brackets paired and words numbered. */
#include "base/status.h"
#include "compiler/store/digest.h"
#include "compiler/syntax/scan.h"
#include "compiler/syntax/unit.h"

#include <stdlib.h>

enum { TOKEN_LIMIT = 1 << 23 };

typedef struct lexer {
    unit *parsed;
    text tokens;
    const char *file;
    int32_t line;
} lexer;

static void add(lexer *self, token t) {
    t.file = self->file;
    t.line = self->line;
    text_append(&self->tokens, &t, sizeof t);
}

static bool is_full(const lexer *self) {
    return self->tokens.length / sizeof(token) > TOKEN_LIMIT;
}

/* Returns the end of the line. */
static const char *add_line(lexer *self, const char *at) {
    for (at += scan_blanks(at); *at && *at != '\n' && !is_full(self);) {
        token t = scan_token(at);
        add(self, t);
        for (int32_t i = 0; t.kind == TOKEN_QUOTED && i < t.length; i++) {
            self->line += at[i] == '\n';
        }
        at += t.length;
        at += scan_blanks(at);
    }
    return at;
}

static const char *read_line(lexer *self, const char *at) {
    static const char pragma[] = "#pragma";
    at += strspn(at, " \t");
    text file = {0};
    line_marker marker;
    if (scan_line_marker(at, &marker, &file)) {
        self->file = unit_format(self->parsed, "%s", text_string(&file));
        self->parsed->out_of_memory |= file.failed;
        self->line = marker.line - 1;
        at += strcspn(at, "\n");
    } else if (strncmp(at, pragma, strlen(pragma)) == 0) {
        add(self, (token){.kind = TOKEN_PRAGMA, .start = at, .length = (int32_t)strlen(pragma)});
        at = add_line(self, at + strlen(pragma));
        add(self, (token){.kind = TOKEN_PRAGMA_END, .start = at});
    } else {
        at = add_line(self, at);
    }
    text_free(&file);
    self->line++;
    return at;
}

static char closer_of(const token *t) {
    if (t->kind == TOKEN_PRAGMA) {
        return '\n';
    }
    return (char)(is(t, "(") ? ')' : is(t, "[") ? ']' : is(t, "{") ? '}' : '\0');
}

static ingot_status complain_of_pair(const unit *self, token *const *open, int depth,
                                     const token *closer) {
    char found = (char)(closer->kind == TOKEN_PRAGMA_END ? '\n' : closer->start[0]);
    bool closes_outer = closer->kind == TOKEN_END;
    for (int i = 0; i < depth; i++) {
        closes_outer |= closer_of(open[i]) == found;
    }
    /* A stray ")" inside braces is the closer's fault, and so is the "]" of "(a]". */
    if (depth == 0 || !closes_outer || open[depth - 1]->kind == TOKEN_PRAGMA) {
        return FAIL_AT(self, closer, "unexpected '%c', which closes nothing", found);
    }
    const token *opener = open[depth - 1];
    return FAIL_AT(self, opener, "expected '%c' to match this '%c'", closer_of(opener),
                   opener->start[0]);
}

static ingot_status pair_brackets(unit *self) {
    token *open[NESTING_LIMIT];
    int depth = 0;
    for (token *t = self->tokens.first; t < self->tokens.end; t++) {
        if (closer_of(t)) {
            if (depth == NESTING_LIMIT) {
                unit_complain(self, t, "brackets are nested more than %d deep", NESTING_LIMIT);
                return INGOT_ERROR_LIMIT;
            }
            open[depth++] = t;
        } else if (t->kind == TOKEN_PRAGMA_END || is(t, ")") || is(t, "]") || is(t, "}")) {
            char found = (char)(t->kind == TOKEN_PRAGMA_END ? '\n' : t->start[0]);
            if (depth == 0 || closer_of(open[depth - 1]) != found) {
                return complain_of_pair(self, open, depth, t);
            }
            token *opener = open[--depth];
            opener->partner = t;
            t->partner = opener;
            if (found == ']' && is(opener + 1, "[") && opener[1].partner == t - 1) {
                opener->kind = TOKEN_ATTRIBUTE;
            }
        }
    }
    return depth > 0 ? complain_of_pair(self, open, depth, self->tokens.end) : INGOT_OK;
}

static ingot_status number_words(unit *self) {
    size_t capacity = 64;
    while (capacity <= (size_t)(self->tokens.end - self->tokens.first)) {
        capacity *= 2;
    }
    token **first_uses = calloc(capacity, sizeof *first_uses);
    if (!first_uses) {
        return FAIL_NO_MEMORY("the source's names");
    }
    self->symbol_count = 1;
    for (token *t = self->tokens.first; t < self->tokens.end; t++) {
        if (t->kind != TOKEN_WORD) {
            continue;
        }
        size_t slot = digest_of(t->start, (size_t)t->length).low % capacity;
        while (first_uses[slot] && !same_spelling(first_uses[slot], t)) {
            slot = (slot + 1) % capacity;
        }
        t->symbol = first_uses[slot] ? first_uses[slot]->symbol : self->symbol_count++;
        first_uses[slot] = first_uses[slot] ? first_uses[slot] : t;
    }
    free(first_uses);
    return INGOT_OK;
}

ingot_status lex(unit *self, const char *preprocessed, size_t bytes) {
    lexer reader = {.parsed = self, .file = MAIN_FILE, .line = 1};
    add(&reader, (token){.start = ""});
    for (const char *at = preprocessed; at < preprocessed + bytes && !is_full(&reader); at++) {
        at = read_line(&reader, at);
    }
    add(&reader, (token){.start = ""});
    if (reader.tokens.failed || is_full(&reader)) {
        bool too_many = is_full(&reader);
        text_free(&reader.tokens);
        return too_many ? FAIL(INGOT_ERROR_LIMIT, "%s expands to more than the limit of %d tokens",
                               self->from->name, TOKEN_LIMIT)
                        : FAIL_NO_MEMORY("the source's tokens");
    }
    /* A unit lives as long as its library, so the spare room goes back. */
    token *all = realloc(reader.tokens.data, reader.tokens.length);
    all = all ? all : (token *)reader.tokens.data;
    self->tokens = (span){all + 1, all + (reader.tokens.length / sizeof(token)) - 1};
    TRY(pair_brackets(self));
    return number_words(self);
}
