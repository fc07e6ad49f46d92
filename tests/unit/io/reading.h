/* What the tests of the readers share. */
#ifndef INGOT_TESTS_UNIT_IO_READING_H
#define INGOT_TESTS_UNIT_IO_READING_H

#include "io/files.h"
#include "support/scratch.h"

#include "base/integer.h"

/* The array as array_print() writes it. Valid until the next call. */
const char *printed(const array *values);

/* The same for a file's values, as scalars of `type` or, for INGOT_NO_TYPE, of its own. */
const char *read_as(const char *path, ingot_type type);

/* Reads the file and drops its values. */
ingot_status try_reading(const char *path, ingot_type type);

typedef struct sample {
    const char *contents;
    const char *expected; /* what is printed, or part of the message that refuses it */
} sample;

void check_readable(const char *name, const sample *samples, int64_t count);
void check_malformed(const char *name, const sample *samples, int64_t count);

/* Reads every prefix of the contents, and seeded changes to them, for the sanitizers to watch. A
 * refusal must name the file. */
void check_damaged_copies(const char *name, const void *contents, size_t bytes);

#endif
