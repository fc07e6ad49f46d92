/* Reading and writing arrays as Matrix Market, .npy and CSV. docs/files.md gives the rules. Each
 * message names the file and, in text, the line. */
#ifndef INGOT_IO_FILES_H
#define INGOT_IO_FILES_H

#include "io/array.h"
#include "io/source.h"

#include <stdio.h>

/* Reads a file, which may be gzipped; "-" is standard input. The values fill elements like
 * `*element` in order. If that is NULL, they are scalars of the file's own type, which for text
 * is f64. Either the call succeeds and the caller frees the array, or the array is zeroed. */
ingot_status array_read(const char *path, const record *element, array *out);

/* The same for a file that is in memory. It may change the contents or take them over; the caller
 * frees what is left of them. */
ingot_status array_read_source(source *in, const record *element, array *out);

/* Reads numbers separated by commas, as a command line gives them, into a one-dimensional array. */
ingot_status array_parse_list(const char *list, record element, array *out);

/* Whether a word is meant for array_parse_list() rather than as a path. */
bool array_is_list(const char *word);

typedef struct array_output {
    const char *path; /* its extension picks the format */
    const array *values;
} array_output;

/* Whether the path names a format that can hold the array, whose data is not looked at. */
ingot_status array_check_output(array_output output);

/* Gives the bytes that the file would hold. `out` starts zeroed, and is to be freed even after a
 * failure. */
ingot_status array_encode(array_output output, text *out);

/* Writes all the files, or leaves them all as they were. */
ingot_status array_write(const array_output *outputs, int64_t count);

/* Writes values alone: spaces within a row, and an empty line between the matrices of a batch. The
 * caller checks the stream for errors. */
ingot_status array_print(const array *values, FILE *stream);

#endif
