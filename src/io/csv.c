/* Rows of numbers as spreadsheets and scripts save them. Where a file can be read in two ways, it
 * is refused with the line, the value and the fix. */
#include "io/csv_layout.h"
#include "io/digits.h"
#include "io/formats.h"

#include "base/integer.h"

#include <inttypes.h>
#include <string.h>

typedef struct reader {
    const source *in;
    const char *end;
    csv_layout layout;
    const char *mark;     /* the first decimal point or comma */
    bool mark_is_decimal; /* some number shows that it does not group thousands */
    array *out;
    int64_t count;
} reader;

static inline const char *skip_padding(const reader *self, const char *at) {
    while (*at == ' ' || (*at == '\t' && self->layout.separator != '\t')) {
        at++;
    }
    return at;
}

static ingot_status refuse_width(const reader *self, const char *at, int64_t found) {
    return FAIL_AT(
        self->in, at, "a ragged row: it has %" PRId64 " value%s, and line %lld has %" PRId64, found,
        found == 1 ? "" : "s", source_line(self->in, self->layout.first_row), self->layout.columns);
}

static ingot_status refuse_cell(const reader *self, const char *row, const char *at,
                                int64_t column) {
    csv_cell cell;
    csv_split(at, self->layout.separator, &cell);
    if (cell.begin == cell.end) {
        return FAIL_AT(self->in, row, "the cell in column %" PRId64 " is empty", column + 1);
    }
    bool first = row == self->layout.first_row;
    return FAIL_AT(self->in, row, "%s in column %" PRId64 " is not a plain number%s",
                   excerpt_of(cell.begin, cell.end).string, column + 1,
                   first ? " (if this line is a title, start it with \"# \")" : "");
}

/* The digits around a decimal mark. */
static csv_cell around(const reader *self, const char *mark) {
    csv_cell digits = {mark, mark + 1};
    while (digits.begin > self->in->contents.data && is_digit(digits.begin[-1])) {
        digits.begin--;
    }
    while (is_digit(*digits.end)) {
        digits.end++;
    }
    return digits;
}

static ingot_status note_mark(reader *self, const char *mark, const char *after) {
    csv_cell digits = around(self, mark);
    if (self->mark && *self->mark != *mark) {
        csv_cell other = around(self, self->mark);
        return FAIL_AT(self->in, mark,
                       "%s and %s on line %lld have different decimal marks: use one, and no "
                       "thousands separators",
                       excerpt_of(digits.begin, digits.end).string,
                       excerpt_of(other.begin, other.end).string,
                       source_line(self->in, self->mark));
    }
    self->mark = self->mark ? self->mark : mark;
    bool grouped = digits.end == after && digits.end - mark == 4 && digits.begin < mark &&
                   mark - digits.begin <= 3 && *digits.begin != '0';
    self->mark_is_decimal |= !grouped;
    return INGOT_OK;
}

/* Semicolons go with decimal commas, and the other separators with points. The other mark is taken
 * as decimal only if some number proves it. */
static ingot_status check_mark(const reader *self) {
    char usual = self->layout.separator == ';' ? ',' : '.';
    if (!self->mark || *self->mark == usual || self->mark_is_decimal) {
        return INGOT_OK;
    }
    csv_cell digits = around(self, self->mark);
    return FAIL_AT(self->in, self->mark,
                   "%s may have a decimal mark or a thousands separator: add a fourth decimal, or "
                   "remove the separators",
                   excerpt_of(digits.begin, digits.end).string);
}

/* Reads a number and the separator after it. Returns where the next cell starts, or NULL if this
 * one is not a number. */
static inline const char *parse_cell(const reader *self, const char *at, number *value,
                                     const char **after) {
    const char separator = self->layout.separator;
    at = skip_padding(self, at);
    bool quoted = *at == '"';
    at = quoted ? skip_blanks(at + 1) : at;
    at = *after =
        number_parse(at, self->end, quoted || separator == ';' || separator == '\t', value);
    if (at && quoted) {
        at = skip_blanks(at);
        at = *at == '"' ? at + 1 : NULL;
    }
    if (!at) {
        return NULL;
    }
    const char *next = skip_padding(self, at);
    if (ends_line(*next) || (separator == ' ' && next > at)) {
        return next;
    }
    return *next == separator ? next + 1 : NULL;
}

/* One column of 1,000 or 2,05 splits into two at its commas, and shows it by a leading zero. */
static ingot_status check_split_number(const reader *self, const char *row, const char *second) {
    const char *first = skip_blanks(row);
    first += *first == '-';
    bool joined = is_digit(*first) && first + strspn(first, "0123456789") + 1 == second &&
                  (second[-1] == ',' || second[-1] == ' ');
    if (!joined || second[0] != '0' || !is_digit(second[1]) ||
        (first[0] == '0' && is_digit(first[1]))) {
        return INGOT_OK;
    }
    return FAIL_AT(
        self->in, row,
        "%s may be one number or two: write a decimal point and no thousands separators, "
        "or remove the leading zero",
        excerpt_of(skip_blanks(row), second + strspn(second, "0123456789.")).string);
}

/* Empty cells may follow a row's values, as they do in a spreadsheet's wider selection. */
static ingot_status finish_row(const reader *self, const char *at) {
    int64_t width = self->layout.columns;
    const char *next = at;
    for (int64_t column = width + 1; next && !ends_line(*at); column++) {
        csv_cell cell;
        next = csv_split(next, self->layout.separator, &cell);
        width = cell.begin == cell.end ? width : column;
    }
    return width == self->layout.columns ? INGOT_OK : refuse_width(self, at, width);
}

static ingot_status read_row(reader *self, const char **cursor) {
    const char *row = *cursor;
    const char *at = row;
    for (int64_t column = 0; column < self->layout.columns; column++) {
        number value;
        const char *after = NULL;
        const char *next = parse_cell(self, at, &value, &after);
        if (!next) {
            const char *separator = memchr(row, self->layout.separator, (size_t)(at - row));
            bool cut = ends_line(*at) && (!separator || at[-1] != *separator || *separator == ' ');
            return cut ? refuse_width(self, row, column) : refuse_cell(self, row, at, column);
        }
        if (value.mark && (!self->mark_is_decimal || *value.mark != *self->mark)) {
            TRY(note_mark(self, value.mark, after));
        }
        if (column == 1 && self->layout.columns == 2) {
            TRY(check_split_number(self, row, at));
        }
        ingot_status status = array_store(self->out, self->count++, &value);
        if (status != INGOT_OK) {
            return FAIL_IN_LINE(status, self->in, row);
        }
        at = next;
    }
    *cursor = at;
    return finish_row(self, at);
}

/* Unless told otherwise, pandas heads the columns with 0, 1, 2 and writes 1.0 for 1. */
static ingot_status check_numbered_header(const reader *self) {
    const char separator = self->layout.separator;
    const char *above = self->layout.first_row;
    const char *below = next_line(above);
    if (separator == ' ' || self->layout.columns < 3 ||
        source_line(self->in, self->layout.first_row) > 1) {
        return INGOT_OK;
    }
    for (int64_t column = 0; column < self->layout.columns; column++) {
        number label;
        number value;
        const char *after = NULL;
        above = parse_cell(self, above, &label, &after);
        below = parse_cell(self, below, &value, &after);
        if (!above || !below || label.real != (double)column || label.mark || !value.mark) {
            return INGOT_OK;
        }
    }
    return FAIL_AT(
        self->in, self->layout.first_row,
        "this row of 0, 1, 2 may number the columns: remove it (in pandas, header=False), "
        "or write 0.0 if it is data");
}

/* A bound on the values from `at` on: no more than a row for each line, or one for two bytes. */
static int64_t most_values(const reader *self, const char *at) {
    int64_t by_bytes = ((self->end - at) / 2) + 1;
    int64_t by_lines = self->layout.columns;
    while (by_lines < by_bytes && (at = memchr(at, '\n', (size_t)(self->end - at)))) {
        by_lines += self->layout.columns;
        at++;
    }
    return min_i64(by_lines, by_bytes);
}

ingot_status csv_read(const source *in, array *out) {
    reader self = {.in = in, .end = source_end(in), .out = out};
    TRY(csv_find_layout(in, &self.layout));
    TRY(check_numbered_header(&self));
    int64_t most = most_values(&self, self.layout.first_row);
    ingot_status status = array_allocate(out, most, most);
    if (status != INGOT_OK) {
        return FAIL_IN(status, "%s", in->name);
    }
    out->rank = 2;
    out->shape[1] = self.layout.columns;
    for (const char *at = self.layout.first_row; *at; at = next_line(at)) {
        if (is_digit(*at) || *at == '-' || !csv_row_is_empty(at)) {
            TRY(read_row(&self, &at));
            out->shape[0]++;
        }
    }
    return check_mark(&self);
}

void csv_write_row(const array *values, int64_t row, char separator, text *out) {
    int64_t columns = array_text_columns(values);
    size_t start = out->length;
    for (int64_t column = 0; column < columns; column++) {
        char terminator = (char)(column + 1 < columns ? separator : '\n');
        array_append_scalar(values, (row * columns) + column, terminator, out);
    }
    /* Data must not look like what check_numbered_header() refuses. */
    const char numbered[] = {'0', separator, '1', separator, '2', '\0'};
    if (row == 0 && separator != ' ' && starts_with_word(text_string(out) + start, numbered) &&
        text_reserve(out, 2)) {
        memmove(out->data + start + 2, out->data + start, out->length - start);
        memcpy(out->data + start, "0.", 2);
        text_advance(out, 2);
    }
}
