/* Sending results to standard output and to files. */
#ifndef INGOT_CLI_RESULTS_H
#define INGOT_CLI_RESULTS_H

#include "io/files.h"

/* Fails if anything written to standard output was lost. */
ingot_status flush_output(void);

ingot_status print_values(const array *values);

/* Whether write_result() can take this path and shape: asked before the work, not after it. */
ingot_status check_result(const char *path, const array *values);

/* To standard output if `path` is NULL or "-". */
ingot_status write_result(const char *path, const array *values);

#endif
