/* With address spaces erased, overloads that differ in nothing else would collide. Most have
 * equal bodies, and the first is kept. The others are joined, or else neither can be used. */
#include "base/status.h"
#include "compiler/store/digest.h"
#include "compiler/syntax/unit.h"

/* The place in the parameter list of the name that `t` spells, or -1. */
static int parameter_number(const declaration *function, const token *t) {
    span list = function->parameters && t->symbol ? inside(function->parameters) : (span){0};
    for (int number = 0; !is_empty(list); number++) {
        const token *name = parameter_name(take_parameter(&list));
        if (name && name->symbol == t->symbol) {
            return number;
        }
    }
    return -1;
}

typedef struct summary {
    text erased;
    text address_spaces;
    bool pending_const;
} summary;

/* "const T *", "T const *" and "constant T *" come out alike. */
static void summarise(summary *self, span tokens, const token *omitted) {
    for (token *t = tokens.first; t < tokens.end; t++) {
        if (t->kind == TOKEN_ATTRIBUTE) {
            t = t->partner;
        } else if (is(t, "__attribute__") && is(t + 1, "(")) {
            t = t[1].partner;
        } else if (is_address_space(t) || is(t, "const")) {
            self->pending_const |= is_any(t, "const constant");
            text_append(&self->address_spaces, t->start, is(t, "const") ? 0 : (size_t)t->length);
        } else if (t != omitted && !is_any(t, "inline static constexpr")) {
            if (is_any(t, "* & && , ( )")) {
                text_add(&self->erased, self->pending_const ? "const " : "");
                text_add(&self->address_spaces, ",");
                self->pending_const = false;
            }
            text_append(&self->erased, t->start, (size_t)t->length);
            text_add(&self->erased, " ");
        }
    }
}

static ingot_status summarise_head(declaration *self) {
    summary head = {0};
    token *rest = self->tokens.first;
    if (self->parameters) {
        summarise(&head, (span){rest, self->parameters + 1}, NULL);
        size_t start = head.erased.length;
        for (span list = inside(self->parameters); !is_empty(list);) {
            span parameter = take_parameter(&list);
            summarise(&head, (span){parameter.first, find_outermost(parameter, "=")},
                      parameter_name(parameter));
            summarise(&head, (span){parameter.end, list.first}, NULL);
        }
        self->signature =
            digest_of(text_string(&head.erased) + start, head.erased.length - start).low;
        rest = self->parameters->partner;
    }
    summarise(&head, (span){rest, self->head_end}, NULL);
    /* A constructor cannot be const, whatever its address space. */
    bool constructs =
        self->owner && self->owner->name && same_spelling(self->owner->name, self->name);
    text_format(&head.erased, "%d %d %s", head.pending_const && !constructs, self->body != NULL,
                self->scope);
    self->erased_head = digest_of(head.erased.data, head.erased.length).low;
    self->address_spaces = digest_of(head.address_spaces.data, head.address_spaces.length).low;
    head.erased.failed |= head.address_spaces.failed;
    ingot_status status = text_status(&head.erased);
    text_free(&head.erased);
    text_free(&head.address_spaces);
    return status;
}

static token *skip_qualifiers(token *t, const token *end) {
    while (t < end && (is_address_space(t) || is(t, "const"))) {
        t++;
    }
    return t;
}

static bool have_equal_bodies(const declaration *a, const declaration *b) {
    token *left = a->head_end;
    token *right = b->head_end;
    for (;; left++, right++) {
        left = skip_qualifiers(left, a->tokens.end);
        right = skip_qualifiers(right, b->tokens.end);
        if (left == a->tokens.end || right == b->tokens.end) {
            return left == a->tokens.end && right == b->tokens.end;
        }
        bool is_member = is_any(left - 1, ". -> ::");
        int number = is_member ? -1 : parameter_number(a, left);
        if (number != (is_member ? -1 : parameter_number(b, right)) ||
            (number < 0 && !same_spelling(left, right))) {
            return false;
        }
    }
}

/* A function is an error only where it is called. */
static ingot_status forbid(unit *self, const declaration *earlier, const declaration *later) {
    const char *reason = unit_format(self,
                                     "the definitions at lines %d and %d differ only by address "
                                     "space, in a way that Ingot cannot tell apart, and their "
                                     "bodies differ",
                                     earlier->name->line, later->name->line);
    if (later->kind != DECLARATION_FUNCTION) {
        return FAIL_AT(self, later->name, "%s", reason);
    }
    earlier->full_name.first->prefix =
        unit_format(self, "__attribute__((unavailable(\"%s\")))", reason);
    return INGOT_OK;
}

static ingot_status merge(unit *self, declaration *later) {
    /* Far more than any real set of overloads, and it keeps the search linear. */
    enum { FARTHEST_OVERLOAD = 1024 };
    declaration *earlier = later->namesake;
    for (int i = 0; earlier && i < FARTHEST_OVERLOAD; i++, earlier = earlier->namesake) {
        if (earlier->owner != later->owner || earlier->erased_head != later->erased_head ||
            earlier->address_spaces == later->address_spaces) {
            continue;
        }
        later->previous_overload = later->previous_overload ? later->previous_overload : earlier;
        if (earlier->dropped) {
            continue;
        }
        if (!earlier->is_joined && have_equal_bodies(earlier, later)) {
            later->dropped = true;
        } else if (earlier->full_name.first->prefix || !join_overloads(self, earlier, later)) {
            later->dropped = true;
            return forbid(self, earlier, later);
        }
        break;
    }
    return INGOT_OK;
}

ingot_status merge_overloads(unit *self) {
    for (declaration *each = self->declarations; each; each = each->next) {
        if (!each->name || each->kind == DECLARATION_INSTANTIATION) {
            continue;
        }
        bool specialises = each->full_name.end > each->name + 1;
        if (each->kind == DECLARATION_FUNCTION || specialises) {
            TRY(summarise_head(each));
            TRY(merge(self, each));
        }
    }
    return INGOT_OK;
}
