/* A line on the terminal that says what long work is doing. It appears only if standard error is a
 * terminal, and only once the work has taken half a second. */
#ifndef INGOT_CLI_PROGRESS_H
#define INGOT_CLI_PROGRESS_H

#include <stdint.h>

/* Shows "<verb> <subject>" from now on. `subject` may be "". */
void progress_show(const char *verb, const char *subject);

/* Adds "done of total" to the line. It has the form of ingot_compile()'s callback. */
void progress_count(void *unused, int64_t done, int64_t total);

/* Wipes the line, which must be done before anything else is printed. */
void progress_hide(void);

/* The same, for good. */
void progress_stop(void);

#endif
