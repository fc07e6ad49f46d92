#include "compiler/store/record.h"

#include "base/status.h"
#include "compiler/store/digest.h"

#include <inttypes.h>
#include <string.h>

static const char magic[] = "\x89INGOT\r\n";

/* The checksum covers all that follows it. */
enum { MAGIC_BYTES = 8, CHECKSUM_AT = 8, VERSION_AT = 24, LENGTH_AT = 32, HEADER_BYTES = 40 };

static void store_integer(char *at, uint64_t value) {
    for (int i = 0; i < 8; i++) {
        at[i] = (char)(value >> (8 * i));
    }
}

static uint64_t load_integer(const char *at, size_t bytes) {
    uint64_t value = 0;
    for (size_t i = 0; i < bytes && i < 8; i++) {
        value |= (uint64_t)(unsigned char)at[i] << (8 * i);
    }
    return value;
}

static void put_leb128(text *out, uint64_t value) {
    do {
        unsigned char byte = (value & 0x7F) | (value > 0x7F ? 0x80 : 0);
        text_append(out, &byte, 1);
        value >>= 7;
    } while (value > 0);
}

static bool take_leb128(slice *in, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && in->length > 0; shift += 7) {
        unsigned char byte = (unsigned char)*in->data++;
        in->length--;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

void record_put_bytes(text *out, unsigned tag, const void *data, size_t bytes) {
    put_leb128(out, tag);
    put_leb128(out, bytes);
    text_append(out, bytes > 0 ? data : "", bytes);
}

void record_put_number(text *out, unsigned tag, int64_t number) {
    char bytes[8];
    store_integer(bytes, (uint64_t)number);
    size_t length = sizeof bytes;
    while (length > 0 && bytes[length - 1] == 0) {
        length--;
    }
    record_put_bytes(out, tag, bytes, length);
}

void record_put_string(text *out, unsigned tag, const char *string) {
    record_put_bytes(out, tag, string, strlen(string) + 1);
}

void record_put_list(text *out, unsigned tag, text *fields) {
    record_put_bytes(out, tag, fields->data, fields->length);
    out->failed |= fields->failed;
    text_free(fields);
}

bool record_next(slice *list, uint64_t *tag, slice *value) {
    slice rest = *list;
    uint64_t length = 0;
    if (!take_leb128(&rest, tag) || !take_leb128(&rest, &length) || length > rest.length) {
        return false;
    }
    *value = (slice){rest.data, length};
    *list = (slice){rest.data + length, rest.length - length};
    return true;
}

bool record_take(slice *list, unsigned tag, slice *value) {
    for (uint64_t found = 0; record_next(list, &found, value);) {
        if (found == tag) {
            return true;
        }
    }
    *value = (slice){"", 0};
    return false;
}

int64_t record_count(slice list, unsigned tag) {
    int64_t count = 0;
    for (slice value; record_take(&list, tag, &value);) {
        count++;
    }
    return count;
}

slice record_bytes(slice list, unsigned tag) {
    slice value;
    record_take(&list, tag, &value);
    return value;
}

int64_t slice_number(slice value) {
    return (int64_t)(load_integer(value.data, value.length) & INT64_MAX);
}

int64_t record_number(slice list, unsigned tag) {
    return slice_number(record_bytes(list, tag));
}

const char *record_string(slice list, unsigned tag) {
    slice value = record_bytes(list, tag);
    return value.length > 0 && value.data[value.length - 1] == '\0' ? value.data : "";
}

static void store_checksum(slice file, char *checksum) {
    digest sum = digest_of(file.data + VERSION_AT, file.length - VERSION_AT);
    store_integer(checksum, sum.low);
    store_integer(checksum + 8, sum.high);
}

void seal(slice records, text *file) {
    char header[HEADER_BYTES] = {0};
    memcpy(header, magic, MAGIC_BYTES);
    store_integer(header + VERSION_AT, FORMAT_VERSION);
    store_integer(header + LENGTH_AT, records.length);
    text_append(file, header, sizeof header);
    text_append(file, records.data, records.length);
    if (!file->failed) {
        store_checksum(slice_of(file), file->data + CHECKSUM_AT);
    }
}

/* No source starts with the first byte, nor has the rest of the magic after another. */
bool looks_sealed(slice file) {
    return (file.length > 0 && file.data[0] == magic[0] &&
            memcmp(file.data, magic, file.length < 2 ? file.length : 2) == 0) ||
           (file.length >= HEADER_BYTES && memchr(file.data, 0, HEADER_BYTES) &&
            memcmp(file.data + 2, magic + 2, MAGIC_BYTES - 2) == 0);
}

ingot_status unseal(slice file, slice *records) {
    if (file.length < HEADER_BYTES) {
        return FAIL(INGOT_ERROR_FORMAT, "the archive is damaged: it is cut short at %zu bytes",
                    file.length);
    }
    if (memcmp(file.data, magic, MAGIC_BYTES) != 0) {
        return FAIL(INGOT_ERROR_FORMAT, "the archive is damaged: its first bytes are wrong");
    }
    uint64_t length = load_integer(file.data + LENGTH_AT, 8);
    if (length != file.length - HEADER_BYTES) {
        return FAIL(INGOT_ERROR_FORMAT,
                    "the archive is damaged: it has %zu bytes, and its header says %" PRIu64,
                    file.length, length + HEADER_BYTES);
    }
    char checksum[VERSION_AT - CHECKSUM_AT];
    store_checksum(file, checksum);
    if (memcmp(checksum, file.data + CHECKSUM_AT, sizeof checksum) != 0) {
        return FAIL(INGOT_ERROR_FORMAT, "the archive is damaged: its checksum does not match");
    }
    uint64_t version = load_integer(file.data + VERSION_AT, 8);
    if (version != FORMAT_VERSION) {
        return FAIL(INGOT_ERROR_UNSUPPORTED,
                    "the archive has format version %" PRIu64 ", and Ingot " INGOT_VERSION
                    " reads version %d",
                    version, FORMAT_VERSION);
    }
    *records = (slice){file.data + HEADER_BYTES, length};
    return INGOT_OK;
}
