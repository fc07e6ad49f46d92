/* The Matrix Market exchange format: a banner, a line of sizes, then an entry on each line. */
#include "io/digits.h"
#include "io/formats.h"

#include "base/integer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* In the order of the words that read_banner() takes. */
enum { OBJECT_MATRIX, OBJECT_VECTOR };
enum { FORMAT_COORDINATE, FORMAT_ARRAY };
enum { FIELD_REAL, FIELD_INTEGER, FIELD_PATTERN, FIELD_DOUBLE, FIELD_UNSIGNED, FIELD_COMPLEX };
enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN };

enum { BANNER_SEARCH_BYTES = 1024 };

typedef struct reader {
    const source *in;
    const char *at;
    const char *end;
    int object;
    int format;
    int field;
    int symmetry;
    int64_t rows;
    int64_t columns;
    int64_t entries;
    bool below; /* an entry has been given below the diagonal */
    bool above;
    array *out;
} reader;

/* A banner that is misspelled or not the first line counts too. As CSV, such a file would give its
 * sizes and indices as values. */
bool matrix_market_detect(const source *in) {
    const char *begin = in->contents.data;
    for (const char *at = begin; *at && at < begin + BANNER_SEARCH_BYTES; at++) {
        if (starts_with_word(at, "matrixmarket ") || starts_with_word(at, "%%matrix") ||
            starts_with_word(at, "matrix coordinate ") || starts_with_word(at, "matrix array ")) {
            return true;
        }
    }
    return false;
}

static bool ends_word(char c) {
    return is_blank(c) || ends_line(c);
}

static excerpt word_at(const char *at) {
    const char *end = at;
    while (!ends_word(*end)) {
        end++;
    }
    return excerpt_of(at, end);
}

static ingot_status expected(const reader *self, const char *what) {
    if (ends_line(*self->at)) {
        return FAIL_AT(self->in, self->at, "expected %s, but the %s ends", what,
                       *self->at ? "line" : "file");
    }
    return FAIL_AT(self->in, self->at, "expected %s, not %s", what, word_at(self->at).string);
}

static inline void skip_empty_lines(reader *self) {
    for (;;) {
        self->at = skip_blanks(self->at);
        if (*self->at != '\n' && *self->at != '%') {
            return;
        }
        self->at = next_line(self->at);
    }
}

static inline ingot_status finish_line(reader *self) {
    self->at = skip_blanks(self->at);
    return ends_line(*self->at) || *self->at == '%' ? INGOT_OK
                                                    : expected(self, "the end of the line");
}

/* Finds the next word among `choices`, which end with NULL. */
static ingot_status choose(reader *self, const char *const *choices, const char *what,
                           int *chosen) {
    self->at = skip_blanks(self->at);
    for (*chosen = 0; choices[*chosen]; ++*chosen) {
        size_t length = strlen(choices[*chosen]);
        if (starts_with_word(self->at, choices[*chosen]) && ends_word(self->at[length])) {
            self->at += length;
            return INGOT_OK;
        }
    }
    return expected(self, what);
}

static ingot_status read_banner(reader *self) {
    static const char *const banners[] = {"%%matrixmarket", "%matrixmarket", NULL};
    static const char *const objects[] = {"matrix", "vector", NULL};
    static const char *const formats[] = {"coordinate", "array", NULL};
    static const char *const fields[] = {
        "real", "integer", "pattern", "double", "unsigned-integer", "complex", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                             NULL};
    int banner = 0;
    self->at += strspn(self->at, " \t\n");
    TRY(choose(self, banners, "the banner %%MatrixMarket", &banner));
    TRY(choose(self, objects, "matrix or vector", &self->object));
    TRY(choose(self, formats, "coordinate or array", &self->format));
    TRY(choose(self, fields, "real, integer or pattern", &self->field));
    TRY(choose(self, symmetries, "general, symmetric or skew-symmetric", &self->symmetry));
    if (self->field == FIELD_COMPLEX) {
        return FAIL_AT(self->in, self->at, "the data is complex, and only real data is supported");
    }
    if (self->field == FIELD_PATTERN && self->format == FORMAT_ARRAY) {
        return FAIL_AT(self->in, self->at, "a pattern must be in coordinate format");
    }
    if (self->object == OBJECT_VECTOR && self->symmetry != GENERAL) {
        return FAIL_AT(self->in, self->at, "a vector cannot be %s", symmetries[self->symmetry]);
    }
    return finish_line(self);
}

/* Takes 12.0 and 1.2e1 too, as programs that hold indices in floats write them. */
static ingot_status read_spelled_count(reader *self, const char *what, int64_t *count) {
    number value;
    const char *after = number_parse(self->at, self->end, false, &value);
    if (!after || !ends_word(*after) || value.real < 0 ||
        number_store(&value, INGOT_I64, count) != INGOT_OK) {
        return expected(self, what);
    }
    self->at = after;
    return INGOT_OK;
}

static inline ingot_status read_count(reader *self, const char *what, int64_t *count) {
    const char *first = self->at = skip_blanks(self->at);
    uint64_t value = 0;
    const char *at = take_digits(first, self->end, &value);
    if (at == first || at - first > 18 || !ends_word(*at)) {
        return read_spelled_count(self, what, count);
    }
    self->at = at;
    *count = (int64_t)value;
    return INGOT_OK;
}

static ingot_status read_sizes(reader *self) {
    skip_empty_lines(self);
    self->columns = 1;
    TRY(read_count(self, "the number of rows", &self->rows));
    if (self->object == OBJECT_MATRIX) {
        TRY(read_count(self, "the number of columns", &self->columns));
    }
    if (self->format == FORMAT_COORDINATE) {
        TRY(read_count(self, "the number of entries", &self->entries));
    }
    if (self->symmetry != GENERAL && self->rows != self->columns) {
        return FAIL_AT(self->in, self->at,
                       "a matrix with a symmetry must be square, not %" PRId64 " x %" PRId64,
                       self->rows, self->columns);
    }
    if (max_i64(self->rows, 1) > MAX_DENSE_VALUES / max_i64(self->columns, 1)) {
        message_set("a dense %" PRId64 " x %" PRId64 " matrix is too large: the limit is %" PRId64
                    " values",
                    self->rows, self->columns, MAX_DENSE_VALUES);
        return FAIL_IN_LINE(INGOT_ERROR_LIMIT, self->in, self->at);
    }
    if (self->format == FORMAT_ARRAY) {
        int64_t side = self->rows - (self->symmetry == SKEW_SYMMETRIC);
        self->entries =
            self->symmetry == GENERAL ? self->rows * self->columns : side * (side + 1) / 2;
    }
    return finish_line(self);
}

static inline ingot_status read_value(reader *self, number *value) {
    self->at = skip_blanks(self->at);
    const char *after = number_parse(self->at, self->end, false, value);
    if (!after || !ends_word(*after)) {
        return expected(self, "a number");
    }
    bool integral = self->field == FIELD_INTEGER || self->field == FIELD_UNSIGNED;
    if (integral && value->real != floor(value->real)) {
        return expected(self, "an integer, as the banner says");
    }
    self->at = after;
    return INGOT_OK;
}

static inline ingot_status read_index(reader *self, const char *what, int64_t extent,
                                      int64_t *index) {
    TRY(read_count(self, what, index));
    if (*index < 1 || *index > extent) {
        return FAIL_AT(self->in, self->at, "%s of %" PRId64 " is outside 1 to %" PRId64, what,
                       *index, extent);
    }
    --*index;
    return INGOT_OK;
}

static inline number value_at(const reader *self, int64_t row, int64_t column) {
    const slot *which = NULL;
    const char *scalar = array_scalar(self->out, (row * self->columns) + column, &which);
    if (which->type == INGOT_F64 && *(const double *)scalar == 0) {
        return (number){.exact = true};
    }
    return number_load(which->type, scalar);
}

/* Sums duplicates. Where a file with a symmetry uses both triangles, a repeat may as well be the
 * mirror image written out, which a sum would double. */
static inline ingot_status add_earlier(reader *self, int64_t row, int64_t column, number *value) {
    self->below |= row > column;
    self->above |= row < column;
    number earlier = value_at(self, row, column);
    if (earlier.real == 0) {
        return INGOT_OK;
    }
    if (self->symmetry != GENERAL && self->below && self->above && row != column) {
        return FAIL_AT(self->in, self->at,
                       "entry (%" PRId64 ", %" PRId64 ") or its mirror image was given before: "
                       "keep one triangle, or write \"general\" in the banner",
                       row + 1, column + 1);
    }
    *value = number_sum(&earlier, value);
    return INGOT_OK;
}

/* Reads the rest of an entry's line. */
static inline ingot_status read_entry(reader *self, int64_t row, int64_t column) {
    number value = {.real = 1, .magnitude = {1, 0}, .exact = true};
    if (self->field != FIELD_PATTERN) {
        TRY(read_value(self, &value));
    }
    if (self->format == FORMAT_COORDINATE) {
        TRY(add_earlier(self, row, column, &value));
    }
    bool negate = self->symmetry == SKEW_SYMMETRIC && value.real != 0;
    if (negate && row == column) {
        return FAIL_AT(self->in, self->at, "a skew-symmetric matrix has zeros on its diagonal");
    }
    ingot_status status = array_store(self->out, (row * self->columns) + column, &value);
    if (status == INGOT_OK && self->symmetry != GENERAL) {
        value.real = negate ? -value.real : value.real;
        status = array_store(self->out, (column * self->columns) + row, &value);
    }
    return status == INGOT_OK ? finish_line(self) : FAIL_IN_LINE(status, self->in, self->at);
}

/* An array runs down each column in turn, from the diagonal if there is a symmetry. */
static int64_t first_row(const reader *self, int64_t column) {
    return self->symmetry == GENERAL ? 0 : column + (self->symmetry == SKEW_SYMMETRIC);
}

static ingot_status read_entries(reader *self) {
    int64_t row = first_row(self, 0) - 1;
    int64_t column = 0;
    for (int64_t done = 0; done < self->entries; done++) {
        skip_empty_lines(self);
        if (!*self->at) {
            return FAIL_AT(self->in, self->at,
                           "the file ends after %" PRId64 " of its %" PRId64 " entries", done,
                           self->entries);
        }
        if (self->format == FORMAT_COORDINATE) {
            TRY(read_index(self, "a row index", self->rows, &row));
            if (self->object == OBJECT_MATRIX) {
                TRY(read_index(self, "a column index", self->columns, &column));
            }
        } else if (++row == self->rows) {
            row = first_row(self, ++column);
        }
        TRY(read_entry(self, row, column));
    }
    skip_empty_lines(self);
    if (*self->at) {
        return FAIL_AT(self->in, self->at,
                       "%s follows the %" PRId64 " entries that the file declares",
                       word_at(self->at).string, self->entries);
    }
    return INGOT_OK;
}

ingot_status matrix_market_read(const source *in, array *out) {
    reader self = {.in = in, .at = in->contents.data, .end = source_end(in), .out = out};
    TRY(read_banner(&self));
    TRY(read_sizes(&self));
    /* An entry takes at least a line end and a digit. */
    if (self.entries > (self.end - self.at) / 2) {
        return FAIL_AT(in, self.at, "the file ends too soon to hold its %" PRId64 " entries",
                       self.entries);
    }
    ingot_status status = array_allocate(out, self.rows * self.columns, self.entries);
    if (status != INGOT_OK) {
        message_add_context("a dense %" PRId64 " x %" PRId64 " matrix is too large", self.rows,
                            self.columns);
        return FAIL_IN_LINE(status, in, self.at);
    }
    out->rank = self.object == OBJECT_MATRIX ? 2 : 1;
    out->shape[0] = self.rows;
    out->shape[1] = self.columns;
    return read_entries(&self);
}

void matrix_market_write(const array *values, text *out) {
    bool integral = true;
    for (int64_t i = 0; i < values->element.count; i++) {
        integral &= !type_is_float(values->element.slots[i].type);
    }
    int64_t rows = array_text_rows(values);
    int64_t columns = array_text_columns(values);
    text_format(out, "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
                integral ? "integer" : "real", rows, columns);
    for (int64_t column = 0; column < columns && rows > 0; column++) {
        for (int64_t row = 0; row < rows; row++) {
            array_append_scalar(values, (row * columns) + column, '\n', out);
        }
    }
}
