/* C++ for clang, and which of the user's tokens each piece of it stands for. */
#ifndef INGOT_COMPILER_GENERATE_WRITER_H
#define INGOT_COMPILER_GENERATE_WRITER_H

#include "compiler/syntax/selection.h"

/* Its name in the workspace. */
#define GENERATED_FILE "source.cpp"

typedef struct piece {
    size_t offset;
    size_t end; /* of the token's own text, or 0 if what is here was generated for it */
    const unit *parsed;
    const token *at;
} piece;

/* A zeroed one is empty. */
typedef struct writer {
    text code;
    text pieces;
    const portion *current; /* where the tokens that are written come from */
} writer;

/* Writes the tokens as the rewrites left them. */
void write_tokens(writer *self, span tokens);

/* Errors in what is added to `code` from now on are the fault of this token. */
void write_blame(writer *self, const token *at);

/* The #defines and #includes that the selection needs. */
void write_preamble(writer *self, const selection *chosen, bool precise_math);

/* What clang's line and column stand for, or NULL. */
const piece *writer_find(const writer *self, int64_t line, int64_t column, bool *past_end);

void writer_free(writer *self);

#endif
