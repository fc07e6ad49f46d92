/* NumPy's .npy format. A file that already has the wanted type and order is used where it lies. */
#include "io/formats.h"
#include "io/npy_header.h"

#include "base/integer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_ALIGNMENT = 64 };

bool npy_detect(const source *in) {
    return strncmp(in->contents.data, NPY_MAGIC, strlen(NPY_MAGIC)) == 0;
}

static inline void reverse_each(char *first, int64_t count, int64_t stride, size_t size) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, first + (i * stride), size);
        bits = __builtin_bswap64(bits);
        memcpy(first + (i * stride), (char *)&bits + sizeof bits - size, size);
    }
}

/* Of `count` scalars that lie `stride` bytes apart. A constant size makes each one instruction. */
static void reverse_bytes(char *first, int64_t count, int64_t stride, int size) {
    if (size == sizeof(uint64_t)) {
        reverse_each(first, count, stride, sizeof(uint64_t));
        return;
    }
    if (size == sizeof(uint32_t)) {
        reverse_each(first, count, stride, sizeof(uint32_t));
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        char *scalar = first + (i * stride);
        for (int low = 0, high = size - 1; low < high; low++, high--) {
            char kept = scalar[low];
            scalar[low] = scalar[high];
            scalar[high] = kept;
        }
    }
}

static ingot_status narrow_long_double(char *scalar) {
    long double wide = 0;
    memcpy(&wide, scalar, sizeof wide);
    double narrow = (double)wide;
    memcpy(scalar, &narrow, sizeof narrow);
    if (isinf(narrow) && !isinf(wide)) {
        return FAIL(INGOT_ERROR_FORMAT, "%Lg does not fit f64", wide);
    }
    return INGOT_OK;
}

/* Leaves each scalar as its slot's type, in this machine's byte order. */
static ingot_status decode_scalars(const npy_header *header) {
    const record element = header->contents.element;
    const int64_t count = array_count(&header->contents);
    for (int64_t i = 0; i < element.count && count > 0; i++) {
        npy_encoding encoding = ((const npy_encoding *)header->encodings.data)[i];
        bool wide = encoding.size > sizeof(double);
        bool boolean = element.slots[i].type == INGOT_BOOL;
        char *first = (char *)header->contents.data + element.slots[i].offset;
        reverse_bytes(first, encoding.swapped ? count : 0, element.size, encoding.size);
        for (int64_t j = 0; j < count && (wide || boolean); j++) {
            char *scalar = first + (j * element.size);
            TRY(wide ? narrow_long_double(scalar) : INGOT_OK);
            *scalar = (char)(boolean ? *scalar != 0 : *scalar);
        }
    }
    return INGOT_OK;
}

static bool same_layout(record a, record b) {
    bool same = a.size == b.size && a.count == b.count;
    for (int64_t i = 0; same && i < a.count; i++) {
        same = a.slots[i].type == b.slots[i].type && a.slots[i].offset == b.slots[i].offset;
    }
    return same;
}

static ingot_status take_values(source *in, array *stored, array *out) {
    if (out->element.count == 0) {
        ingot_type type = record_common_type(stored->element);
        out->element = record_of_scalars(type == INGOT_NO_TYPE ? INGOT_F64 : type, 1);
    }
    out->rank = stored->rank;
    memcpy(out->shape, stored->shape, sizeof out->shape);
    if (stored->element.count > 1) {
        out->shape[out->rank++] = stored->element.count;
    }
    if (!stored->storage && (uintptr_t)stored->data % sizeof(double) != 0) {
        size_t bytes = (size_t)(source_end(in) - (char *)stored->data);
        stored->data = memmove(in->contents.data, stored->data, bytes);
    }
    if (!same_layout(stored->element, out->element)) {
        TRY(array_allocate(out, array_count(out), array_count(out)));
        return array_convert(stored, out->element, out->data);
    }
    out->data = stored->data;
    if (stored->storage) {
        out->storage = stored->storage;
        stored->storage = NULL;
    } else {
        out->storage = in->contents.data;
        in->contents = (text){0};
    }
    return INGOT_OK;
}

ingot_status npy_read(source *in, array *out) {
    npy_header header = {0};
    array *stored = &header.contents;
    ingot_status status = npy_header_parse(&in->contents, &header);
    if (status == INGOT_OK) {
        status = decode_scalars(&header);
    }
    if (status == INGOT_OK && header.fortran_order && stored->rank > 1 && array_count(stored) > 0) {
        status = array_from_fortran_order(stored);
    }
    if (status == INGOT_OK) {
        status = take_values(in, stored, out);
    }
    array_free(stored);
    text_free(&header.slots);
    text_free(&header.encodings);
    return status == INGOT_OK ? status : FAIL_IN(status, "%s", in->name);
}

/* NumPy has no bf16, and f32 holds each of its values. */
static ingot_type written_type(ingot_type type) {
    return type == INGOT_BF16 ? INGOT_F32 : type;
}

static void describe_scalar(ingot_type type, text *out) {
    int64_t size = ingot_type_size(written_type(type));
    const char *order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "<" : ">";
    text_format(out, "'%s%c%" PRId64 "'", size == 1 ? "|" : order, npy_kind(type), size);
}

/* Scalars of one type become a last dimension, and others the fields of a structured type. */
static void describe(const array *values, text *out) {
    const record element = values->element;
    ingot_type common = record_common_type(element);
    text_add(out, "{'descr': ");
    if (common != INGOT_NO_TYPE) {
        describe_scalar(common, out);
    }
    for (int64_t i = 0; common == INGOT_NO_TYPE && i < element.count; i++) {
        text_format(out, "%s('%s', ", i ? ", " : "[",
                    element.slots[i].name ? element.slots[i].name : "");
        describe_scalar(element.slots[i].type, out);
        text_add(out, i + 1 < element.count ? ")" : ")]");
    }
    text_add(out, ", 'fortran_order': False, 'shape': (");
    int rank = values->rank + (common != INGOT_NO_TYPE && element.count > 1);
    for (int i = 0; i < rank; i++) {
        text_format(out, "%s%" PRId64, i ? ", " : "",
                    i < values->rank ? values->shape[i] : element.count);
    }
    text_add(out, rank == 1 ? ",), }" : "), }");
}

/* The lowest version that will do: 2 allows a long header, and 3 one in UTF-8. */
static void write_header(const array *values, text *out) {
    text dictionary = {0};
    describe(values, &dictionary);
    char version = dictionary.length + HEADER_ALIGNMENT > UINT16_MAX ? 2 : 1;
    for (size_t i = 0; i < dictionary.length; i++) {
        version = (char)(dictionary.data[i] & 0x80 ? 3 : version);
    }
    size_t length_bytes = version == 1 ? 2 : 4;
    int64_t prefix = (int64_t)(strlen(NPY_MAGIC) + 2 + length_bytes);
    int64_t length = round_up(prefix + (int64_t)dictionary.length + 1, HEADER_ALIGNMENT) - prefix;
    const char numbers[] = {
        version, 0, (char)length, (char)(length >> 8), (char)(length >> 16), (char)(length >> 24)};
    text_add(out, NPY_MAGIC);
    text_append(out, numbers, 2 + length_bytes);
    text_format(out, "%-*s\n", (int)length - 1, text_string(&dictionary));
    out->failed |= dictionary.failed;
    text_free(&dictionary);
}

void npy_write(const array *values, text *out) {
    write_header(values, out);
    const record element = values->element;
    const int64_t scalars = array_count(values) * element.count;
    if (record_is_packed(element) && element.slots->type != INGOT_BF16) {
        text_append(out, values->data, (size_t)(array_count(values) * element.size));
        return;
    }
    for (int64_t i = 0; i < scalars; i++) {
        const slot *which = NULL;
        const void *scalar = array_scalar(values, i, &which);
        float widened = which->type == INGOT_BF16 ? (float)number_load(INGOT_BF16, scalar).real : 0;
        text_append(out, which->type == INGOT_BF16 ? &widened : scalar,
                    (size_t)ingot_type_size(written_type(which->type)));
    }
}
