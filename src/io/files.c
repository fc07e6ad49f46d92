#include "io/files.h"

#include "io/formats.h"
#include "io/gzip.h"

#include "base/file.h"
#include "base/integer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum format { UNKNOWN, CSV, TSV, SPACES, MATRIX_MARKET, NPY, RAW } format;

enum { PRINT_STEP = 1 << 16 };

/* Takes a lower-case `ending`, in any case, off the first `*length` bytes of a path. */
static bool take_ending(const char *path, size_t *length, const char *ending) {
    size_t size = strlen(ending);
    bool found = *length >= size && starts_with_word(path + *length - size, ending);
    *length -= found ? size : 0;
    return found;
}

/* A name with no extension, such as /dev/stdout, is CSV. Other extensions are kept for later. */
static format format_of(const char *path, bool *gzipped) {
    static const struct {
        const char *ending;
        format meaning;
    } endings[] = {{".csv", CSV},           {".tsv", TSV},          {".txt", SPACES}, {".npy", NPY},
                   {".mtx", MATRIX_MARKET}, {".mm", MATRIX_MARKET}, {".bin", RAW}};
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t length = strlen(name);
    *gzipped = take_ending(name, &length, ".gz");
    for (int i = 0; i < COUNT_OF(endings); i++) {
        if (take_ending(name, &length, endings[i].ending)) {
            return endings[i].meaning;
        }
    }
    return memchr(name, '.', length) ? UNKNOWN : CSV;
}

static ingot_status read_raw(source *in, array *out) {
    int64_t bytes = (int64_t)in->contents.length;
    if (out->element.count == 0) {
        return FAIL(INGOT_ERROR_FORMAT, "%s holds raw bytes, which have no type or shape",
                    in->name);
    }
    if (bytes % out->element.size != 0) {
        return FAIL(INGOT_ERROR_FORMAT,
                    "%s: %" PRId64 " bytes are not a whole number of %" PRId64 "-byte elements",
                    in->name, bytes, out->element.size);
    }
    out->rank = 1;
    out->shape[0] = bytes / out->element.size;
    out->data = out->storage = in->contents.data;
    in->contents = (text){0};
    return INGOT_OK;
}

/* The contents tell the format. The extension only makes a damaged file an error of its own
 * format. */
static ingot_status read_scalars(source *in, format named, array *out) {
    if (npy_detect(in)) {
        return npy_read(in, out);
    }
    TRY(source_decode(in));
    if (out->element.count == 0) {
        out->element = record_of_scalars(INGOT_F64, 1);
    }
    if (named == NPY) {
        return FAIL(INGOT_ERROR_FORMAT, "%s does not begin as a .npy file does", in->name);
    }
    return named == MATRIX_MARKET || matrix_market_detect(in) ? matrix_market_read(in, out)
                                                              : csv_read(in, out);
}

static ingot_status read_elements(source *in, format named, array *out) {
    TRY(read_scalars(in, named, out));
    ingot_status status = array_group(out);
    return status == INGOT_OK ? status : FAIL_IN(status, "%s", in->name);
}

ingot_status array_read_source(source *in, const record *element, array *out) {
    *out = (array){.element = element ? *element : (record){0}};
    bool gzipped = false;
    format named = format_of(in->name, &gzipped);
    /* Raw bytes may begin as gzip does by chance. */
    ingot_status status = named != RAW || gzipped ? source_unpack(in) : INGOT_OK;
    if (status == INGOT_OK) {
        status = named == RAW ? read_raw(in, out) : read_elements(in, named, out);
    }
    if (status != INGOT_OK) {
        array_free(out);
    }
    return status;
}

ingot_status array_read(const char *path, const record *element, array *out) {
    *out = (array){0};
    source in;
    ingot_status status = source_open(path, &in);
    if (status == INGOT_OK) {
        status = array_read_source(&in, element, out);
    }
    text_free(&in.contents);
    return status;
}

bool array_is_list(const char *word) {
    number value;
    const char *after = number_parse(skip_blanks(word), word + strlen(word), false, &value);
    return after && (*skip_blanks(after) == ',' || *skip_blanks(after) == '\0');
}

static ingot_status parse_list(const char *list, array *out) {
    const char *end = list + strlen(list);
    out->rank = 1;
    out->shape[0] = 1;
    for (const char *at = list; at < end; at++) {
        out->shape[0] += *at == ',';
    }
    TRY(array_allocate(out, out->shape[0], out->shape[0]));
    const char *at = list;
    for (int64_t i = 0; i < out->shape[0]; i++) {
        const char *comma = at + strcspn(at, ",");
        number value;
        const char *after = number_parse(skip_blanks(at), end, false, &value);
        if (!after || skip_blanks(after) != comma) {
            return FAIL(INGOT_ERROR_FORMAT, "%s is not a number", excerpt_of(at, comma).string);
        }
        TRY(array_store(out, i, &value));
        at = comma + 1;
    }
    return array_group(out);
}

ingot_status array_parse_list(const char *list, record element, array *out) {
    *out = (array){.element = element};
    ingot_status status = parse_list(list, out);
    if (status != INGOT_OK) {
        array_free(out);
    }
    return status;
}

ingot_status array_check_output(array_output output) {
    bool gzipped = false;
    format named = format_of(output.path, &gzipped);
    if (named == UNKNOWN) {
        return FAIL(INGOT_ERROR_ARGUMENT,
                    "cannot tell the format of %s: end its name with .npy, .mtx, .csv, .tsv, .txt "
                    "or .bin",
                    output.path);
    }
    if (output.values->rank > 2 && named != NPY && named != RAW) {
        char shape[SHAPE_TEXT_CAPACITY];
        return FAIL(INGOT_ERROR_ARGUMENT, "%s can hold a matrix but not %s: use .npy", output.path,
                    array_shape_text(output.values, shape));
    }
    return INGOT_OK;
}

ingot_status array_encode(array_output output, text *out) {
    TRY(array_check_output(output));
    const array *values = output.values;
    bool gzipped = false;
    format named = format_of(output.path, &gzipped);
    if (named == NPY) {
        npy_write(values, out);
    } else if (named == MATRIX_MARKET) {
        matrix_market_write(values, out);
    } else if (named == RAW) {
        text_append(out, values->data, (size_t)(array_count(values) * values->element.size));
    } else {
        char separator = (char)(named == CSV ? ',' : named == TSV ? '\t' : ' ');
        int64_t rows = array_count(values) ? array_text_rows(values) : 0;
        for (int64_t row = 0; row < rows; row++) {
            csv_write_row(values, row, separator, out);
        }
    }
    if (!text_reserve(out, 0)) {
        return FAIL_NO_MEMORY(output.path);
    }
    if (!gzipped) {
        return INGOT_OK;
    }
    text plain = *out;
    *out = (text){0};
    ingot_status status = gzip_compress(&plain, out);
    text_free(&plain);
    return status;
}

ingot_status array_write(const array_output *outputs, int64_t count) {
    file_draft *drafts = calloc((size_t)count + 1, sizeof *drafts);
    if (!drafts) {
        return FAIL_NO_MEMORY("the output");
    }
    ingot_status status = INGOT_OK;
    for (int64_t i = 0; i < count && status == INGOT_OK; i++) {
        text contents = {0};
        status = array_encode(outputs[i], &contents);
        if (status == INGOT_OK) {
            status = file_draft_write(outputs[i].path, contents.data, contents.length, &drafts[i]);
        }
        text_free(&contents);
    }
    for (int64_t i = 0; i < count; i++) {
        status = file_draft_finish(&drafts[i], status);
    }
    free(drafts);
    return status;
}

ingot_status array_print(const array *values, FILE *stream) {
    int64_t rows = array_count(values) ? array_text_rows(values) : 0;
    int64_t matrix_rows = values->rank > 2 ? values->shape[values->rank - 2] : rows;
    text pending = {0};
    for (int64_t row = 0; row < rows && !pending.failed && !ferror(stream); row++) {
        text_add(&pending, row > 0 && row % matrix_rows == 0 ? "\n" : "");
        csv_write_row(values, row, ' ', &pending);
        if (pending.length >= PRINT_STEP || row + 1 == rows) {
            fwrite(text_string(&pending), 1, pending.length, stream);
            pending.length = 0;
        }
    }
    ingot_status status = text_status(&pending);
    text_free(&pending);
    return status;
}
