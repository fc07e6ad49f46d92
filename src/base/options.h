/* Reading the public option structs, which begin with their size so that they can grow. */
#ifndef INGOT_BASE_OPTIONS_H
#define INGOT_BASE_OPTIONS_H

#include <ingot/status.h>

/* Fills `out` from `given`, which may be NULL, shorter (an older program), or longer (a newer one)
 * as long as the members that this release lacks are zero. */
ingot_status options_read(const void *given, void *out, size_t size);

/* Checks a list of strings in an option struct. `what` names it, in the plural. */
ingot_status options_check_strings(const char *const *list, int64_t count, const char *what);

#endif
