/* The contents of a file that is being read, and messages about places in it. */
#ifndef INGOT_IO_SOURCE_H
#define INGOT_IO_SOURCE_H

#include "base/status.h"
#include "base/text.h"

typedef struct source {
    const char *name;
    text contents; /* never without data */
} source;

/* Reads the whole file, or standard input for "-". The caller frees the contents even after a
 * failure. */
ingot_status source_open(const char *path, source *in);

/* Undoes gzip, if that is what the contents are. */
ingot_status source_unpack(source *in);

/* Makes the contents plain text: UTF-8 or Latin-1, with no byte-order mark and no zero byte, and
 * with lines that end in \n alone. Archives and other binary files are refused by name. */
ingot_status source_decode(source *in);

static inline const char *source_end(const source *in) {
    return in->contents.data + in->contents.length;
}

/* The line that holds `at`, counted from 1. It is found by counting, so it is for messages. */
long long source_line(const source *in, const char *at);

/* Like FAIL_IN() and FAIL(), with "file:line: " before the message. */
#define FAIL_IN_LINE(status, in, at) FAIL_IN(status, "%s:%lld", (in)->name, source_line(in, at))
#define FAIL_AT(in, at, ...) (message_set(__VA_ARGS__), FAIL_IN_LINE(INGOT_ERROR_FORMAT, in, at))

/* A piece of a file, in quotes, cut short, and with no control characters. */
typedef struct excerpt {
    char string[64];
} excerpt;

excerpt excerpt_of(const char *begin, const char *end);

static inline bool ends_line(char c) {
    return c == '\n' || c == '\0';
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static inline const char *skip_blanks(const char *at) {
    while (is_blank(*at)) {
        at++;
    }
    return at;
}

/* The start of the next line, or the end of the text. */
static inline const char *next_line(const char *at) {
    while (!ends_line(*at)) {
        at++;
    }
    return at + (*at == '\n');
}

/* Whether the text starts with a lower-case ASCII `word`, in any case. */
bool starts_with_word(const char *at, const char *word);

#endif
