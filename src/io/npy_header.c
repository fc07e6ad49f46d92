#include "io/npy_header.h"

#include "io/source.h"

#include "base/integer.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_NESTING = 16, LARGEST_EMPTY_ELEMENT = 1 << 16 };

/* Of a shape's elements, and of one element's bytes. With RECORD_MAX_SLOTS, it keeps every count of
 * scalars within 64 bits. */
#define MAX_COUNT (INT64_C(1) << 40)

typedef struct parser {
    const char *at;
    const char *end;
    npy_header *header;
} parser;

char npy_kind(ingot_type type) {
    if (type == INGOT_BOOL) {
        return 'b';
    }
    return (char)(type_is_float(type) ? 'f' : type_is_signed(type) ? 'i' : 'u');
}

static char peek(parser *self) {
    while (self->at < self->end && (is_blank(*self->at) || *self->at == '\n')) {
        self->at++;
    }
    return (char)(self->at < self->end ? *self->at : '\0');
}

static bool accept(parser *self, const char *token) {
    size_t length = strlen(token);
    peek(self);
    bool found = (size_t)(self->end - self->at) >= length && memcmp(self->at, token, length) == 0;
    self->at += found ? length : 0;
    return found;
}

static ingot_status expected(const parser *self, const char *what) {
    return FAIL(INGOT_ERROR_FORMAT, "the .npy header is damaged: expected %s at %s", what,
                self->at < self->end ? excerpt_of(self->at, self->end).string : "its end");
}

static ingot_status too_large(void) {
    return FAIL(INGOT_ERROR_LIMIT, "the .npy header declares an array that is too large");
}

static ingot_status expect(parser *self, const char *token) {
    return accept(self, token) ? INGOT_OK : expected(self, token);
}

/* After an item of a list: takes its comma, which only the last may lack. */
static ingot_status finish_item(parser *self, char closer) {
    return peek(self) == closer ? INGOT_OK : expect(self, ",");
}

/* Gives a parser of what stands between the quotes. */
static ingot_status parse_string(parser *self, parser *inside) {
    char quote = peek(self);
    if (quote != '\'' && quote != '"') {
        return expected(self, "a string");
    }
    const char *at = self->at + 1;
    while (at < self->end && *at != quote) {
        at += *at == '\\' && at + 1 < self->end ? 2 : 1;
    }
    if (at == self->end) {
        return expected(self, "a closed string");
    }
    *inside = (parser){self->at + 1, at, self->header};
    self->at = at + 1;
    return INGOT_OK;
}

static bool is_string(parser inside, const char *string) {
    return accept(&inside, string) && inside.at == inside.end;
}

static ingot_status parse_count(parser *self, int64_t *count) {
    if (peek(self) < '0' || peek(self) > '9') {
        return expected(self, "a count");
    }
    for (*count = 0; self->at < self->end && *self->at >= '0' && *self->at <= '9'; self->at++) {
        if (*count > MAX_COUNT / 10) {
            return too_large();
        }
        *count = (*count * 10) + (*self->at - '0');
    }
    accept(self, "L"); /* Python 2 */
    return INGOT_OK;
}

/* The extents that are not zero have a bounded product, so that no part of a shape overflows. */
static ingot_status parse_shape(parser *self, array *shaped) {
    int64_t product = 1;
    TRY(expect(self, "("));
    for (shaped->rank = 0; !accept(self, ")"); shaped->rank++) {
        int64_t extent = 0;
        TRY(parse_count(self, &extent));
        if (shaped->rank == ARRAY_MAX_RANK - 1) {
            return FAIL(INGOT_ERROR_LIMIT, "the array has more than %d dimensions", shaped->rank);
        }
        if (extent > MAX_COUNT / product) {
            return too_large();
        }
        product *= extent ? extent : 1;
        shaped->shape[shaped->rank] = extent;
        TRY(finish_item(self, ')'));
    }
    return INGOT_OK;
}

static ingot_status add_slot(npy_header *header, slot added, npy_encoding encoding) {
    record *element = &header->contents.element;
    if (element->count == RECORD_MAX_SLOTS) {
        return FAIL(INGOT_ERROR_LIMIT, "an element has more than %d scalars", RECORD_MAX_SLOTS);
    }
    text_append(&header->slots, &added, sizeof added);
    text_append(&header->encodings, &encoding, sizeof encoding);
    TRY(text_status(&header->slots));
    TRY(text_status(&header->encodings));
    element->slots = (const slot *)header->slots.data;
    element->count++;
    return INGOT_OK;
}

/* A long double is read as this machine's, as NumPy does, and becomes a double. */
static ingot_type find_type(char kind, int64_t size) {
    for (ingot_type type = INGOT_F16; type <= INGOT_BOOL; type++) {
        if (type != INGOT_BF16 && npy_kind(type) == kind && ingot_type_size(type) == size) {
            return type;
        }
    }
    return kind == 'f' && size == sizeof(long double) ? INGOT_F64 : INGOT_NO_TYPE;
}

/* A type such as '<f8'. A field with no name is padding. */
static ingot_status parse_scalar(parser *self, bool is_padding) {
    parser code = *self;
    TRY(parse_string(self, &code));
    excerpt spelled = excerpt_of(code.at, code.end);
    char order = peek(&code);
    code.at += order && strchr("<>|=", order);
    char kind = peek(&code);
    code.at += kind != '\0';
    if (kind == 'c') {
        return FAIL(INGOT_ERROR_FORMAT, "the data is complex, and only real data is supported");
    }
    int64_t size = 0;
    bool sized = parse_count(&code, &size) == INGOT_OK && code.at == code.end && size <= INT32_MAX;
    ingot_type type = sized ? find_type(kind, size) : INGOT_NO_TYPE;
    record *element = &self->header->contents.element;
    if (type != INGOT_NO_TYPE) {
        bool swapped = order == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
        TRY(add_slot(self->header, (slot){type, element->size, NULL},
                     (npy_encoding){(uint8_t)size, swapped}));
    } else if (!(sized && kind == 'V' && is_padding)) {
        return FAIL(INGOT_ERROR_FORMAT, "the type %s is not a real number: %s", spelled.string,
                    kind == 'O' ? "it holds pickled Python objects" : "convert it with astype()");
    }
    element->size += size;
    return INGOT_OK;
}

/* Makes the field that began at `before` an array of `count`. */
static ingot_status repeat_field(npy_header *header, record before, int64_t count) {
    record *element = &header->contents.element;
    int64_t size = element->size - before.size;
    int64_t slots = element->count - before.count;
    if (size > 0 && count > (MAX_COUNT - before.size) / size) {
        return too_large();
    }
    if (count == 0) {
        return FAIL(INGOT_ERROR_FORMAT, "a field of the type is an empty array");
    }
    /* Each scalar takes a slot, so this cannot wait for check_size(). */
    if (slots * count > max_i64(header->data_bytes, LARGEST_EMPTY_ELEMENT) - before.count) {
        return FAIL(INGOT_ERROR_FORMAT, "the file ends too soon to hold one element of its type");
    }
    for (int64_t i = before.count; i < before.count + (slots * (count - 1)); i++) {
        slot copy = element->slots[i];
        copy.offset += size;
        TRY(add_slot(header, copy, ((const npy_encoding *)header->encodings.data)[i]));
    }
    element->size = before.size + (size * count);
    return INGOT_OK;
}

/* A scalar, or a list of (name, type) and (name, type, shape). */
static ingot_status parse_type(parser *self, bool is_padding, int depth) {
    if (!accept(self, "[")) {
        return parse_scalar(self, is_padding);
    }
    if (depth == MAX_NESTING) {
        return FAIL(INGOT_ERROR_LIMIT, "the type's fields nest more than %d deep", MAX_NESTING);
    }
    while (!accept(self, "]")) {
        record before = self->header->contents.element;
        parser name = *self;
        TRY(expect(self, "("));
        TRY(parse_string(self, &name));
        TRY(expect(self, ","));
        TRY(parse_type(self, name.at == name.end, depth + 1));
        if (accept(self, ",") && peek(self) != ')') {
            array repeats = {0};
            TRY(parse_shape(self, &repeats));
            TRY(repeat_field(self->header, before, array_count(&repeats)));
        }
        TRY(expect(self, ")"));
        TRY(finish_item(self, ']'));
    }
    return INGOT_OK;
}

static ingot_status parse_dictionary(parser *self) {
    bool has_type = false;
    bool has_order = false;
    bool has_shape = false;
    TRY(expect(self, "{"));
    while (!has_type || !has_order || !has_shape) {
        parser start = *self;
        parser key = *self;
        TRY(parse_string(self, &key));
        TRY(expect(self, ":"));
        if (!has_type && is_string(key, "descr")) {
            has_type = true;
            TRY(parse_type(self, false, 0));
        } else if (!has_order && is_string(key, "fortran_order")) {
            has_order = true;
            self->header->fortran_order = accept(self, "True");
            TRY(self->header->fortran_order ? INGOT_OK : expect(self, "False"));
        } else if (!has_shape && is_string(key, "shape")) {
            has_shape = true;
            TRY(parse_shape(self, &self->header->contents));
        } else {
            return expected(&start, "descr, fortran_order and shape");
        }
        TRY(finish_item(self, '}'));
    }
    return expect(self, "}");
}

static ingot_status check_size(const array *contents, int64_t bytes) {
    if (contents->element.count == 0) {
        return FAIL(INGOT_ERROR_FORMAT, "the type has no fields");
    }
    int64_t count = array_count(contents);
    bool is_short = count > bytes / contents->element.size;
    if (is_short || count * contents->element.size != bytes) {
        char shape[SHAPE_TEXT_CAPACITY];
        return FAIL(INGOT_ERROR_FORMAT,
                    "the file %s: its header declares %s, of %" PRId64 " bytes each, and %" PRId64
                    " bytes follow",
                    is_short ? "ends too soon" : "holds more than one array",
                    array_shape_text(contents, shape), contents->element.size, bytes);
    }
    return INGOT_OK;
}

ingot_status npy_header_parse(const text *file, npy_header *header) {
    enum { VERSION_AT = sizeof NPY_MAGIC - 1, LENGTH_AT = VERSION_AT + 2 };
    const unsigned char *bytes = (const unsigned char *)file->data;
    if (file->length < LENGTH_AT + 4) {
        return FAIL(INGOT_ERROR_FORMAT, "the file ends inside its .npy header");
    }
    if (bytes[VERSION_AT] < 1 || bytes[VERSION_AT] > 3 || bytes[VERSION_AT + 1] != 0) {
        return FAIL(INGOT_ERROR_FORMAT, ".npy version %d.%d is not 1.0, 2.0 or 3.0",
                    bytes[VERSION_AT], bytes[VERSION_AT + 1]);
    }
    size_t start = LENGTH_AT + (bytes[VERSION_AT] == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t i = start; i > LENGTH_AT; i--) {
        length = (length << 8) | bytes[i - 1];
    }
    if (length > file->length - start) {
        return FAIL(INGOT_ERROR_FORMAT, "the file ends inside its .npy header");
    }
    parser state = {file->data + start, file->data + start + length, header};
    header->data_bytes = (int64_t)(file->length - start - length);
    TRY(parse_dictionary(&state));
    header->contents.data = file->data + start + length;
    return check_size(&header->contents, header->data_bytes);
}
