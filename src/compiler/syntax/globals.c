/* A built-in attribute on a variable at program scope. Each thread has its own value, so the
 * variable is only declared, and each function that names it gets a copy that hides it:
 *
 *     uint at [[thread_position_in_grid]];      extern uint at;
 *     void f() { BODY }                         void f() { const auto at = ...; { BODY } }
 *
 * C++'s own rules then tell its uses from those of other variables with that name. */
#include "base/status.h"
#include "compiler/syntax/unit.h"

static bool has_parameter_named(const declaration *function, const token *name) {
    for (span list = inside(function->parameters); !is_empty(list);) {
        const token *own = parameter_name(take_parameter(&list));
        if (own && own->symbol == name->symbol) {
            return true;
        }
    }
    return false;
}

static bool is_member_of(const declaration *function, const declaration *owner) {
    if (function->owner || function->full_name.first == function->name) {
        return function->owner == owner;
    }
    return owner->name && function->full_name.first->symbol == owner->name->symbol;
}

static bool sees(const unit *self, const declaration *function, const declaration *variable) {
    const token *name = variable->name;
    for (const declaration *each = self->by_symbol[name->symbol]; each; each = each->namesake) {
        bool is_nearer = each->owner ? is_member_of(function, each->owner)
                                     : strcmp(each->scope, variable->scope) != 0 &&
                                           strcmp(each->scope, function->scope) == 0;
        if (is_nearer) {
            return false;
        }
    }
    for (const token *t = function->body; t < function->body->partner; t++) {
        if (t->symbol == name->symbol && !is_any(t - 1, ". -> ::")) {
            return !has_parameter_named(function, name);
        }
    }
    return false;
}

static void give_copy(unit *self, const declaration *function, const char *name,
                      const char *value) {
    token *first = function->body;
    token *last = first->partner;
    first->replacement = unit_format(self, "%s const auto %s = %s; {",
                                     first->replacement ? first->replacement : "{", name, value);
    last->prefix = unit_format(self, "} %s", last->prefix ? last->prefix : "");
}

/* A name with its namespace passes by the copy, so the value itself takes its place. */
static void replace_qualified(const unit *self, const declaration *variable, const char *value) {
    const char *scope = variable->scope;
    for (token *t = variable->tokens.end; t < self->tokens.end; t++) {
        if (t->symbol != variable->name->symbol || !is(t - 1, "::")) {
            continue;
        }
        token *first = t;
        for (size_t left = strlen(scope); left > 0 && is(first - 1, "::"); first -= 2) {
            size_t length = (size_t)first[-2].length + strlen("::");
            if (length > left || memcmp(scope + left - length, first[-2].start, length - 2) != 0) {
                break;
            }
            left -= length;
        }
        first -= is(first - 1, "::");
        bool has_other_scope =
            is(first, "::") && (first[-1].symbol || is(first - 1, ">")) && !is(first - 1, "return");
        for (; !has_other_scope && first <= t; first++) {
            first->replacement = first == t ? value : "";
        }
    }
}

static void rewrite_built_in(unit *self, const declaration *variable, const token *attribute) {
    for (token *t = variable->tokens.first; t < variable->name; t = after_term(t)) {
        t->replacement = is_any(t, "static extern") ? "" : t->replacement;
    }
    variable->tokens.first->prefix = "extern";
    const char *name = unit_spell(self, variable->full_name);
    const char *value = unit_format(self, "__ingot_context()->%.*s().as<decltype(::%s%s)>()",
                                    attribute->length, attribute->start, variable->scope, name);
    replace_qualified(self, variable, value);
    for (const declaration *each = variable->next; each; each = each->next) {
        if (each->kind == DECLARATION_FUNCTION && each->body && sees(self, each, variable)) {
            give_copy(self, each, name, value);
        }
    }
}

ingot_status rewrite_global_attributes(unit *self, const declaration *variable) {
    for (token *group = variable->tokens.first; group < variable->head_end; group = after(group)) {
        token *end = group->kind == TOKEN_ATTRIBUTE ? group->partner : group;
        for (token *t = group + 2; t < end; t = after(t)) {
            if (is_any(t, "buffer texture sampler")) {
                return FAIL_AT(self, t,
                               "Ingot does not support bindings at program scope; make '%.*s' a "
                               "parameter of the kernel",
                               variable->name->length, variable->name->start);
            }
            if (is_built_in_attribute(t)) {
                rewrite_built_in(self, variable, t);
            }
        }
    }
    return INGOT_OK;
}
