/* A temporary folder for a test program's files. */
#ifndef INGOT_TESTS_SUPPORT_SCRATCH_H
#define INGOT_TESTS_SUPPORT_SCRATCH_H

#include "support/test.h"

/* The absolute path of `name` in the folder, which is made on first use and removed at exit. Valid
 * until the next call. */
const char *scratch_path(const char *name);

/* These return the file's path, as scratch_path() does. */
const char *scratch_write(const char *name, const char *contents);
const char *scratch_write_bytes(const char *name, const void *contents, size_t bytes);

/* A file's contents, followed by a zero byte, for the caller to free. `bytes` may be NULL. */
char *scratch_read(const char *name, size_t *bytes);

#define assert_file_holds(name, contents) check_file(name, contents, __FILE__, __LINE__)
void check_file(const char *name, const char *contents, const char *file, int line);

/* How many files match a pattern with * and ?. */
size_t scratch_count(const char *pattern);

#endif
