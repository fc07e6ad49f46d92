#include "compiler/syntax/token.h"

/* Bounds the search for a ">", so that a long run of comparisons takes linear time. */
enum { LONGEST_TEMPLATE_ARGUMENTS = 2048 };

bool is_any(const token *t, const char *spellings) {
    if (t->length == 0 || t->start[0] == '\0') {
        return false;
    }
    size_t length = (size_t)t->length;
    for (const char *at = strchr(spellings, t->start[0]); at; at = strchr(at + 1, t->start[0])) {
        if ((at == spellings || at[-1] == ' ') && strcspn(at, " ") == length &&
            memcmp(at, t->start, length) == 0) {
            return true;
        }
    }
    return false;
}

bool is_address_space(const token *t) {
    return t->kind == TOKEN_WORD &&
           is_any(t,
                  "device constant thread threadgroup threadgroup_imageblock ray_data object_data");
}

bool is_specifier_with_operand(const token *t) {
    return is_any(t, "decltype alignas __attribute__ __declspec noexcept coherent __typeof__") &&
           is(t + 1, "(");
}

static bool ends_template_arguments(token *t) {
    if (is(t, "{")) {
        return !is_any(after(t), ", > >> .");
    }
    return t->kind == TOKEN_END || is(t, ";") || (t->partner && !opens_group(t));
}

token *after_angles(token *opener) {
    int depth = 1;
    int least_depth = INT32_MAX;
    token *nearest = NULL;
    token *t = opener + 1;
    for (int i = 0; i < LONGEST_TEMPLATE_ARGUMENTS && !ends_template_arguments(t); i++) {
        if (is(t, "<") && t[-1].kind == TOKEN_WORD) {
            depth++;
        } else if (is(t, ">") || is(t, ">>")) {
            depth -= t->length;
            if (depth <= 0) {
                return t + 1;
            }
            nearest = depth < least_depth ? t + 1 : nearest;
            least_depth = depth < least_depth ? depth : least_depth;
        }
        t = after(t);
    }
    /* An inner "<" was a comparison, as in enable_if_t<N < 4>. */
    return nearest;
}

token *after_term(token *t) {
    if (is_specifier_with_operand(t)) {
        return after(t + 1);
    }
    token *end = t->kind == TOKEN_WORD && is(t + 1, "<") ? after_angles(t + 1) : NULL;
    return end ? end : after(t);
}

token *find_attribute(span tokens, const char *name) {
    for (token *group = tokens.first; group < tokens.end; group = after(group)) {
        if (group->kind != TOKEN_ATTRIBUTE) {
            continue;
        }
        for (token *t = group + 2; t < group->partner; t = after(t)) {
            if (is(t, name)) {
                return t;
            }
        }
    }
    return NULL;
}

span attribute_arguments(token *name) {
    return name && is(name + 1, "(") ? inside(name + 1) : (span){0};
}

token *find_outermost(span tokens, const char *spelling) {
    token *t = tokens.first;
    while (t < tokens.end && !is(t, spelling)) {
        t = after_term(t);
    }
    return t < tokens.end ? t : tokens.end;
}

span take_parameter(span *list) {
    token *t = find_outermost(*list, ",");
    span parameter = {list->first, t};
    list->first = t < list->end ? t + 1 : list->end;
    return parameter;
}

token *parameter_name(span parameter) {
    bool has_type = false;
    token *t = parameter.first;
    while (t < parameter.end && !is(t, "=")) {
        if (is(t, "(") && is_any(t + 1, "* & &&")) {
            t++;
            continue;
        }
        bool qualifies =
            is_address_space(t) ||
            is_any(t, "const volatile __restrict __restrict__ restrict typename struct "
                      "class enum union coherent alignas __attribute__");
        if (t->kind == TOKEN_WORD && !qualifies) {
            if (has_type && !is(t - 1, "::") && !is_any(t, "char short int long signed unsigned")) {
                return t;
            }
            has_type = true;
        }
        t = after_term(t);
    }
    return NULL;
}

void spell(span tokens, text *out) {
    for (token *t = tokens.first; t < tokens.end; t++) {
        bool joins = t->kind == TOKEN_WORD || t->kind == TOKEN_NUMBER;
        if (t > tokens.first && joins && t[-1].kind == TOKEN_WORD) {
            text_add(out, " ");
        }
        text_append(out, t->start, (size_t)t->length);
    }
}
