#include "compiler/codegen/syntax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ir_slice ir_slice_of(const char *string) {
    return (ir_slice){string, (int)strlen(string)};
}

ir_slice ir_between(const char *begin, const char *end) {
    return (ir_slice){begin, (int)(end - begin)};
}

const char *ir_end(ir_slice slice) {
    return slice.begin + slice.length;
}

bool ir_equal(ir_slice a, ir_slice b) {
    return a.length == b.length &&
           (a.length == 0 || memcmp(a.begin, b.begin, (size_t)a.length) == 0);
}

bool ir_is(ir_slice slice, const char *string) {
    return ir_equal(slice, ir_slice_of(string));
}

bool ir_starts_with(ir_slice slice, const char *prefix) {
    ir_slice wanted = ir_slice_of(prefix);
    return slice.length >= wanted.length &&
           ir_equal((ir_slice){slice.begin, wanted.length}, wanted);
}

const char *ir_search(ir_slice slice, const char *part) {
    return memmem(slice.begin, (size_t)slice.length, part, strlen(part));
}

bool ir_is_one_of(ir_slice slice, const char *list) {
    while (*list) {
        const char *word = list;
        while (*list && *list != ' ') {
            list++;
        }
        if (ir_equal(slice, ir_between(word, list))) {
            return true;
        }
        list += *list != '\0';
    }
    return false;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool ir_integer(ir_slice slice, int64_t *value) {
    if (slice.length == 0 || !(is_digit(slice.begin[0]) || slice.begin[0] == '-')) {
        return false;
    }
    char *end = NULL;
    *value = strtoll(slice.begin, &end, 10);
    return end == ir_end(slice);
}

/* A quote inside a string is written \22, so the next one ends it. */
static const char *after_string(const char *quote) {
    const char *end = strchr(quote + 1, '"');
    return end ? end + 1 : quote + strlen(quote);
}

/* The first closing bracket, or space or comma among `stops`, outside brackets and strings. */
static const char *scan(const char *at, const char *stops) {
    int depth = 0;
    while (*at) {
        if (*at == '"') {
            at = after_string(at);
            continue;
        }
        bool closes = *at == ')' || *at == ']' || *at == '}' || *at == '>';
        if (depth == 0 && (closes || ((*at == ' ' || *at == ',') && strchr(stops, *at)))) {
            break;
        }
        depth += (*at == '(' || *at == '[' || *at == '{' || *at == '<') - closes;
        at++;
    }
    return at;
}

static const char *skip_spaces(const char *at) {
    while (*at == ' ') {
        at++;
    }
    return at;
}

ir_slice ir_take_word(const char **cursor) {
    const char *begin = skip_spaces(*cursor);
    *cursor = scan(begin, " ,");
    return ir_between(begin, *cursor);
}

ir_slice ir_take_operand(const char **cursor) {
    const char *begin = skip_spaces(*cursor);
    const char *end = scan(begin, ",");
    *cursor = end + (*end == ',');
    return ir_between(begin, end);
}

ir_slice ir_operand(const char *list, int index) {
    for (int i = 0; i < index; i++) {
        ir_take_operand(&list);
    }
    return ir_take_operand(&list);
}

static bool is_name_character(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '.' || c == '$' || c == '-';
}

ir_slice ir_take_name(const char **cursor, char sigil) {
    const char *at = *cursor;
    while (*at && *at != sigil) {
        at = *at == '"' ? after_string(at) : at + 1;
    }
    const char *begin = at + (*at != '\0');
    const char *end = begin;
    if (*end == '"') {
        end = after_string(end);
    } else {
        while (is_name_character(*end)) {
            end++;
        }
    }
    *cursor = end;
    return ir_between(begin, end);
}

ir_slice ir_last_word(ir_slice operand) {
    const char *cursor = operand.begin;
    ir_slice last = {operand.begin, 0};
    while (cursor < ir_end(operand)) {
        ir_slice word = ir_take_word(&cursor);
        if (word.length == 0) {
            break;
        }
        last = word;
    }
    return last;
}

const char *ir_closing(const char *open) {
    return *open ? scan(open + 1, "") : open;
}

void ir_demangle(ir_slice symbol, char *name, int capacity) {
    int length = 0;
    if (ir_starts_with(symbol, "_Z")) {
        const char *at = symbol.begin + 2;
        bool nested = *at == 'N';
        at += strspn(at, "NKL");
        while (is_digit(*at) && length < capacity && (nested || length == 0)) {
            char *part = NULL;
            long size = strtol(at, &part, 10);
            if (size > ir_end(symbol) - part) {
                break;
            }
            length += snprintf(name + length, (size_t)(capacity - length), "%s%.*s",
                               length ? "::" : "", (int)size, part);
            at = part + size;
        }
    }
    if (length == 0) {
        (void)snprintf(name, (size_t)capacity, "%.*s", IR_PRINT(symbol));
    }
}
