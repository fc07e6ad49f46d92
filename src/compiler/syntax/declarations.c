/* Splits namespaces and classes into declarations, and finds what each one names.
 *
 * It refuses nothing. What it cannot make out becomes DECLARATION_OTHER, which always reaches
 * clang, so a mistake in the source gets clang's message. */
#include "base/status.h"
#include "compiler/syntax/unit.h"

typedef struct parser {
    unit *parsed;
    declaration **tail;
} parser;

/* What has been seen of a declaration's head. */
typedef struct head {
    token *class_key; /* struct, class, union or enum */
    token *tag;       /* the name after it */
    bool is_alias;
    bool declares_several;
} head;

static ingot_status parse_scope(parser *self, span tokens, const char *scope, declaration *owner);

static declaration *add(parser *self, token *first, const char *scope, declaration *owner) {
    declaration *added = arena_alloc(&self->parsed->memory, sizeof *added);
    if (added) {
        *added = (declaration){.number = self->parsed->declaration_count++,
                               .tokens = {first, first},
                               .head_end = first,
                               .scope = scope,
                               .owner = owner};
        *self->tail = added;
        self->tail = &added->next;
    }
    return added;
}

static ingot_status add_other(parser *self, span tokens, const char *scope) {
    declaration *added = add(self, tokens.first, scope, NULL);
    if (!added) {
        return FAIL_NO_MEMORY("the source's declarations");
    }
    added->tokens = tokens;
    return INGOT_OK;
}

static bool is_keyword(const token *t) {
    return is_address_space(t) || is_specifier_with_operand(t) ||
           is_any(t, "const volatile static inline constexpr extern explicit friend typename final "
                     "template void bool char short int long float signed unsigned auto kernel");
}

/* The "(" of the parameters, given the word "operator". */
static token *operator_parameters(token *t, const token *end) {
    t = is(t + 1, "(") ? after(t + 1) : t + 1;
    while (t < end && !is_any(t, "( ;")) {
        t = after_term(t);
    }
    return t;
}

/* Takes the word at `t` for the name, until a later one is found. Returns what follows it. */
static token *read_name(declaration *self, head *seen, token *t, const token *end) {
    token *next = is(t, "operator") ? operator_parameters(t, end) : after_term(t);
    bool continues = self->name && is(t - 1, "::") && self->full_name.end == t - 1;
    self->full_name = (span){continues ? self->full_name.first : t, next};
    self->name = t;
    if (seen->class_key && !self->body && (!seen->tag || continues)) {
        seen->tag = t;
    }
    return next;
}

static token *skip_to_brace(token *t, const token *end) {
    while (t < end && !is_any(t, "{ ;")) {
        t = after_term(t);
    }
    return t;
}

/* Reads up to the parameters, the initialiser or the semicolon, and returns it. */
static token *read_head(declaration *self, head *seen, token *t, token *end) {
    while (t < end && !is_any(t, "; = (")) {
        if (is_any(t, "struct class union enum")) {
            seen->class_key = seen->class_key ? seen->class_key : t;
            t++;
        } else if (is_any(t, "typedef using")) {
            seen->is_alias = true;
            t++;
        } else if (t->kind == TOKEN_WORD && !is_keyword(t)) {
            t = read_name(self, seen, t, end);
        } else if (is(t, ":") && seen->class_key) {
            t = skip_to_brace(t, end);
        } else if (is(t, "{") && (!seen->class_key || self->body)) {
            break;
        } else {
            self->body = is(t, "{") ? t : self->body;
            seen->declares_several |= is(t, ",");
            t = after_term(t);
        }
    }
    return t < end ? t : end;
}

/* Reads from a function's parameters to its end. */
static token *read_function(declaration *self, token *t, token *end) {
    self->parameters = t;
    self->body = NULL;
    t = after(t);
    while (t < end && !is_any(t, "{ ; : = ,")) {
        t = after_term(t);
    }
    self->head_end = t < end ? t : end;
    bool initialises_members = is(t, ":");
    for (; t < end && !is(t, ";"); t = after(t)) {
        if (is(t, "{") && (!initialises_members || is_any(t - 1, ") } ..."))) {
            self->body = t;
            return after(t);
        }
    }
    return t < end ? t + 1 : end;
}

static token *read_initialiser(head *seen, token *t, token *end) {
    for (; t < end && !is(t, ";"); t = after(t)) {
        /* The comma of `a<b, c>` is followed by no declarator. */
        seen->declares_several |=
            is(t, ",") &&
            (is_any(t + 1, "* &") || (t[1].kind == TOKEN_WORD && is_any(t + 2, "= [ { ( ;")));
    }
    return t < end ? t + 1 : end;
}

static declaration_kind classify(declaration *self, const head *seen) {
    bool defines_tag = seen->tag && (self->body || self->name == seen->tag);
    if (!self->name || seen->declares_several || (self->body && is(seen->class_key, "enum")) ||
        (defines_tag && self->name != seen->tag)) {
        return DECLARATION_OTHER;
    }
    if (defines_tag) {
        self->head_end = self->body ? self->body : self->head_end;
        return DECLARATION_CLASS;
    }
    if (seen->is_alias) {
        bool names_itself = is(self->head_end, "=") ||
                            (is(self->head_end, ";") && !is(self->tokens.first, "using"));
        return names_itself ? DECLARATION_ALIAS : DECLARATION_OTHER;
    }
    return is(self->head_end, "(") ? DECLARATION_OTHER : DECLARATION_VARIABLE;
}

static bool starts_parameters(const declaration *self, const head *seen, token *t) {
    if (!is(t, "(") || !self->name || seen->is_alias || is_any(t + 1, "* &") ||
        is(self->name, "static_assert") || (seen->class_key && self->body)) {
        return false;
    }
    token *next = self->full_name.end;
    return (next->kind == TOKEN_ATTRIBUTE ? after(next) : next) == t;
}

static void read_declaration(declaration *self, token *end) {
    token *t = self->tokens.first;
    bool instantiates =
        (is(t, "template") && !is(t + 1, "<")) || (is(t, "extern") && is(t + 1, "template"));
    while (t < end && t->kind == TOKEN_ATTRIBUTE) {
        t = after(t);
    }
    if (is(t, "template") && is(t + 1, "<")) {
        self->header = (span){t, after_term(t)};
        t = self->header.end;
    }
    head seen = {0};
    t = read_head(self, &seen, t, end);
    if (starts_parameters(self, &seen, t)) {
        self->tokens.end = read_function(self, t, end);
        self->kind = is(self->head_end, ",") ? DECLARATION_OTHER : DECLARATION_FUNCTION;
    } else {
        self->head_end = t;
        self->tokens.end = read_initialiser(&seen, t, end);
        self->kind = classify(self, &seen);
    }
    if (instantiates && self->name) {
        self->kind = DECLARATION_INSTANTIATION;
    }
    if (self->kind == DECLARATION_OTHER) {
        self->name = NULL;
    }
}

/* The "{" of the namespace or the linkage block that starts at `t`, or NULL. */
static token *block_at(token *t) {
    if (is(t, "extern") && t[1].kind == TOKEN_QUOTED) {
        return is(t + 2, "{") ? t + 2 : NULL;
    }
    t += is(t, "inline");
    if (!is(t, "namespace")) {
        return NULL;
    }
    while (t->kind == TOKEN_WORD || is(t, "::")) {
        t++;
    }
    return is(t, "{") ? t : NULL;
}

static ingot_status parse_block(parser *self, token *first, token *brace, const char *scope) {
    const char *inner = scope;
    if (is(first, "namespace") && first + 1 < brace) {
        const char *name = unit_spell(self->parsed, (span){first + 1, brace});
        inner = unit_format(self->parsed, "%s%s::", scope, name);
    }
    TRY(add_other(self, (span){first, brace + 1}, scope));
    TRY(parse_scope(self, inside(brace), inner, NULL));
    return add_other(self, (span){brace->partner, brace->partner + 1}, scope);
}

/* Advances `tokens` past one declaration. */
static ingot_status parse_declaration(parser *self, span *tokens, const char *scope,
                                      declaration *owner) {
    declaration *added = add(self, tokens->first, scope, owner);
    if (!added) {
        return FAIL_NO_MEMORY("the source's declarations");
    }
    read_declaration(added, tokens->end);
    tokens->first = added->tokens.end;
    if (added->name && added->kind != DECLARATION_INSTANTIATION) {
        added->namesake = self->parsed->by_symbol[added->name->symbol];
        self->parsed->by_symbol[added->name->symbol] = added;
    }
    bool has_members = added->body && !added->parameters;
    return has_members ? parse_scope(self, inside(added->body), scope, added) : INGOT_OK;
}

/* The lexer's limit on nesting bounds the recursion. */
static ingot_status parse_scope(parser *self, span tokens, const char *scope, declaration *owner) {
    while (tokens.first < tokens.end) {
        token *t = tokens.first;
        token *brace = owner ? NULL : block_at(t);
        if (brace) {
            TRY(parse_block(self, t, brace, scope));
            tokens.first = after(brace);
        } else if (t->kind == TOKEN_PRAGMA) {
            TRY(owner ? INGOT_OK : add_other(self, (span){t, after(t)}, scope));
            tokens.first = after(t);
        } else if (owner && is_any(t, "public protected private") && is(t + 1, ":")) {
            tokens.first += 2;
        } else if (is(t, ";")) {
            tokens.first++;
        } else {
            TRY(parse_declaration(self, &tokens, scope, owner));
        }
    }
    return INGOT_OK;
}

ingot_status find_declarations(unit *self) {
    self->by_symbol =
        arena_alloc(&self->memory, (size_t)self->symbol_count * sizeof(declaration *));
    if (!self->by_symbol) {
        return FAIL_NO_MEMORY("the source's declarations");
    }
    parser reader = {self, &self->declarations};
    return parse_scope(&reader, self->tokens, "", NULL);
}
