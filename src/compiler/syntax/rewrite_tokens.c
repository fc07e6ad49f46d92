/* The rewrites that need no more than a token and its neighbours. */
#include "base/status.h"
#include "compiler/syntax/unit.h"

static bool contains(const token *t, const char *characters) {
    for (; *characters; characters++) {
        if (memchr(t->start, *characters, (size_t)t->length)) {
            return true;
        }
    }
    return false;
}

/* MSL has no double: 1.0 is a float, 1.0h a half and 1.0bf a bfloat. */
static void rewrite_number(unit *self, token *t) {
    bool is_hexadecimal = t->length > 1 && (t->start[1] == 'x' || t->start[1] == 'X');
    if (!contains(t, is_hexadecimal ? "pP" : ".eE")) {
        if (!is_hexadecimal && strchr("hH", t->start[t->length - 1])) {
            t->replacement = unit_format(self, "%.*s.f16", t->length - 1, t->start);
        }
        return;
    }
    int digits = t->length;
    while (!strchr("0123456789.", t->start[digits - 1])) {
        digits--;
    }
    token suffix = {.start = t->start + digits, .length = t->length - digits};
    if (suffix.length == 0) {
        t->replacement = unit_format(self, "%.*sf", digits, t->start);
    } else if (is_any(&suffix, "h H")) {
        t->replacement = unit_format(self, "%.*sf16", digits, t->start);
    } else if (is_any(&suffix, "bf BF")) {
        t->replacement = unit_format(self, "::bfloat(%.*sf)", digits, t->start);
    }
}

/* The few attributes that mean the same to clang stay. */
static void rewrite_attribute(token *t) {
    if (!is_any(t + 2, "clang gnu likely unlikely no_unique_address")) {
        t->replacement = "";
    }
}

static const char *math_pragma(token *setting) {
    if (is(setting, "math_mode") && is(setting + 1, "(")) {
        return is(setting + 2, "safe") ? "\n#pragma clang fp reassociate(off) reciprocal(off)\n"
                                       : "\n#pragma clang fp reassociate(on) reciprocal(on)\n";
    }
    if (is(setting, "contract") && is(setting + 1, "(")) {
        return is(setting + 2, "off") ? "\n#pragma clang fp contract(off)\n" : "";
    }
    return "";
}

/* Only pragmas on loops, arithmetic and packing reach clang. */
static void rewrite_pragma(token *t) {
    if (is(t + 1, "METAL") && is(t + 2, "fp")) {
        t->replacement = math_pragma(t + 3);
    } else if (!is_any(t + 1, "unroll nounroll pack STDC") &&
               !(is(t + 1, "clang") && is_any(t + 2, "loop fp"))) {
        t->replacement = "";
    }
}

static void erase_with_operand(token *t) {
    for (token *end = after(t + 1); t < end; t++) {
        t->replacement = "";
    }
}

/* Each function constant has a flag beside it, named after it. */
static void rewrite_defined_test(unit *self, token *t) {
    token *name = t[1].partner - 1;
    if (name->kind == TOKEN_WORD) {
        t->replacement = "";
        name->replacement = unit_format(self, "__ingot_defined_%.*s", name->length, name->start);
        if (is(t - 1, "::") && is(t - 2, "metal")) {
            t[-1].replacement = t[-2].replacement = "";
        }
    }
}

static ingot_status rewrite_word(unit *self, token *t) {
    if (is_address_space(t)) {
        t->replacement = is(t, "constant") ? "const" : "";
    } else if (is(t - 1, ".") || is(t - 1, "->")) {
        return INGOT_OK;
    } else if (is(t, "double")) {
        return FAIL_AT(self, t, "the Metal Shading Language has no 'double'; use 'float'");
    } else if (is(t, "coherent") && is(t + 1, "(") && is_any(t + 2, "device system threadgroup")) {
        erase_with_operand(t);
    } else if (is(t, "is_function_constant_defined") && is(t + 1, "(")) {
        rewrite_defined_test(self, t);
    }
    return INGOT_OK;
}

ingot_status rewrite_tokens(unit *self) {
    for (token *t = self->tokens.first; t < self->tokens.end; t++) {
        if (t->kind == TOKEN_WORD) {
            TRY(rewrite_word(self, t));
        } else if (t->kind == TOKEN_NUMBER) {
            rewrite_number(self, t);
        } else if (t->kind == TOKEN_ATTRIBUTE) {
            rewrite_attribute(t);
        } else if (t->kind == TOKEN_PRAGMA) {
            rewrite_pragma(t);
            t = t->replacement ? t->partner : t;
        }
    }
    return INGOT_OK;
}
