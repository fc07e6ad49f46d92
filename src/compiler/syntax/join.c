/* Overloads that differ by address space and by body become one function, in the later's place:
 *
 *     int f(device int *a) { A }            int f(int *a);
 *     int f(thread int *b) { B }            int f(int *b) {
 *                                               if (__ingot_is_in(b, ...)) { B }
 *                                               else { auto &a = b; { A } }
 *                                           }
 *
 * src/compiler/codegen/spaces.c answers that question for each call, once it is inlined. */
#include "compiler/address_space.h"
#include "compiler/syntax/unit.h"

/* A pointer or a reference that a function is given: a parameter, or else `this`. */
typedef struct operand {
    span tokens;
    int space_count; /* of the address spaces written in it */
    unsigned space;  /* 0 for one that no kernel can use */
} operand;

enum { THIS = -1 };

static int parameter_count(const declaration *function) {
    int count = 0;
    for (span list = inside(function->parameters); !is_empty(list); take_parameter(&list)) {
        count++;
    }
    return count;
}

static unsigned space_named(const token *t) {
    return (is(t, "thread") * SPACE_THREAD) | (is(t, "threadgroup") * SPACE_THREADGROUP) |
           (is(t, "device") * SPACE_DEVICE) | (is(t, "constant") * SPACE_CONSTANT);
}

static operand operand_of(const declaration *function, int number) {
    operand found = {{function->parameters->partner, function->head_end}, 0, SPACE_THREAD};
    span list = inside(function->parameters);
    for (int i = 0; i <= number; i++) {
        found.tokens = take_parameter(&list);
    }
    found.tokens.end = find_outermost(found.tokens, number == THIS ? "->" : "=");
    for (token *t = found.tokens.first; t < found.tokens.end; t = after_term(t)) {
        if (is_address_space(t)) {
            found.space_count++;
            found.space = space_named(t);
        }
    }
    return found;
}

static int count_in(span tokens, const char *spellings) {
    int count = 0;
    for (const token *t = tokens.first; t < tokens.end; t++) {
        count += is_any(t, spellings);
    }
    return count;
}

/* Gives a parameter a name if it has none; NULL if there is no plain place for one. */
static const char *name_of(unit *self, operand parameter) {
    token *name = parameter_name(parameter.tokens);
    token *last = parameter.tokens.end - 1;
    if (name) {
        return unit_spell(self, (span){name, name + 1});
    }
    if (is_any(last, ") ] void")) {
        return NULL;
    }
    const char *made = unit_format(self, "__ingot_unnamed_%d", (int)(last - self->tokens.first));
    parameter.tokens.end->prefix = made;
    return made;
}

/* The spaces other than its own that the function's earlier overloads give an operand. */
static unsigned rival_spaces(const declaration *later, int number) {
    unsigned spaces = 0;
    for (const declaration *each = later->previous_overload; each; each = each->previous_overload) {
        spaces |= operand_of(each, number).space;
    }
    return spaces & ~operand_of(later, number).space;
}

/* Whether a call means `later`, as an expression. NULL if that cannot be asked. */
static const char *write_question(unit *self, const declaration *later) {
    const char *question = NULL;
    for (int number = THIS; number < parameter_count(later); number++) {
        operand own = operand_of(later, number);
        unsigned rivals = rival_spaces(later, number);
        if (!rivals && own.space_count <= 1) {
            continue;
        }
        const char *name = number == THIS ? "this" : name_of(self, own);
        bool is_reference = number != THIS && count_in(own.tokens, "& &&") > 0;
        if (!name || own.space_count > 1 || (is_reference && count_in(own.tokens, "*") > 0)) {
            return NULL;
        }
        question =
            unit_format(self, "%s%s__ingot_is_in(%s(%s), %u, %u, %d)", question ? question : "",
                        question ? " && " : "", is_reference ? "__builtin_addressof" : "", name,
                        own.space, rivals, later->name->line);
    }
    return question;
}

/* Opens two blocks, in which the earlier body has its own names for the parameters. NULL if it
 * cannot. The detour by other names lets two of them change places. */
static const char *write_names(unit *self, const declaration *earlier, const declaration *later) {
    const char *outer = "";
    const char *inner = "";
    for (int number = 0; number < parameter_count(later); number++) {
        const char *wanted = name_of(self, operand_of(earlier, number));
        if (!wanted) {
            continue;
        }
        const char *given = name_of(self, operand_of(later, number));
        if (!given) {
            return NULL;
        }
        if (strcmp(wanted, given) != 0) {
            outer = unit_format(self, "%s auto &__ingot_given_%d = %s;", outer, number, given);
            inner = unit_format(self, "%s auto &%s = __ingot_given_%d;", inner, wanted, number);
        }
    }
    return unit_format(self, "{%s {%s", outer, inner);
}

static bool can_be_joined(const declaration *function) {
    span head = {function->tokens.first, function->head_end};
    return function->kind == DECLARATION_FUNCTION && function->body == function->head_end &&
           count_in(head, "...") == 0 && find_outermost(head, "constexpr") == head.end;
}

bool join_overloads(unit *self, declaration *earlier, declaration *later) {
    if (!can_be_joined(earlier) || !can_be_joined(later)) {
        return false;
    }
    const char *question = write_question(self, later);
    const char *names = question ? write_names(self, earlier, later) : NULL;
    if (!names) {
        return false;
    }
    token *end = later->body->partner;
    later->body->prefix = unit_format(self, "{ if (%s)", question);
    end->prefix = unit_format(self, "} else %s", names);
    end->moved_body = earlier->body;
    end->replacement = "} } }";
    later->is_joined = true;
    earlier->body->is_moved = true;
    return true;
}

/* What stays behind is a declaration, unless C++ would refuse a second one. */
void finish_moved_function(const declaration *function) {
    span head = {function->tokens.first, function->body};
    bool is_member = function->owner || function->full_name.first != function->name;
    if (is_member || count_in(head, "=") > 0) {
        for (token *t = head.first; t < head.end; t++) {
            t->prefix = NULL;
            t->replacement = "";
        }
    }
}
