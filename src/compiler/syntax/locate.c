/* Finding a token in the user's text. The preprocessor keeps lines but not columns, so the line is
 * read again and its tokens are matched with those that came out. */
#include "base/status.h"
#include "compiler/syntax/scan.h"
#include "compiler/syntax/unit.h"

#include <stdarg.h>
#include <stdio.h>

static void scan_written_line(const char *at, text *tokens) {
    for (token t = take_from_line(&at); t.length > 0; t = take_from_line(&at)) {
        text_append(tokens, &t, sizeof t);
    }
}

static bool on_same_line(const token *a, const token *b) {
    return a->kind != TOKEN_END && a->line == b->line && strcmp(a->file, b->file) == 0;
}

static int64_t count_like(const token *first, const token *end, const token *model) {
    int64_t count = 0;
    for (; first < end; first++) {
        count += same_spelling(first, model);
    }
    return count;
}

/* Outside any macro, a token is as far from one end of the line as it was. Otherwise it is taken
 * for the same occurrence of its spelling, or failing that for the first macro. */
static const token *find_written(const token *at, const token *written, int64_t count) {
    const token *first = at;
    const token *end = at + 1;
    while (on_same_line(first - 1, at)) {
        first--;
    }
    while (on_same_line(end, at)) {
        end++;
    }
    int64_t head = 0;
    while (head < count - 1 && first + head < at && same_spelling(first + head, written + head)) {
        head++;
    }
    if (first + head == at && same_spelling(at, written + head)) {
        return written + head;
    }
    int64_t tail = 0;
    while (tail < count && end - tail > at &&
           same_spelling(end - tail - 1, written + count - tail - 1)) {
        tail++;
    }
    if (end - tail == at) {
        return written + count - tail;
    }
    const token *found = written + head;
    int64_t earlier = count_like(first + head, at, at);
    for (int64_t i = head; at->kind == TOKEN_WORD && i < count - tail && earlier >= 0; i++) {
        if (same_spelling(written + i, at)) {
            found = written + i;
            earlier--;
        }
    }
    return found;
}

int64_t unit_column(const unit *self, const token *at, bool past_end) {
    text line = {0};
    text tokens = {0};
    origin_line(self->from, at->file, at->line, &line);
    scan_written_line(text_string(&line), &tokens);
    int64_t column = 1;
    if (tokens.length > 0 && at->kind != TOKEN_END) {
        const token *written = (const token *)tokens.data;
        const token *found = find_written(at, written, (int64_t)(tokens.length / sizeof(token)));
        column += found->start - line.data + (past_end ? found->length : 0);
    }
    text_free(&line);
    text_free(&tokens);
    return column;
}

void unit_complain(const unit *self, const token *at, const char *format, ...) {
    char message[MESSAGE_CAPACITY / 4] = "error: ";
    va_list values;
    va_start(values, format);
    vsnprintf(message + strlen("error: "), sizeof message - strlen("error: "), format, values);
    va_end(values);
    text described = {0};
    origin_describe(self->from, at->file, at->line, unit_column(self, at, false), message,
                    &described);
    if (described.failed) {
        message_set("%s", message);
    } else {
        message_set("%.*s", (int)described.length - 1, described.data);
    }
    text_free(&described);
}
