/* The tokens of a preprocessed source. A rewrite leaves a token in its place and says what to write
 * for it, so each piece of the C++ can be traced to the user's text. */
#ifndef INGOT_COMPILER_SYNTAX_TOKEN_H
#define INGOT_COMPILER_SYNTAX_TOKEN_H

#include "base/text.h"

#include <string.h>

typedef enum token_kind {
    TOKEN_END, /* one stands before the first token, and one after the last */
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_QUOTED,
    TOKEN_PUNCTUATION,
    TOKEN_ATTRIBUTE, /* the first bracket of [[...]] */
    TOKEN_PRAGMA,    /* "#pragma", which opens a group as a bracket does */
    TOKEN_PRAGMA_END
} token_kind;

typedef struct token {
    const char *start;
    const char *file;         /* as clang names it */
    struct token *partner;    /* the other bracket of a pair */
    const char *prefix;       /* written before it, if not NULL */
    const char *replacement;  /* written for it, if not NULL; for a whole attribute or pragma */
    struct token *moved_body; /* the "{" of a body that is written between those two, or NULL */
    int32_t length;
    int32_t line;
    int32_t symbol; /* equal words have equal numbers, from 1; other tokens have 0 */
    token_kind kind : 8;
    bool is_moved; /* it opens such a body, and only a ";" is written in that one's own place */
} token;

/* From `first` up to but not including `end`. */
typedef struct span {
    token *first;
    token *end;
} span;

static inline bool is(const token *t, const char *spelling) {
    return (size_t)t->length == strlen(spelling) &&
           memcmp(t->start, spelling, strlen(spelling)) == 0;
}

static inline bool same_spelling(const token *a, const token *b) {
    return a->length == b->length && memcmp(a->start, b->start, (size_t)a->length) == 0;
}

static inline bool opens_group(const token *t) {
    return t->partner && t->partner > t;
}

/* The next token, past the group if `t` opens one. */
static inline token *after(token *t) {
    return (opens_group(t) ? t->partner : t) + 1;
}

static inline span inside(token *opener) {
    return (span){opener + 1, opener->partner};
}

static inline bool is_empty(span tokens) {
    return tokens.first == tokens.end;
}

/* `spellings` are separated by single spaces. */
bool is_any(const token *t, const char *spellings);

bool is_address_space(const token *t);

/* A word whose parentheses are neither a call nor a parameter list: decltype, alignas and so on. */
bool is_specifier_with_operand(const token *t);

/* The token after the ">" that closes `opener`, or NULL if it seems to be a comparison. */
token *after_angles(token *opener);

/* As after(), but a name's template arguments and a specifier's operand go with it. */
token *after_term(token *t);

/* The name of an attribute that stands in `tokens`, outside any other group; or NULL. */
token *find_attribute(span tokens, const char *name);

/* The arguments of the attribute whose name is `name`. Empty if it has none, or `name` is NULL. */
span attribute_arguments(token *name);

/* The first token so spelled that is in no group or template arguments; or the end. */
token *find_outermost(span tokens, const char *spelling);

/* Takes what precedes the next comma from a list of parameters. */
span take_parameter(span *list);

/* The name that a parameter declares, or NULL. */
token *parameter_name(span parameter);

/* Appends the tokens as the user spelled them, with spaces only between words. */
void spell(span tokens, text *out);

#endif
