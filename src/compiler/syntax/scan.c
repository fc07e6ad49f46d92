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

/* Code that was copied from a web page has no-break spaces. These are all that clang takes. */
static size_t wide_blank_length(const char *at) {
    static const char *const blanks[] = {
        "\xC2\x85", "\u00A0", "\u1680", "\u180E", "\u2000", "\u2001", "\u2002",
        "\u2003",   "\u2004", "\u2005", "\u2006", "\u2007", "\u2008", "\u2009",
        "\u200A",   "\u2028", "\u2029", "\u202F", "\u205F", "\u3000", NULL};
    for (int i = 0; (unsigned char)*at >= 0x80 && blanks[i]; i++) {
        if (strncmp(at, blanks[i], strlen(blanks[i])) == 0) {
            return strlen(blanks[i]);
        }
    }
    return 0;
}

size_t scan_blanks(const char *start) {
    const char *at = start + strspn(start, " \t\r\f\v");
    while (wide_blank_length(at) > 0) {
        at += wide_blank_length(at);
        at += strspn(at, " \t\r\f\v");
    }
    return (size_t)(at - start);
}

static bool continues_word(const char *at) {
    return is_digit(*at) || (is_letter(*at) && wide_blank_length(at) == 0);
}

static const char *word_end(const char *at) {
    while (continues_word(at)) {
        at++;
    }
    return at;
}

static const char *number_end(const char *at) {
    for (at++;; at++) {
        bool is_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool separates = *at == '\'' && continues_word(at + 1);
        if (!continues_word(at) && *at != '.' && !is_sign && !separates) {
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
        end = word_end(start + 1);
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

static bool continues_line(const char *at) {
    return at[0] == '\\' && (at[1] == '\n' || (at[1] == '\r' && at[2] == '\n'));
}

const char *skip_blanks(const char *at, bool across_lines) {
    for (;;) {
        if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (at[0] == '/' && at[1] == '/') {
            while (*at && *at != '\n') {
                at = continues_line(at) ? strchr(at, '\n') + 1 : at + 1;
            }
        } else if (continues_line(at)) {
            at = strchr(at, '\n') + 1;
        } else if (scan_blanks(at) > 0) {
            at += scan_blanks(at);
        } else if (*at == '\n' && across_lines) {
            at++;
        } else {
            return at;
        }
    }
}

token take_from_line(const char **cursor) {
    const char *at = skip_blanks(*cursor, false);
    token found = *at && *at != '\n' ? scan_token(at) : (token){.start = at};
    *cursor = at + found.length;
    return found;
}

const char *line_end(const char *at) {
    while (take_from_line(&at).length > 0) {
    }
    return at;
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
