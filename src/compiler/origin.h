/* Where a source came from, and quoting it in messages. */
#ifndef INGOT_COMPILER_ORIGIN_H
#define INGOT_COMPILER_ORIGIN_H

#include "base/text.h"

enum { SOURCE_LIMIT = 64 << 20 };

/* What clang calls the source, which it reads from standard input. */
#define MAIN_FILE "<stdin>"

typedef struct origin {
    const char *name;   /* for messages */
    bool is_file;       /* `name` is its path */
    const char *folder; /* absolute; quoted includes start here; NULL in an archive */
    const char *contents;
} origin;

const char *skip_byte_order_mark(const char *contents);

/* These take a file as clang names it. They append its name for the user, and its path. */
void origin_name(const origin *self, const char *file, text *name);
void origin_path(const origin *self, const char *file, text *path);

/* Appends a line without its ending; nothing if it cannot be read. */
void origin_line(const origin *self, const char *file, int64_t line, text *out);

/* Appends "file:line:column: message", then the line and a caret. Columns count bytes from 1. */
void origin_describe(const origin *self, const char *file, int64_t line, int64_t column,
                     const char *message, text *out);

#endif
