/* One preprocessed source, parsed just far enough to rewrite it as C++: its tokens, where each
 * declaration begins and ends, and which of them are kernels. Types and expressions are left to
 * clang. Once parsed it does not change, so threads may share it. */
#ifndef INGOT_COMPILER_SYNTAX_UNIT_H
#define INGOT_COMPILER_SYNTAX_UNIT_H

#include "base/arena.h"
#include "compiler/origin.h"
#include "compiler/syntax/token.h"

enum { NESTING_LIMIT = 256 };

/* Ends a name that was changed to avoid another. Messages leave it out. */
#define OWN_SUFFIX "__ingot_own"

typedef enum declaration_kind {
    DECLARATION_OTHER, /* an enum, a pragma, a namespace's brace, or what is not understood */
    DECLARATION_FUNCTION,
    DECLARATION_CLASS,
    DECLARATION_ALIAS,
    DECLARATION_VARIABLE,
    DECLARATION_CONSTANT, /* a function constant */
    DECLARATION_INSTANTIATION
} declaration_kind;

typedef struct declaration {
    declaration_kind kind;
    int32_t number;               /* in the unit, from 0 */
    struct declaration *next;     /* in the source; a class comes before its members */
    struct declaration *namesake; /* the previous one with this name, in any scope */
    struct declaration *owner;    /* the class of a member */
    const char *scope;            /* its namespaces: "" or "a::b::" */
    span tokens;
    span header;          /* template <...> */
    token *name;          /* NULL unless it declares exactly one */
    span full_name;       /* with its qualifiers and template arguments */
    token *parameters;    /* a function's "(" */
    token *head_end;      /* where its body, initialiser or semicolon begins */
    token *body;          /* the "{" of a function or a class */
    bool is_kernel;       /* marked so; it may be a template, or have no body */
    bool always_kept;     /* it can be used without its name being written */
    bool dropped;         /* it is never written */
    bool is_graphics;     /* a vertex, fragment or mesh function, which is dropped */
    bool is_joined;       /* its body has taken in those of earlier overloads; see join.c */
    uint64_t signature;   /* a hash of the types of a function's parameters */
    uint64_t erased_head; /* see overloads.c */
    uint64_t address_spaces;
    const struct declaration *previous_overload; /* with the same erased head */
    struct kernel_syntax *kernel;
} declaration;

typedef struct parameter_syntax {
    span tokens;
    token *name;          /* NULL if it has none */
    token *built_in;      /* its attribute, unless the host binds it */
    token *address_space; /* NULL if none is written */
    token *binding;       /* the attribute that gives its index, or NULL */
    bool optional;        /* a function constant says whether it exists */
} parameter_syntax;

typedef struct kernel_syntax {
    struct kernel_syntax *next;
    const char *name; /* as the host knows it */
    declaration *site;
    declaration *primary; /* the template of an instantiation, and otherwise `site` */
    token *thread_limit;  /* the attribute that gives it, or NULL */
    const char *problem;  /* the message, if it needs what is not supported; or NULL */
    int64_t parameter_count;
    parameter_syntax *parameters;
} kernel_syntax;

typedef struct unit {
    arena memory;
    bool out_of_memory;
    const origin *from;
    span tokens;
    int32_t symbol_count;
    declaration **by_symbol; /* the latest declaration of each word */
    declaration *declarations;
    int32_t declaration_count;
    kernel_syntax *kernels;
} unit;

/* `preprocessed` and `from` must outlive the unit, which is to be freed even after a failure. */
ingot_status unit_parse(unit *self, const origin *from, const char *preprocessed);
void unit_free(unit *self);

/* Refuses two kernels of one name, in any of a library's sources. */
ingot_status check_kernel_names(const unit *units, int64_t unit_count);

/* Sets the message to an error at the token's place in the user's text. */
void unit_complain(const unit *self, const token *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define FAIL_AT(self, at, ...) (unit_complain(self, at, __VA_ARGS__), INGOT_ERROR_COMPILE)

/* The column of the token in the user's line, or of what follows it. */
int64_t unit_column(const unit *self, const token *at, bool past_end);

/* The steps of unit_parse(), in order. */
ingot_status lex(unit *self, const char *preprocessed, size_t bytes);
ingot_status rewrite_tokens(unit *self);
ingot_status find_declarations(unit *self);
ingot_status merge_overloads(unit *self);
ingot_status rewrite_declarations(unit *self);
ingot_status find_kernels(unit *self);

/* For those steps. When memory runs out these give "" and set `out_of_memory`. */
const char *unit_format(unit *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *unit_spell(unit *self, span tokens);

/* Makes `later` do the work of `earlier` too, which differs by address space. False if it cannot.
 * The second call is for `earlier`, once its other rewrites are done. */
bool join_overloads(unit *self, declaration *earlier, declaration *later);
void finish_moved_function(const declaration *function);

/* The first of the words before its name that is one of `spellings`, or NULL. */
token *find_specifier(const declaration *self, const char *spellings);

/* Such as thread_position_in_grid. */
bool is_built_in_attribute(const token *t);

/* For a variable at program scope: gives it the value of a built-in attribute, if it has one. */
ingot_status rewrite_global_attributes(unit *self, const declaration *variable);

/* Turns the threadgroup variables of a function's body into references. */
void rewrite_threadgroup_variables(unit *self, token *body);

#endif
