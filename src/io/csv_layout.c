#include "io/csv_layout.h"

#include "io/number.h"

#include "base/integer.h"

#include <string.h>

enum { TITLE_LINES = 16 };

const char *csv_split(const char *at, char separator, csv_cell *cell) {
    while (*at == ' ' || (*at == '\t' && separator != '\t')) {
        at++;
    }
    const char *begin = at;
    for (bool quoted = false; !ends_line(*at); at++) {
        quoted ^= *at == '"';
        if (!quoted && (separator == ' ' ? is_blank(*at) : *at == separator)) {
            break;
        }
    }
    const char *end = at;
    for (int layer = 0; layer < 2; layer++) {
        if (layer == 1 && end - begin >= 2 && *begin == '"' && end[-1] == '"') {
            begin++;
            end--;
        }
        for (; end > begin && is_blank(end[-1]); end--) {
        }
        for (; end > begin && is_blank(*begin); begin++) {
        }
    }
    *cell = (csv_cell){begin, end};
    if (separator == ' ') {
        return ends_line(*skip_blanks(at)) ? NULL : at;
    }
    return ends_line(*at) ? NULL : at + 1;
}

/* A # starts a comment only before a blank, since #N/A is a cell. A lone "" is how a single column
 * shows a missing value. */
bool csv_row_is_empty(const char *at) {
    at = skip_blanks(at);
    if (*at == '#') {
        return is_blank(at[1]) || ends_line(at[1]);
    }
    size_t length = strspn(at, " \t,;\"");
    size_t quotes = strspn(at, "\"");
    return ends_line(at[length]) && (quotes == 0 || !ends_line(*skip_blanks(at + quotes)));
}

/* A tab or a space beside a comma is padding, and a comma beside other tabs is a decimal one. */
static char guess_separator(const char *line) {
    bool seen[128] = {false};
    bool quoted = false;
    const char *first = skip_blanks(line);
    for (const char *at = first; !ends_line(*at); at++) {
        quoted ^= *at == '"';
        if (!quoted && is_blank(*at)) {
            const char *after = skip_blanks(at);
            bool padding = at[-1] == ',' || *after == ',' || ends_line(*after);
            seen['\t'] |= !padding && memchr(at, '\t', (size_t)(after - at));
            at = after - 1;
        } else if (!quoted && (*at == ',' || *at == ';')) {
            seen[(int)*at] = true;
        }
    }
    const char *separator = ";\t, ";
    while (separator[1] && !seen[(int)*separator]) {
        separator++;
    }
    return *separator;
}

static bool is_missing_value(csv_cell cell) {
    static const char *const marks[] = {"na",  "n/a", "#n/a", "<na>", "null", "none",
                                        "nil", "?",   "-",    "--",   ".",    "missing"};
    for (int i = 0; i < COUNT_OF(marks); i++) {
        if (starts_with_word(cell.begin, marks[i]) && cell.begin + strlen(marks[i]) == cell.end) {
            return true;
        }
    }
    return *cell.begin == '#' && (cell.end[-1] == '!' || cell.end[-1] == '?');
}

/* Whether a cell that is no number may have been meant as one: (5), $5, 5%, 1.5x or n/a. */
static bool resembles_number(csv_cell cell) {
    const char *at = cell.begin + strspn(cell.begin, "+-.,([{$'<>~= ");
    if (starts_with_word(at, "\xE2\x88\x92") || starts_with_word(at, "\xE2\x82\xAC")) {
        at += 3; /* a minus sign or a euro sign */
    }
    bool full_width = starts_with_word(at, "\xEF\xBC") && at[2] >= '\x90' && at[2] <= '\x99';
    return (at < cell.end && *at >= '0' && *at <= '9') || full_width || is_missing_value(cell);
}

typedef struct line_census {
    int64_t cells;
    int64_t width; /* up to the last cell that is not empty */
    int64_t numbers;
    int64_t near_numbers;
    int64_t words;
    bool first_is_empty;
} line_census;

static line_census take_census(const source *in, const char *at, char separator) {
    line_census census = {0};
    while (at) {
        csv_cell cell;
        number value;
        at = csv_split(at, separator, &cell);
        census.cells++;
        if (cell.begin == cell.end) {
            census.first_is_empty |= census.cells == 1;
            continue;
        }
        census.width = census.cells;
        /* A comma just after the cell is a separator, and 1, is a number with or without it. */
        bool comma = memchr(cell.begin, ',', (size_t)(cell.end - cell.begin));
        if (number_parse(cell.begin, source_end(in), comma, &value) == cell.end) {
            census.numbers++;
        } else if (resembles_number(cell)) {
            census.near_numbers++;
        } else {
            census.words++;
        }
    }
    return census;
}

static bool may_be_data(line_census line, int64_t columns) {
    int64_t filled = line.numbers + line.near_numbers + line.words;
    return (line.words == 0 && line.numbers > 0) ||
           (filled >= columns && line.words < filled &&
            (filled == columns || line.numbers >= columns));
}

/* Whether a line from `at` on names each of several columns. A line above it with a word in it is
 * then a title, whatever numbers it has too. */
static bool header_follows(const source *in, const char *at, const csv_layout *layout,
                           int64_t columns) {
    for (int left = TITLE_LINES; left > 0 && at < layout->first_row; left--) {
        if (columns > 1 && take_census(in, at, layout->separator).words == columns) {
            return true;
        }
        at = next_line(at);
    }
    return false;
}

/* R's write.table() quotes each row's name, "1" by default, and has no header for that column. */
static bool starts_with_row_name(const csv_layout *layout) {
    csv_cell cell;
    const char *second = csv_split(layout->first_row, layout->separator, &cell);
    return starts_with_word(layout->first_row, "\"1\"") && second && *skip_blanks(second) != '"';
}

/* Looks over the lines above the first row of numbers. */
static ingot_status check_headers(const source *in, const char *at, csv_layout *layout) {
    line_census data = take_census(in, layout->first_row, layout->separator);
    const char *unnamed = NULL;
    bool named = false;
    layout->columns = data.width;
    for (; at < layout->first_row; at = next_line(at)) {
        if (csv_row_is_empty(at)) {
            continue;
        }
        line_census line = take_census(in, at, layout->separator);
        if (may_be_data(line, data.width) &&
            !(line.words > 0 && header_follows(in, at, layout, data.width))) {
            layout->first_row = at;
            layout->columns = line.width;
            return INGOT_OK;
        }
        if (line.width == data.cells && line.width > data.width && line.words > 1) {
            layout->columns = line.width; /* a column with a name and no values */
        }
        if (line.width == data.width && data.width > 1) {
            named |= !line.first_is_empty;
            unnamed = at;
        }
        if (line.words == data.width - 1 && line.width == line.words && *at == '"' &&
            next_line(at) == layout->first_row && starts_with_row_name(layout)) {
            unnamed = at;
        }
    }
    if (unnamed && !named) {
        return FAIL_AT(in, unnamed,
                       "the first column has no name, so it may hold row labels: name it or remove "
                       "it (in pandas, index=False; in R, row.names=FALSE)");
    }
    return INGOT_OK;
}

ingot_status csv_find_layout(const source *in, csv_layout *layout) {
    const char *top = in->contents.data;
    const char *hint = top + strspn(top, " \"");
    char declared = '\0';
    if (starts_with_word(hint, "sep=") && hint[4] && strchr(",;\t", hint[4])) {
        declared = hint[4];
        top = next_line(top);
    }
    csv_layout damaged = {0};
    for (const char *at = top; *at; at = next_line(at)) {
        if (csv_row_is_empty(at)) {
            continue;
        }
        char separator = (char)(declared ? declared : guess_separator(at));
        line_census line = take_census(in, at, separator);
        *layout = (csv_layout){at, separator, line.width};
        if (line.numbers > 0 && line.near_numbers + line.words == 0) {
            return check_headers(in, top, layout);
        }
        /* Should no row be clean, reading the most promising one says what is wrong. */
        if (!damaged.first_row && line.numbers + line.near_numbers >= max_i64(line.words, 1)) {
            damaged = *layout;
        }
    }
    *layout = damaged;
    if (!damaged.first_row) {
        return FAIL(INGOT_ERROR_FORMAT, "%s %s", in->name,
                    in->contents.length ? "has no row of numbers" : "is empty");
    }
    return INGOT_OK;
}
