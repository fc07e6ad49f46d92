/* Tagged records, the encoding of archives and cache entries. A record is a tag, a length and a
 * value, which may itself be a list of records. Readers pass over the tags that they do not ask
 * for, and never read outside what they are given. */
#ifndef INGOT_COMPILER_STORE_RECORD_H
#define INGOT_COMPILER_STORE_RECORD_H

#include "base/text.h"
#include "compiler/store/format.h"

typedef struct slice {
    const char *data;
    size_t length;
} slice;

static inline slice slice_of(const text *whole) {
    return (slice){text_string(whole), whole->length};
}

void record_put_bytes(text *out, unsigned tag, const void *data, size_t bytes);
void record_put_number(text *out, unsigned tag, int64_t number);
void record_put_string(text *out, unsigned tag, const char *string);

/* Frees `fields`. */
void record_put_list(text *out, unsigned tag, text *fields);

/* These advance `list` past its next record, or its next with `tag`. False if there is none. */
bool record_next(slice *list, uint64_t *tag, slice *value);
bool record_take(slice *list, unsigned tag, slice *value);

int64_t record_count(slice list, unsigned tag);

/* The first record with the tag. One that is absent reads as empty, 0 or "". */
slice record_bytes(slice list, unsigned tag);
int64_t record_number(slice list, unsigned tag);
const char *record_string(slice list, unsigned tag);

/* A value as a number, which is never negative. */
int64_t slice_number(slice value);

/* A sealed file is a header, with a version and a checksum, and then a list of records. */
void seal(slice records, text *file);

/* Whether the data is meant for a sealed file, though it may be damaged. */
bool looks_sealed(slice file);

/* INGOT_ERROR_FORMAT if it is damaged, and INGOT_ERROR_UNSUPPORTED if it is too new. */
ingot_status unseal(slice file, slice *records);

#endif
