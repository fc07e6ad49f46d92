/* Joins a library's sources. They become one translation unit, so what two of them took from the
 * same header is written once, and a name that they define differently is renamed in the later. */
#include "base/status.h"
#include "compiler/syntax/selection.h"

static bool is_definition(const declaration *self) {
    if (self->kind == DECLARATION_FUNCTION || self->kind == DECLARATION_CLASS) {
        return self->body || is(self->head_end, "=");
    }
    return self->kind != DECLARATION_VARIABLE || !is(self->head_end, ";") ||
           !find_specifier(self, self->owner ? "static" : "extern");
}

static bool is_linked(const declaration *self) {
    return (self->kind == DECLARATION_FUNCTION || self->kind == DECLARATION_VARIABLE) &&
           !self->dropped && (self->owner || !find_specifier(self, "static"));
}

static const declaration *outermost(const declaration *self) {
    while (self->owner) {
        self = self->owner;
    }
    return self;
}

/* Chooses each definition of the name that another source has. */
static ingot_status link_name(selection *self, const unit *units, int64_t unit_count,
                              const portion *from, const declaration *wanted, bool *grew) {
    for (int64_t source = 0; source < unit_count; source++) {
        const declaration *each = source == from->source ? NULL : units[source].declarations;
        for (; each; each = each->next) {
            if (each->owner || !each->name || !same_spelling(each->name, wanted->name) ||
                !is_linked(each) || !is_definition(each) || each->is_kernel ||
                find_specifier(each, "inline")) {
                continue;
            }
            portion *other = selection_portion(self, units, source);
            if (!other) {
                return FAIL_NO_MEMORY("a kernel's declarations");
            }
            *grew |= !other->chosen[each->number];
            portion_choose(other, each);
        }
    }
    return INGOT_OK;
}

static bool is_defined_in(const unit *parsed, const declaration *wanted) {
    for (const declaration *each = parsed->by_symbol[wanted->name->symbol]; each;
         each = each->namesake) {
        if (each->kind == wanted->kind && is_definition(each) &&
            each->signature == wanted->signature) {
            return true;
        }
    }
    return false;
}

static bool is_identical(const portion *own, const declaration *a, const declaration *b) {
    if (a->tokens.end - a->tokens.first != b->tokens.end - b->tokens.first ||
        strcmp(a->scope, b->scope) != 0) {
        return false;
    }
    for (const token *left = a->tokens.first, *right = b->tokens.first; left < a->tokens.end;
         left++, right++) {
        if (!same_spelling(left, right) || own->renamed[left->symbol]) {
            return false;
        }
    }
    return true;
}

static bool collides(const declaration *a, const declaration *b) {
    if (!a->name || !b->name || !same_spelling(a->name, b->name) || a->full_name.first != a->name ||
        strcmp(a->scope, b->scope) != 0) {
        return false;
    }
    bool are_functions = a->kind == DECLARATION_FUNCTION && b->kind == DECLARATION_FUNCTION;
    if (are_functions && a->signature != b->signature) {
        return false;
    }
    bool is_private = find_specifier(a, "static") || find_specifier(b, "static");
    return is_private || (is_definition(a) && is_definition(b));
}

/* A namespace's braces and a pragma must be repeated. */
static bool may_be_left_out(const declaration *self) {
    return self->kind != DECLARATION_OTHER || is(self->tokens.end - 1, ";");
}

static void reconcile(const selection *self, portion *own, const declaration *later) {
    bool collided = false;
    for (const portion *other = self->portions; other != own; other = other->next) {
        for (const declaration *each = other->parsed->declarations; each; each = each->next) {
            if (!other->chosen[each->number] ||
                (each->name && other->renamed[each->name->symbol])) {
                continue;
            }
            if (is_identical(own, later, each)) {
                own->chosen[later->number] = false;
                return;
            }
            collided |= collides(later, each);
        }
    }
    if (collided) {
        own->renamed[later->name->symbol] = true;
    }
}

static ingot_status link_portion(selection *self, const unit *units, int64_t unit_count,
                                 const portion *own, bool *grew) {
    for (const declaration *each = own->parsed->declarations; each; each = each->next) {
        if (own->chosen[outermost(each)->number] && is_linked(each) && !is_definition(each) &&
            !is_defined_in(own->parsed, each)) {
            TRY(link_name(self, units, unit_count, own, each, grew));
        }
    }
    return INGOT_OK;
}

ingot_status selection_link(selection *self, const unit *units, int64_t unit_count) {
    for (bool grew = unit_count > 1; grew;) {
        grew = false;
        for (const portion *own = self->portions; own; own = own->next) {
            TRY(link_portion(self, units, unit_count, own, &grew));
        }
    }
    for (portion *own = self->portions ? self->portions->next : NULL; own; own = own->next) {
        for (const declaration *each = own->parsed->declarations; each; each = each->next) {
            if (own->chosen[each->number] && may_be_left_out(each)) {
                reconcile(self, own, each);
            }
        }
    }
    return INGOT_OK;
}
