#ifndef INGOT_TESTS_FUZZ_ARRAYS_H
#define INGOT_TESTS_FUZZ_ARRAYS_H

#include "harness.h"

/* Reads the bytes as a file so named, in its own type and in another. A refusal must name the file.
 * What is accepted must come back unchanged when it is written in that format and read again. */
void check_array_file(const char *name, const void *data, size_t bytes);

#endif
