/* Reading single tokens and line markers. The text ends with a zero byte. */
#ifndef INGOT_COMPILER_SYNTAX_SCAN_H
#define INGOT_COMPILER_SYNTAX_SCAN_H

#include "compiler/syntax/token.h"

/* The bytes of white space at `start`, short of a line feed. */
size_t scan_blanks(const char *start);

/* The kind and length of the token at `start`, which is neither white space nor the end. */
token scan_token(const char *start);

typedef struct line_marker {
    int32_t line;
    bool enters; /* the file is being included, rather than returned to or named by #line */
} line_marker;

/* Reads the preprocessor's `# 12 "file" 1`, if `start` is one, and appends the file's name. */
bool scan_line_marker(const char *start, line_marker *marker, text *file);

/* Appends what the string literal at `start` stands for, and returns its end. */
const char *scan_string(const char *start, text *value);

#endif
