/* Reading single lines of LLVM's textual IR, as clang prints it. Nothing here allocates, and text
 * of an unexpected form gives empty slices. */
#ifndef INGOT_COMPILER_CODEGEN_SYNTAX_H
#define INGOT_COMPILER_CODEGEN_SYNTAX_H

#include <stdbool.h>
#include <stdint.h>

/* Part of a line. */
typedef struct ir_slice {
    const char *begin;
    int length;
} ir_slice;

/* The two values that "%.*s" takes. */
#define IR_PRINT(slice) (slice).length, (slice).begin

ir_slice ir_slice_of(const char *string);
ir_slice ir_between(const char *begin, const char *end);
const char *ir_end(ir_slice slice);
bool ir_equal(ir_slice a, ir_slice b);
bool ir_is(ir_slice slice, const char *string);
bool ir_starts_with(ir_slice slice, const char *prefix);

/* Where `part` first occurs in the slice, or NULL. */
const char *ir_search(ir_slice slice, const char *part);

/* Whether the slice is one of the words of `list`, which has spaces between them. */
bool ir_is_one_of(ir_slice slice, const char *list);

/* Whether the slice is a decimal number, and which. */
bool ir_integer(ir_slice slice, int64_t *value);

/* Each of these moves `*cursor` past what it returns. What is in brackets or quotes stays whole. */

/* Up to a space or a comma: a keyword, a type or a simple value. */
ir_slice ir_take_word(const char **cursor);

/* Up to a comma or to the bracket that closes the list. The comma is skipped. */
ir_slice ir_take_operand(const char **cursor);

/* The next name that starts with `sigil` (% or @), without it. Strings are not searched. */
ir_slice ir_take_name(const char **cursor, char sigil);

/* An operand of a list, counted from 0. */
ir_slice ir_operand(const char *list, int index);

/* An operand's value, which follows its type and attributes. */
ir_slice ir_last_word(ir_slice operand);

/* The bracket that closes the one at `open`, or the end of the line. */
const char *ir_closing(const char *open);

/* A C++ function's name as people write it, without parameters. */
void ir_demangle(ir_slice symbol, char *name, int capacity);

#endif
