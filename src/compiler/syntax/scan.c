#include "compiler/syntax/scan.h"

#include <stdlib.h>

/* Those of <ctype.h> depend on the program's locale. */

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
           (unsigned char)c >= 0x80;
}

static const char *word_end(const char *at) {
    while (is_letter(*at) || is_digit(*at)) {
        at++;
    }
    return at;
}

static const char *number_end(const char *at) {
    for (at++;; at++) {
        bool is_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool separates = *at == '\'' && (is_digit(at[1]) || is_letter(at[1]));
        if (!is_letter(*at) && !is_digit(*at) && *at != '.' && !is_sign && !separates) {
            return at;
        }
    }
}

/* One that is not closed runs to the end of its line, and clang complains of it. */
static const char *quoted_end(const char *at) {
    char quote = *at++;
    while (*at && *at != quote && *at != '\n') {
        at += at[0] == '\\' && at[1] && at[1] != '\n' ? 2 : 1;
    }
    return at + (*at == quote);
}

static const char *raw_string_end(const char *quote) {
    size_t delimiter = strcspn(quote + 1, "( \n");
    for (const char *at = strchr(quote, ')'); at; at = strchr(at + 1, ')')) {
        if (strncmp(at + 1, quote + 1, delimiter) == 0 && at[delimiter + 1] == '"') {
            return at + delimiter + 2;
        }
    }
    return quoted_end(quote);
}

static const char *punctuation_end(const char *at) {
    for (int32_t length = 3; length > 1 && at[1] && strchr("<>=.*:+-&|#", at[1]); length--) {
        token candidate = {.start = at, .length = length};
        if (is_any(&candidate, "<<= >>= ... ->* :: -> ++ -- << >> <= >= == != && || += -= *= /= %= "
                               "&= |= ^= .* ##")) {
            return at + length;
        }
    }
    return at + 1;
}

token scan_token(const char *start) {
    token t = {.start = start, .kind = TOKEN_PUNCTUATION};
    const char *end = NULL;
    if (is_digit(start[0]) || (start[0] == '.' && is_digit(start[1]))) {
        t.kind = TOKEN_NUMBER;
        end = number_end(start);
    } else if (is_letter(start[0])) {
        t.kind = TOKEN_WORD;
        end = word_end(start);
        t.length = (int32_t)(end - start);
        if (*end == '"' && is_any(&t, "R u8R uR UR LR")) {
            t.kind = TOKEN_QUOTED;
            end = raw_string_end(end);
        } else if ((*end == '"' || *end == '\'') && is_any(&t, "u8 u U L")) {
            t.kind = TOKEN_QUOTED;
            end = quoted_end(end);
        }
    } else if (start[0] == '"' || start[0] == '\'') {
        t.kind = TOKEN_QUOTED;
        end = quoted_end(start);
    } else {
        end = punctuation_end(start);
    }
    t.length = (int32_t)(end - start);
    return t;
}

/* `at` follows the backslash. */
static const char *scan_escape(const char *at, char *value) {
    static const char letters[] = "abfnrtv";
    static const char meanings[] = "\a\b\f\n\r\t\v";
    if (*at == 'x') {
        char *end = NULL;
        *value = (char)strtoul(at + 1, &end, 16);
        return end;
    }
    unsigned octal = 0;
    int digits = 0;
    for (; digits < 3 && at[digits] >= '0' && at[digits] <= '7'; digits++) {
        octal = (octal * 8) + (unsigned)(at[digits] - '0');
    }
    const char *letter = strchr(letters, *at);
    *value = (char)(digits > 0 ? (int)octal : letter ? meanings[letter - letters] : *at);
    return at + (digits > 0 ? digits : 1);
}

const char *scan_string(const char *start, text *value) {
    const char *at = start + 1;
    while (*at && *at != '"' && *at != '\n') {
        char byte = *at++;
        if (byte == '\\' && *at) {
            at = scan_escape(at, &byte);
        }
        text_append(value, &byte, 1);
    }
    return at + (*at == '"');
}

bool scan_line_marker(const char *start, line_marker *marker, text *file) {
    if (start[0] != '#' || start[1] != ' ' || !is_digit(start[2])) {
        return false;
    }
    char *end = NULL;
    long line = strtol(start + 2, &end, 10);
    if (end[0] != ' ' || end[1] != '"') {
        return false;
    }
    const char *flags = scan_string(end + 1, file);
    *marker = (line_marker){.line = line < INT32_MAX / 2 ? (int32_t)line : INT32_MAX / 2,
                            .enters = strncmp(flags, " 1", 2) == 0};
    return true;
}
