#include "compiler/generate/writer.h"

#include <inttypes.h>

static void add_piece(writer *self, const token *at, size_t offset, size_t end) {
    piece added = {offset, end, self->current->parsed, at};
    text_append(&self->pieces, &added, sizeof added);
    self->code.failed |= self->pieces.failed;
}

void write_blame(writer *self, const token *at) {
    text_add(&self->code, "\n");
    add_piece(self, at, self->code.length, 0);
}

static void write_token(writer *self, const token *t) {
    size_t offset = self->code.length;
    if (t->prefix) {
        text_add(&self->code, t->prefix);
        text_add(&self->code, " ");
    }
    if (t->moved_body) {
        write_token(self, t->moved_body);
        write_tokens(self, (span){t->moved_body + 1, after(t->moved_body)});
        offset = self->code.length;
    }
    if (t->replacement) {
        text_add(&self->code, t->replacement);
    } else {
        text_add(&self->code, t->kind == TOKEN_PRAGMA || t->kind == TOKEN_PRAGMA_END ? "\n" : "");
        text_append(&self->code, t->start, (size_t)t->length);
    }
    if (self->current->renamed[t->symbol] && !t->replacement) {
        text_format(&self->code, OWN_SUFFIX "%" PRId64, self->current->source);
    }
    if (self->code.length > offset) {
        add_piece(self, t, offset, self->code.length);
    }
}

/* Lines break where the user's do, since clang's guesses at a missing ";" depend on it. */
void write_tokens(writer *self, span tokens) {
    for (const token *t = tokens.first; t < tokens.end; t++) {
        text_add(&self->code, t->line == t[-1].line ? " " : "\n");
        if (t->is_moved) {
            text_add(&self->code, ";");
            t = t->partner;
            continue;
        }
        write_token(self, t);
        if (t->replacement && (t->kind == TOKEN_ATTRIBUTE || t->kind == TOKEN_PRAGMA)) {
            t = t->partner;
        }
    }
}

static void write_swizzle(writer *self, const token *t) {
    const char *letters = strchr("xyzw", t->start[0]) ? "xyzw" : "rgba";
    if (t->length < 2 || t->length > 4 || strspn(t->start, letters) < (size_t)t->length) {
        return;
    }
    char entry[sizeof " X(xyzw,"] = " X(";
    memcpy(entry + strlen(" X("), t->start, (size_t)t->length);
    entry[strlen(" X(") + (size_t)t->length] = ',';
    if (strstr(text_string(&self->code), entry)) {
        return;
    }
    text_add(&self->code, entry);
    for (int32_t i = 0; i < t->length; i++) {
        text_format(&self->code, " %d%c", (int)(strchr(letters, t->start[i]) - letters),
                    i + 1 < t->length ? ',' : ')');
    }
}

/* Every name in <ingot/texture.h> has one of these in it, and so have most misspellings. */
static bool may_name_texture(const token *t) {
    return memmem(t->start, (size_t)t->length, "tex", strlen("tex")) || is(t, "sparse_color");
}

/* Writes the swizzles that the portion uses, and notes whether it may use textures. */
static void survey_tokens(writer *self, const portion *from, bool *has_textures) {
    for (const declaration *each = from->parsed->declarations; each; each = each->next) {
        for (token *t = each->tokens.first; from->chosen[each->number] && t < each->tokens.end;
             t++) {
            if (t->kind == TOKEN_WORD && (is(t - 1, ".") || is(t - 1, "->"))) {
                write_swizzle(self, t);
            }
            *has_textures = *has_textures || may_name_texture(t);
        }
    }
}

void write_preamble(writer *self, const selection *chosen, bool precise_math) {
    bool has_textures = false;
    text_add(&self->code, "#define __INGOT_SWIZZLES(X)");
    for (const portion *each = chosen->portions; each; each = each->next) {
        survey_tokens(self, each, &has_textures);
    }
    text_add(&self->code, has_textures ? "" : "\n#define __INGOT_WITHOUT_TEXTURES__");
    text_add(&self->code, precise_math ? "\n" : "\n#define __INGOT_FAST_MATH__ 1\n");
    text_add(&self->code, "#include <ingot/library.h>\n"
                          "#include <ingot/execution/entry.h>\n"
                          "#include <ingot/generated.h>\n");
}

const piece *writer_find(const writer *self, int64_t line, int64_t column, bool *past_end) {
    const char *start = text_string(&self->code);
    for (; line > 1 && strchr(start, '\n'); line--) {
        start = strchr(start, '\n') + 1;
    }
    size_t offset = (size_t)(start - text_string(&self->code)) + (size_t)column - 1;
    const piece *pieces = (const piece *)self->pieces.data;
    size_t count = self->pieces.length / sizeof *pieces;
    while (count > 0 && pieces[count - 1].offset > offset) {
        count--;
    }
    *past_end = count > 0 && pieces[count - 1].end == offset;
    return count > 0 ? &pieces[count - 1] : NULL;
}

void writer_free(writer *self) {
    text_free(&self->code);
    text_free(&self->pieces);
}
