/* Reading single tokens and line markers. The text ends with a zero byte. */
#ifndef INGOT_COMPILER_SYNTAX_SCAN_H
#define INGOT_COMPILER_SYNTAX_SCAN_H

#include "compiler/syntax/token.h"

/* The bytes of white space at `start`, short of a line feed. */
size_t scan_blanks(const char *start);

/* The kind and length of the token at `start`, which is neither white space nor the end. */
token scan_token(const char *start);

/* Past the white space and comments at `at`. It stops at the end of the line unless `across_lines`,
 * though a block comment or a backslash carries a line on. */
const char *skip_blanks(const char *at, bool across_lines);

/* The next token of the line, which is empty at its end. The cursor moves past it. */
token take_from_line(const char **cursor);

/* The line break or the end of the text at which a directive that holds `at` would end. */
const char *line_end(const char *at);

typedef struct line_marker {
    int32_t line;
    bool enters; /* the file is being included, rather than returned to or named by #line */
} line_marker;

/* Reads the preprocessor's `# 12 "file" 1`, if `start` is one, and appends the file's name. */
bool scan_line_marker(const char *start, line_marker *marker, text *file);

/* Appends what the string literal at `start` stands for, and returns its end. */
const char *scan_string(const char *start, text *value);

#endif
