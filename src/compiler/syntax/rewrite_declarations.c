/* The rewrites that depend on what a declaration is. */
#include "base/status.h"
#include "compiler/syntax/unit.h"

token *find_specifier(const declaration *self, const char *spellings) {
    for (token *t = self->tokens.first; t < self->full_name.first; t = after_term(t)) {
        if (is_any(t, spellings)) {
            return t;
        }
    }
    return NULL;
}

static bool is_marked(const declaration *self, const char *stage) {
    return find_specifier(self, stage) ||
           find_attribute((span){self->tokens.first, self->head_end}, stage);
}

/* Then clang makes no code for it unless the kernel calls it. */
static void make_inline(const declaration *function) {
    token *first = function->tokens.first;
    while (first->kind == TOKEN_ATTRIBUTE) {
        first = first->partner + 1;
    }
    if (!function->owner && !first->prefix && !is_any(first, "template extern")) {
        first->prefix = "inline";
    }
}

static void rewrite_function(unit *self, declaration *function) {
    if (function->body) {
        rewrite_threadgroup_variables(self, function->body);
        make_inline(function);
    }
    token *keyword = find_specifier(function, "kernel");
    if (keyword) {
        keyword->replacement = "";
    }
    function->is_kernel = !function->owner && is_marked(function, "kernel");
    /* A type may be called "vertex", but then no other type follows it. */
    token *stage = find_specifier(function, "vertex fragment");
    span head = {function->tokens.first, function->head_end};
    function->is_graphics =
        !function->owner &&
        ((stage && !self->by_symbol[stage->symbol]) || find_attribute(head, "vertex") ||
         find_attribute(head, "fragment") || find_attribute(head, "mesh") ||
         find_attribute(head, "object") || find_attribute(head, "intersection"));
    function->dropped |= function->is_graphics;

    const declaration *owner = function->owner;
    if (function->parameters && owner && owner->name &&
        same_spelling(owner->name, function->name)) {
        for (token *t = after(function->parameters); t < function->head_end; t++) {
            t->replacement = is(t, "constant") ? "" : t->replacement;
        }
    }
}

/* What is left of `constant T name [[function_constant(i)]]` before the name is T. */
static ingot_status rewrite_function_constant(unit *self, declaration *variable, token *attribute) {
    if (variable->kind != DECLARATION_VARIABLE || !is(variable->head_end, ";") ||
        is_empty(attribute_arguments(attribute))) {
        return FAIL_AT(self, attribute,
                       "declare each function constant by itself, with an index and no value: "
                       "constant T name [[function_constant(index)]];");
    }
    variable->kind = DECLARATION_CONSTANT;
    for (token *t = variable->tokens.first; t < variable->name; t = after_term(t)) {
        t->replacement = is_any(t, "static extern constant const constexpr") ? "" : t->replacement;
    }
    return INGOT_OK;
}

static ingot_status rewrite_variable(unit *self, declaration *variable) {
    bool is_indirect = find_specifier(variable, "* &");
    token *space = find_specifier(variable, "threadgroup");
    if (space && !is_indirect && !variable->owner) {
        return FAIL_AT(self, space, "a threadgroup variable must be declared inside a kernel");
    }
    /* C++ lets only an integer member have its value in the class, unless it is inline. */
    token *storage = find_specifier(variable, "static");
    if (variable->owner && storage && is_any(variable->head_end, "= {") &&
        !find_specifier(variable, "constexpr inline")) {
        storage->replacement = "static inline";
    }
    return variable->owner ? INGOT_OK : rewrite_global_attributes(self, variable);
}

static bool has_primary(const declaration *specialisation) {
    enum { FARTHEST_PRIMARY = 1024 };
    const declaration *each = specialisation->namesake;
    for (int i = 0; each && i < FARTHEST_PRIMARY; i++, each = each->namesake) {
        if (!each->owner && each->full_name.end == each->name + 1) {
            return true;
        }
    }
    return false;
}

/* Operators, members defined outside their class, and what the language or the library calls. */
static bool is_used_unnamed(const declaration *self) {
    if (self->kind == DECLARATION_OTHER) {
        return true;
    }
    bool specialises = self->full_name.end > self->name + 1 ||
                       self->header.end - self->header.first == 3; /* template <> */
    return is_any(self->name, "operator begin end get") || self->full_name.first != self->name ||
           is(self->name - 1, "~") || strncmp(self->scope, "metal::", strlen("metal::")) == 0 ||
           (specialises && !has_primary(self));
}

/* A program may add a type or a variable to namespace metal that Apple's library lacks and this one
 * has. From there on the name means the program's own, unless it is a member's name too. */
static void hide_library_name(unit *self, const declaration *added) {
    bool defines = added->kind == DECLARATION_ALIAS || added->kind == DECLARATION_VARIABLE ||
                   (added->kind == DECLARATION_CLASS && added->body);
    if (!defines || added->owner || added->name->replacement ||
        added->full_name.end != added->full_name.first + 1 ||
        strcmp(added->scope, "metal::") != 0) {
        return;
    }
    token *first = added->name;
    for (const declaration *each = added->namesake; each; each = each->namesake) {
        first = strcmp(each->scope, added->scope) == 0 ? each->name : first;
    }
    for (token *t = first; t < self->tokens.end; t++) {
        if (t->symbol == first->symbol && is_any(t - 1, ". ->")) {
            return;
        }
    }
    const char *name = unit_format(self, "%.*s" OWN_SUFFIX, first->length, first->start);
    for (token *t = first; t < self->tokens.end; t++) {
        t->replacement = t->symbol == first->symbol ? name : t->replacement;
    }
}

static ingot_status rewrite_declaration(unit *self, declaration *each) {
    token *constant =
        each->owner || each->parameters
            ? NULL
            : find_attribute((span){each->tokens.first, each->head_end}, "function_constant");
    if (constant) {
        return rewrite_function_constant(self, each, constant);
    }
    if (each->kind == DECLARATION_FUNCTION || each->kind == DECLARATION_INSTANTIATION) {
        rewrite_function(self, each);
    }
    return each->kind == DECLARATION_VARIABLE ? rewrite_variable(self, each) : INGOT_OK;
}

ingot_status rewrite_declarations(unit *self) {
    for (declaration *each = self->declarations; each; each = each->next) {
        TRY(rewrite_declaration(self, each));
        hide_library_name(self, each);
        if (each->body && each->body->is_moved) {
            finish_moved_function(each);
        }
        /* A kernel's wrapper instantiates what it calls. */
        each->dropped |= each->kind == DECLARATION_INSTANTIATION;
        each->always_kept = !each->owner && !each->dropped && is_used_unnamed(each);
    }
    /* Members are written as part of their class. */
    for (declaration *each = self->declarations; each; each = each->next) {
        for (token *t = each->tokens.first; each->owner && each->dropped && t < each->tokens.end;
             t++) {
            t->prefix = NULL;
            t->replacement = "";
        }
    }
    return INGOT_OK;
}
