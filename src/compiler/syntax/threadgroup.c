/* A threadgroup variable becomes a reference to memory that the executor provides:
 *
 *     threadgroup float tile[8], *row;
 *
 *     typedef float __ingot_base_5;
 *     typedef __ingot_base_5 __ingot_type_7[8];
 *     __ingot_type_7 &tile = __ingot::threadgroup_variable<__ingot_type_7, 7>();
 *     __ingot_base_5 *row;
 *
 * Each number is a token's place, so no two are equal. */
#include "compiler/syntax/unit.h"

/* The first token of the statement, if only specifiers lie between that and the keyword. */
static token *statement_start(token *keyword) {
    int angles = 0;
    token *t = keyword - 1;
    for (; !is_any(t, "; { } :") && t->kind != TOKEN_PRAGMA_END; t--) {
        if (is(t, ")") && is_specifier_with_operand(t->partner - 1)) {
            t = t->partner - 1;
        } else if (is(t, "]") && t->partner->kind == TOKEN_ATTRIBUTE) {
            t = t->partner;
        } else if (is_any(t, "> >>")) {
            angles += t->length;
        } else if (is(t, "<") && angles > 0) {
            angles--;
        } else if (t->partner || is_any(t, "typedef using return <") ||
                   (angles == 0 && t->kind != TOKEN_WORD && !is_any(t, ":: *"))) {
            return NULL;
        }
    }
    return t + 1;
}

/* The "*", "&", "(" or name with which the first declarator begins. */
static token *first_declarator(token *keyword) {
    token *name = NULL;
    token *t = keyword + 1;
    while (t->kind == TOKEN_WORD || t->kind == TOKEN_ATTRIBUTE || is(t, "::") ||
           (is(t, "{") && (is_any(t - 1, "struct union") || is_any(t - 2, "struct union")))) {
        name = t->kind == TOKEN_WORD && !is_specifier_with_operand(t) ? t : name;
        t = after_term(t);
    }
    return is_any(t, "* & &&") || (is(t, "(") && is_any(t + 1, "* &")) ? t : name;
}

/* The first of `spellings`, or the brace that closes the block if the statement has no end. */
static token *skip_to(token *t, const char *spellings) {
    while (!is_any(t, spellings) && (opens_group(t) || !t->partner)) {
        t = after_term(t);
    }
    return t;
}

static bool declares_variable(token *declarator) {
    while (declarator->kind != TOKEN_WORD) {
        declarator = skip_to(declarator, ", ;");
        if (!is(declarator++, ",")) {
            return false;
        }
    }
    return is(skip_to(declarator, ";"), ";");
}

/* Takes the alignment out of the statement, and returns it as a template argument. */
static const char *take_alignment(unit *self, token *t, const token *end) {
    for (; t < end; t++) {
        if (!is_any(t, "alignas aligned __aligned__") || !is(t + 1, "(")) {
            continue;
        }
        const char *operand = unit_spell(self, inside(t + 1));
        for (token *part = t; is(t, "alignas") && part < after(t + 1); part++) {
            part->replacement = "";
        }
        return unit_format(self, ", __ingot::alignment<%s>()", operand);
    }
    return "";
}

static void rewrite_declarator(unit *self, token *name, const char *base, const char *alignment) {
    int number = (int)(name - self->tokens.first);
    name->replacement = unit_format(self, "typedef %s __ingot_type_%d", base, number);
    token *next = skip_to(name, ", ; = { (");
    while (is(next, "(") && is_specifier_with_operand(next - 1)) {
        next = skip_to(after(next), ", ; = { (");
    }
    next->prefix = unit_format(self,
                               "; __ingot_type_%d &%.*s = "
                               "__ingot::threadgroup_variable<__ingot_type_%d, %d%s>()",
                               number, name->length, name->start, number, number, alignment);
    /* Every thread stores an initialiser. It goes by a copy, since an array cannot be assigned. */
    if (is_any(next, "= { (")) {
        next->prefix = unit_format(self, "%s; __ingot_type_%d __ingot_initial_%d", next->prefix,
                                   number, number);
        skip_to(next, ", ;")->prefix =
            unit_format(self, "; __ingot::initialise(%.*s, __ingot_initial_%d)", name->length,
                        name->start, number);
    }
}

static void rewrite_statement(unit *self, token *first, token *declarator) {
    const char *base = unit_format(self, "__ingot_base_%d", (int)(first - self->tokens.first));
    const char *alignment = take_alignment(self, first, skip_to(declarator, ";"));
    for (token *t = first; t < declarator; t++) {
        t->replacement = is(t, "static") ? "" : t->replacement;
    }
    first->prefix = "typedef";
    declarator->prefix = unit_format(self, "%s;", base);
    for (;;) {
        if (declarator->kind == TOKEN_WORD) {
            rewrite_declarator(self, declarator, base, alignment);
        } else {
            declarator->replacement =
                unit_format(self, "%s %.*s", base, declarator->length, declarator->start);
        }
        token *end = skip_to(declarator, ", ;");
        if (!is(end, ",")) {
            return;
        }
        end->replacement = ";";
        declarator = end + 1;
    }
}

void rewrite_threadgroup_variables(unit *self, token *body) {
    for (token *t = body + 1; t < body->partner; t++) {
        token *first = is(t, "threadgroup") ? statement_start(t) : NULL;
        token *declarator = first ? first_declarator(t) : NULL;
        if (declarator && declares_variable(declarator)) {
            rewrite_statement(self, first, declarator);
            t = skip_to(declarator, ";");
        }
    }
}
