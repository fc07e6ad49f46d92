#include "backends/metal/signature.h"

#include "compiler/syntax/scan.h"

static const char THREAD_LIMIT[] = "max_total_threads_per_threadgroup";

/* Empty at the end. */
static token token_at(const char *at) {
    at = skip_blanks(at, true);
    return *at ? scan_token(at) : (token){.start = at};
}

static token next(token t) {
    return token_at(t.start + t.length);
}

static bool spells(token t, const char *spelling) {
    return is(&t, spelling);
}

static bool mentions_before(const char *at, const char *end, const char *word) {
    for (token t = token_at(at); t.length > 0 && t.start < end; t = next(t)) {
        if (spells(t, word)) {
            return true;
        }
    }
    return false;
}

bool source_mentions(const char *source, const char *word) {
    return strstr(source, word) && mentions_before(source, source + strlen(source), word);
}

/* The function that [[host_name("kernel")]] stands before: an instantiation names its template
 * before the first angle bracket, and a plain function is followed by its parameters. */
static token behind_host_name(const char *source, const char *kernel) {
    size_t length = strlen(kernel);
    token t = token_at(source);
    for (; t.length > 0; t = next(t)) {
        token name = spells(t, "host_name") ? next(next(t)) : (token){0};
        if ((size_t)name.length == length + 2 && memcmp(name.start + 1, kernel, length) == 0) {
            break;
        }
    }
    for (token before = t; t.length > 0 && !is_any(&t, "; {"); before = t, t = next(t)) {
        if (spells(next(t), "<") || (spells(before, "void") && spells(next(t), "("))) {
            return t;
        }
    }
    return (token){0};
}

static int depth_change(token t) {
    return is_any(&t, "( [ <") - is_any(&t, ") ] >") - (2 * spells(t, ">>"));
}

/* The first token from `t` on that is not in a directive. */
static token past_directives(token t) {
    while (spells(t, "#")) {
        t = token_at(line_end(t.start));
    }
    return t;
}

/* The comma or the bracket that ends the parameter which begins at `t`. */
static token parameter_end(token t) {
    t = past_directives(t);
    for (int depth = 0; t.length > 0 && (depth > 0 || !is_any(&t, ", )"));) {
        depth += depth_change(t);
        t = past_directives(next(t));
    }
    return t;
}

static const char *list_end(const char *parameters) {
    token end = parameter_end(token_at(parameters));
    while (spells(end, ",")) {
        end = parameter_end(next(end));
    }
    return end.start;
}

signature signature_find(const char *source, const char *kernel) {
    const char *colon = strrchr(kernel, ':');
    const char *plain = colon ? colon + 1 : kernel;
    token name = strstr(source, "host_name") ? behind_host_name(source, kernel) : (token){0};
    bool is_renamed = name.length > 0;
    name = is_renamed ? name : (token){.start = plain, .length = (int32_t)strlen(plain)};

    bool has_limits = strstr(source, THREAD_LIMIT) != NULL;
    const signature unknown = {.may_limit_threads = has_limits};
    signature found = {0};
    const char *head = source;
    token before = {.start = source};
    for (token t = token_at(source); t.length > 0; before = t, t = next(t)) {
        head = is_any(&t, "; }") ? t.start : head;
        if (!spells(before, "void") || !same_spelling(&t, &name) || !spells(next(t), "(")) {
            continue;
        }
        if (found.count == MOST_CANDIDATES) {
            return unknown;
        }
        const char *list = next(t).start + 1;
        const char *end = list_end(list);
        found.lists[found.count++] = list;
        found.has_optional |= mentions_before(list, end, "function_constant");
        /* The attribute may come from a macro, or stand on the instantiation. */
        bool is_bare = !is_renamed && spells(token_at(head + (head != source)), "kernel");
        found.may_limit_threads |=
            has_limits && (!is_bare || mentions_before(head, end, THREAD_LIMIT));
    }
    return found.count > 0 ? found : unknown;
}

static void spell_type(token first, const char *end, declared_parameter *declared) {
    token before = {.start = end};
    int depth = 0;
    for (token t = first; t.start < end; before = t, t = past_directives(next(t))) {
        bool is_word = t.kind != TOKEN_PUNCTUATION;
        bool spaced =
            spells(before, ",") || ((is_word || is_any(&t, "* &")) &&
                                    (before.kind != TOKEN_PUNCTUATION || is_any(&before, "> >>")));
        text_add(&declared->declaration, spaced && before.length > 0 ? " " : "");
        text_append(&declared->declaration, t.start, (size_t)t.length);
        if (is_word && depth == 0 && !is_address_space(&t) &&
            !is_any(&t, "const volatile __restrict __restrict__")) {
            declared->type_name.length = 0;
            text_append(&declared->type_name, t.start, (size_t)t.length);
        }
        depth += depth_change(t);
    }
    declared->reference = spells(before, "&");
}

static bool find_in_list(const char *list, const char *name, declared_parameter *declared) {
    for (const char *at = list; at;) {
        token first = past_directives(token_at(at));
        token end = parameter_end(first);
        int depth = 0;
        for (token t = first; t.start < end.start; t = past_directives(next(t))) {
            token following = past_directives(next(t));
            if (depth == 0 && t.start != first.start && spells(t, name) &&
                is_any(&following, "[ , )")) {
                spell_type(first, t.start, declared);
                declared->optional = mentions_before(first.start, end.start, "function_constant");
                return true;
            }
            depth += depth_change(t);
        }
        at = spells(end, ",") ? end.start + 1 : NULL;
    }
    return false;
}

void declared_parameter_free(declared_parameter *declared) {
    text_free(&declared->declaration);
    text_free(&declared->type_name);
}

bool signature_parameter(const signature *self, const char *name, declared_parameter *declared) {
    *declared = (declared_parameter){0};
    int i = 0;
    bool agreed = false;
    while (i < self->count && !agreed) {
        agreed = find_in_list(self->lists[i++], name, declared);
    }
    for (; i < self->count; i++) {
        declared_parameter other = {0};
        if (find_in_list(self->lists[i], name, &other)) {
            agreed &=
                strcmp(text_string(&other.declaration), text_string(&declared->declaration)) == 0;
            declared->optional |= other.optional;
        }
        declared_parameter_free(&other);
    }
    if (!agreed) {
        declared_parameter_free(declared);
        *declared = (declared_parameter){.optional = declared->optional};
    }
    return agreed;
}
